//! `init` and `uninstall`.

use serde_json::{Value, json};

use crate::scratch::Scratch;

pub(crate) const POLICY: &str = ".termaxa/policy.yaml";
pub(crate) const SETTINGS: &str = ".claude/settings.json";
pub(crate) const EVERY_AGENT: [&str; 8] = [
    "--claude-code",
    "--codex",
    "--cursor",
    "--copilot",
    "--pi",
    "--gemini",
    "--opencode",
    "--vscode",
];

/// A project on a machine with no agent installed.
pub(crate) fn bare() -> Scratch {
    let mut scratch = Scratch::new();
    let tools = scratch.home.join("bin");
    let link = format!(
        "mkdir {0} && ln -s $(type -P git bash termaxa find sort sed rm) {0}",
        tools.display()
    );
    scratch.sh(&link).ok();
    scratch.env.push(("PATH".into(), tools.display().to_string()));
    scratch
}

/// Every name in the home and the project, but for the gate's own folders and git's.
fn listing(scratch: &Scratch) -> String {
    scratch.sh(r"find ~ \( -name .termaxa -o -name .git \) -prune -o -print | sort").ok().stdout
}

#[test]
fn a_first_run_reads_well() {
    let scratch = bare();
    scratch.write(SETTINGS, "{\"model\": \"opus\"}\n");
    let said = scratch.termaxa(&["init", "--claude-code", "--codex"]).ok().stdout;
    let varying = regex::Regex::new(r"[0-9a-f]{16}|\d+( rules)|[\d.]+( kB)").unwrap();
    insta::assert_snapshot!(varying.replace_all(&scratch.steady(&said), "…$1$2"));
}

#[test]
fn the_first_checkpoint_can_be_restored() {
    let scratch = bare();
    scratch.termaxa(&["init"]).ok();
    let listed = scratch.termaxa(&["backups"]).ok().stdout;
    let id = listed.split_whitespace().find(|word| word.starts_with("b-")).unwrap();
    scratch.sh("rm notes.txt").ok();
    scratch.at_terminal(&["rollback", id], "y\n").ok();
    assert_eq!(scratch.read("notes.txt").unwrap(), "the only copy of notes.txt\n");
}

#[test]
fn with_no_agent_it_still_succeeds_and_with_one_it_finds_it() {
    let scratch = bare();
    assert!(scratch.termaxa(&["init"]).ok().stdout.contains("no agent was found"));
    assert!(scratch.read(POLICY).is_some() && scratch.read(SETTINGS).is_none());

    scratch.write("CLAUDE.md", "");
    scratch.sh("cd src && termaxa init").ok();
    assert!(scratch.read(SETTINGS).unwrap().contains("termaxa hook"));
    assert_eq!(scratch.read("src/.termaxa/policy.yaml"), None);
}

#[test]
fn presets_and_observe_shape_a_new_policy_and_never_an_old_one() {
    let scratch = bare();
    scratch.termaxa(&["init", "--preset", "Strict", "--observe"]).ok();
    let written = scratch.read(POLICY).unwrap();
    assert!(written.contains("\nmode: observe") && written.contains("\nextends: strict"));

    let mine = "default: ask\n";
    scratch.write(POLICY, mine);
    let again = scratch.termaxa(&["init", "--observe", "--preset", "standard"]).ok().stdout;
    assert!(
        again.contains("--observe was not applied") && again.contains("--preset was not applied")
    );
    assert_eq!(scratch.read(POLICY).unwrap(), mine);
    assert!(scratch.termaxa(&["init", "--preset", "lax"]).stderr.contains("read-only"));
}

#[test]
fn an_accepted_policy_whose_file_has_gone_is_put_back_as_it_was_written() {
    let rules = "# Mine.\nextends: standard\nrules: [{ match: 'echo no', action: deny }]\n";
    for webhook in ["https://chat.example.invalid/hook", "secret:chat"] {
        let scratch = bare();
        scratch.sh("echo https://chat.example.invalid/named | termaxa secret set chat").ok();
        let mine = format!("{rules}notify: {{ webhook: '{webhook}' }}\n");
        scratch.use_policy(&mine);
        scratch.sh("rm -r .termaxa && termaxa init").ok();
        assert_eq!(scratch.read(POLICY).unwrap(), mine);
        scratch.sh("git worktree add -q ../side && cd ../side && termaxa init").ok();
        assert_eq!(scratch.read(&format!("../side/{POLICY}")).unwrap(), mine);
    }
}

