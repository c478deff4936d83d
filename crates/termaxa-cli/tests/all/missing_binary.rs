//! What the entries that `init` writes do once the binary has gone.

use std::fs;

use serde_json::Value;

use crate::scratch::Scratch;

const HOOK_FILES: [(&str, &str); 6] = [
    ("--claude-code", ".claude/settings.json"),
    ("--codex", ".codex/hooks.json"),
    ("--copilot", ".github/hooks/hooks.json"),
    ("--cursor", ".cursor/hooks.json"),
    ("--gemini", ".gemini/settings.json"),
    ("--vscode", ".github/hooks/vscode.json"),
];
const BEFORE_A_CALL: [&str; 5] =
    ["PreToolUse", "preToolUse", "BeforeTool", "beforeShellExecution", "beforeMCPExecution"];

/// Each event in the agents' files, with the line that it runs.
fn entries(scratch: &Scratch) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for (_, file) in HOOK_FILES {
        let settings: Value = serde_json::from_str(&scratch.read(file).unwrap()).unwrap();
        for (event, groups) in settings["hooks"].as_object().unwrap() {
            let line = groups[0]["command"].as_str().or(groups[0]["hooks"][0]["command"].as_str());
            entries.push((event.clone(), line.unwrap().to_owned()));
        }
    }
    entries
}

#[test]
fn its_user_is_stopped_at_calls_alone_and_a_teammate_is_only_told() {
    let mut scratch = Scratch::new();
    let flags = HOOK_FILES.map(|(flag, _)| flag).join(" ");
    scratch.sh(&format!(r#"d=~/"Jo's tools"; mkdir "$d" && cp $(type -P termaxa) "$d" && "$d/termaxa" init {flags}"#)).ok();
    scratch.env.push(("PATH".into(), "/usr/bin:/bin".into()));
    let run = |line: &str, payload: &str| {
        scratch.run(scratch.command("sh").args(["-c", line]), payload.as_bytes())
    };
    let entries = entries(&scratch);
    let call = r#"{"tool_name":"Bash","tool_input":{"command":"rm -rf drafts"}}"#;
    assert!(run(&entries[0].1, call).stdout.contains("deny"));

    fs::remove_dir_all(scratch.home.join("Jo's tools")).unwrap();
    for (event, line) in &entries {
        let ran = run(line, call);
        if BEFORE_A_CALL.contains(&event.as_str()) {
            assert!(ran.status == 2 && ran.stderr.contains("termaxa init"), "{event}: {ran:?}");
        } else {
            ran.ok().json();
        }
    }

    fs::remove_dir_all(scratch.home.join(".termaxa")).unwrap();
    for (event, line) in &entries {
        let said = run(line, call).ok().json().to_string();
        assert_eq!(said.contains("not installed"), event.ends_with("Start"), "{event}: {said}");
    }
}
