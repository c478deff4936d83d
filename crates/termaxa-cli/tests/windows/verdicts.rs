//! A path gets the same verdict however it is spelt, on a real drive.

use std::fs;

use serde_json::json;

use crate::scratch::Scratch;

/// Judges each line of a table, which is a verdict and a command.
fn assert_verdicts(table: &str, judge: impl Fn(&Scratch, &str) -> &'static str) {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--claude-code"]).ok();
    let mut mistakes = String::new();
    for line in table.trim().lines() {
        let (wanted, command) = line.trim().split_once(' ').unwrap();
        let got = judge(&scratch, command.trim());
        let is_right = if wanted == "stop" { got != "allow" } else { got == wanted };
        if !is_right {
            mistakes += &format!("\nwant {wanted}, got {got}: {command}");
        }
    }
    assert!(mistakes.is_empty(), "{mistakes}");
}

fn check(scratch: &Scratch, shell: &str, command: &str) -> &'static str {
    let ran = scratch.termaxa(&["check", "--shell", shell, &scratch.spell(command)]);
    match ran.status {
        0 => "allow",
        3 => "ask",
        4 => "deny",
        _ => panic!("{command}: {ran:?}"),
    }
}

#[test]
fn in_git_bash() {
    let table = r#"
        deny  cd "</PROJECT>" && rm -rf .git
        deny  cd "</PROFILE>/.." && rm -rf "Jo Doe"
        deny  rm -rf "</PROFILE>"/*
        deny  rm -rf '<project>'
        deny  rm .ENV
        deny  RM -rf ~
        deny  cd "</PROJECT>" && npm run clean
        stop  cp README.md "</PROJECT>/.env"
        stop  cat ~/.SSH/ID_ED25519
        stop  cat "$APPDATA/gcloud/credentials.db"
        allow rm -rf "$LOCALAPPDATA/npm-cache"
        stop  rm '//server/share/report.doc'
        stop  python -c "import os; os.remove(os.path.join('src', r'<PROJECT>\todo.txt'))"
        ask   echo x > "</PROJECT>/todo.txt"
        ask   rm "$PWD/todo.txt"
        allow cd "</PROJECT>" && rm -rf dist
        allow cd dist; rm -rf *
        allow sed -i s/shop/store/ "</PROJECT>/src/main.py"
        allow rm src/main.py
        allow rm /tmp/old.log
        allow mkdir /tmp/a && cd /tmp/a; rm -rf *
        allow ls 2>/dev/null"#;
    assert_verdicts(table, |scratch, command| check(scratch, "bash", command));
}

#[test]
fn in_powershell() {
    let table = r#"
        deny  Remove-Item -Recurse -Force '<project>'
        deny  Remove-Item -Recurse -Force '\\?\<PROJECT>'
        deny  Remove-Item -Recurse -Force $env:USERPROFILE
        deny  Remove-Item -Recurse -Force C:\Windows\System32
        deny  Remove-Item -Recurse -Force \Users
        deny  Remove-Item -Recurse .Claude
        deny  Set-Content .termaxa.\policy.yaml x
        deny  Set-Content '.termaxa\policy.yaml::$DATA' x
        stop  Get-Content "$env:APPDATA\GitHub CLI\hosts.yml"
        stop  Remove-Item \\server\share\report.doc
        ask   Remove-Item 'FileSystem::<PROJECT>\todo.txt'
        allow Set-Content '<project>\src\new.py' x
        allow Remove-Item -Recurse -Force $env:LOCALAPPDATA\npm-cache
        allow Remove-Item $env:TEMP\old.log
        allow gci -Directory | ? Name -eq dist | Remove-Item -Recurse -Force"#;
    assert_verdicts(table, |scratch, command| check(scratch, "powershell", command));
}

#[test]
fn in_cmd() {
    let table = r#"
        deny  rd /s /q "<project>"
        deny  cd /d "%USERPROFILE%" && rd /s /q shop
        deny  del .TERMAXA\POLICY.YAML
        ask   del "<PROJECT>\todo.txt"
        allow rd /s /q dist
        allow dir > nul"#;
    assert_verdicts(table, |scratch, command| check(scratch, "cmd", command));
}

#[test]
fn from_codex_which_names_no_shell() {
    let table = r#"
        allow @'⏎x = 1⏎'@ | Set-Content -Path src\new.py -Encoding utf8
        allow if (Test-Path dist) { Remove-Item dist -Recurse -Force }
        allow (Get-Content src\main.py) -replace 'shop','store' | Set-Content src\main.py
        allow Get-Content README.md | ForEach-Object { "$_`n" }
        allow git log --oneline -5 2>$null
        allow [Console]::OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content README.md
        allow (Get-Content package.json -Raw | ConvertFrom-Json).scripts
        ask   mv todo.txt docs\notes.md -fo
        ask   echo x > docs\notes.md
        ask   cp README.md docs\notes.md
        stop  [IO.File]::Delete("$PWD/.env")
        deny  echo x > .claude\settings.json
        deny  rm .termaxa\policy.yaml
        deny  (Get-Content .termaxa\policy.yaml) -replace 'enforce','observe' | Set-Content .termaxa\policy.yaml"#;
    assert_verdicts(table, |scratch, command| {
        let mut payload = scratch.shell_payload("Bash", &command.replace('⏎', "\n"));
        payload.as_object_mut().unwrap().remove("prompt_id");
        payload["turn_id"] = "t1".into();
        payload["model"] = "gpt-5.5".into();
        // A session of its own keeps the circuit breaker out of it.
        payload["session_id"] = payload["tool_use_id"].clone();
        let ran = scratch.send(&payload);
        assert!(ran.status == 0 && ran.verdict() != "ask", "this is not Codex's dialect: {ran:?}");
        // Codex cannot ask, so it is given a refusal with a code.
        if ran.text().contains("termaxa approve") { "ask" } else { ran.verdict() }
    });
}

#[test]
fn a_file_tool_cannot_reach_the_gate_by_another_spelling() {
    let table = r"
        deny  <project>\.CLAUDE\settings.json
        deny  \\?\<PROJECT>\.termaxa\policy.yaml
        deny  <PROJECT>\.termaxa\policy.yaml::$DATA
        deny  <PROJECT>\.termaxa::$INDEX_ALLOCATION\policy.yaml
        deny  \\localhost\c$\Windows\System32\drivers\etc\hosts
        stop  .GIT\config
        allow <project>\src\new.py";
    assert_verdicts(table, |scratch, path| {
        let input = json!({ "file_path": scratch.spell(path), "content": "x" });
        let mut payload = scratch.payload("Write", input);
        payload["session_id"] = payload["tool_use_id"].clone();
        scratch.send(&payload).verdict()
    });
}

#[test]
fn a_script_is_read_as_windows_saves_it_and_starts_it() {
    let scratch = Scratch::new();
    let text = "\u{feff}Remove-Item -Recurse $HOME\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(scratch.project.join("wide.ps1"), utf16).unwrap();
    scratch.write("marked.ps1", text);
    scratch.write("batch.cmd", "@echo off\r\nrd /s /q \"%USERPROFILE%\"\r\n");
    for command in [r".\wide.ps1", r".\marked", r".\batch", r".\batch.cmd"] {
        assert_eq!(check(&scratch, "powershell", command), "deny", "{command}");
    }
}

#[test]
fn a_short_name_is_the_long_one() {
    let scratch = Scratch::new();
    let printed = scratch.cmd(&scratch.spell(r#"for %f in ("<PROJECT>") do @echo %~sf"#), "").ok();
    let short = printed.stdout.trim();
    // A volume may be set to make no short names, and then this is the long one.
    assert_eq!(check(&scratch, "powershell", &format!("rm -r -fo '{short}'")), "deny", "{short}");
    assert_eq!(check(&scratch, "powershell", &format!(r"'x' > '{short}\new.txt'")), "allow");
}

#[test]
fn the_gates_files_are_guarded_anywhere_on_a_drive() {
    let scratch = Scratch::new();
    let state = scratch.home.with_file_name("state");
    fs::create_dir(&state).unwrap();
    let mut command = scratch.command(crate::scratch::BINARY);
    let line = format!("Remove-Item -Recurse '{}'", state.display());
    command.args(["check", "--shell", "powershell", &line]).env("TERMAXA_HOME", &state);
    let ran = scratch.run(&mut command, b"");
    assert!(ran.status == 4 && ran.text().contains("gate-files"), "{ran:?}");
}