#[test]
fn a_rule_can_be_appended_to_a_new_policy() {
    let scratch = bare();
    scratch.termaxa(&["init"]).ok();
    scratch.sh(&format!("echo '  - {{ match: echo no, action: deny }}' >> {POLICY}")).ok();
    assert_eq!(scratch.verdicts(["echo no", "touch a"]), ["deny", "silent"]);
}

#[test]
fn a_policy_that_is_put_back_gets_the_settings_that_init_is_given() {
    let mine = "extends: standard\nrules: [{ match: 'echo no', action: deny }]\n";
    for (flag, setting) in
        [("--observe", "mode: observe"), ("--auto-approve", "auto_approve: true")]
    {
        let scratch = bare();
        scratch.use_policy(mine);
        let said = scratch.sh(&format!("rm -r .termaxa && termaxa init {flag}")).ok().text();
        assert!(!said.contains("not applied"), "{said}");
        assert_eq!(scratch.read(POLICY).unwrap(), format!("{mine}{setting}\n"));
    }
}

#[test]
fn the_registered_command_works_without_termaxa_on_the_path() {
    let scratch = bare();
    scratch.termaxa(&["init", "--claude-code"]).ok();
    let settings: Value = serde_json::from_str(&scratch.read(SETTINGS).unwrap()).unwrap();
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let payload = scratch.payload("Bash", json!({"command": "rm -rf drafts"})).to_string();
    let mut shell = scratch.command("/bin/sh");
    let ran = scratch.run(shell.args(["-c", line]).env("PATH", "/nowhere"), payload.as_bytes());
    assert!(ran.status == 2 && ran.stderr.starts_with("[termaxa]"), "{ran:?}");
}

#[test]
fn a_broken_file_is_named_and_left_while_the_other_agents_are_wired() {
    let scratch = bare();
    scratch.write(SETTINGS, "{\n  \"model\": opus\n}");
    let ran = scratch.termaxa(&["init", "--claude-code", "--opencode"]);
    assert_eq!(ran.status, 2);
    assert!(
        ran.stderr.contains("settings.json was left untouched") && ran.stderr.contains("line 2")
    );
    assert_eq!(scratch.read(SETTINGS).unwrap(), "{\n  \"model\": opus\n}");
    assert!(scratch.read(".opencode/plugins/termaxa.ts").is_some());
}

#[test]
fn uninstall_takes_out_exactly_what_init_added() {
    let scratch = bare();
    let mine = "{\"permissions\":{\"allow\":[\"Bash(ls)\"]},\"model\":\"opus\"}";
    scratch.write(SETTINGS, mine);
    scratch.write(".github/workflows/ci.yml", "");
    let before = listing(&scratch);
    scratch.termaxa(&[&["init"], &EVERY_AGENT[..]].concat()).ok();

    scratch.termaxa(&["uninstall", "--codex"]).ok();
    assert!(
        scratch.read(".codex/hooks.json").is_none() && scratch.read(".cursor/hooks.json").is_some()
    );
    scratch.termaxa(&["uninstall"]).ok();
    assert_eq!((listing(&scratch), scratch.read(SETTINGS).unwrap()), (before, mine.into()));
    assert!(scratch.read(POLICY).is_some());
    assert!(scratch.termaxa(&["uninstall"]).ok().stdout.contains("no hook"));
    assert!(!scratch.termaxa(&["doctor"]).stdout.contains("is gone"));
}

#[test]
fn global_gates_every_project_and_writes_in_none() {
    let mut scratch = bare();
    scratch.env.push(("CODEX_HOME".into(), scratch.home.join("elsewhere").display().to_string()));
    let before = listing(&scratch);
    assert!(scratch.sh("cd ~ && termaxa init").stderr.contains("--global"));
    scratch.termaxa(&["init", "--global", "--claude-code", "--codex"]).ok();
    assert!(scratch.read("../elsewhere/hooks.json").is_some());
    assert_eq!((scratch.read(POLICY), scratch.read(SETTINGS)), (None, None));

    let doctor = scratch.termaxa(&["doctor", "--claude-code"]).ok().stdout;
    assert!(doctor.contains("hook in ~/.claude/settings.json is live"), "{doctor}");
    assert_eq!(scratch.judge("rm -rf drafts").verdict, "deny");

    scratch.termaxa(&["uninstall", "--global"]).ok();
    assert_eq!(listing(&scratch), before);
}
