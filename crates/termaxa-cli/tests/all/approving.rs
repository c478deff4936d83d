//! Allow once, and ask once.

use serde_json::json;

use crate::scratch::{Hooked, Scratch};

/// Codex cannot show an ask.
fn codex(scratch: &Scratch, command: &str) -> Hooked {
    let mut payload = scratch.payload("Bash", json!({ "command": command }));
    payload["turn_id"] = "t1".into();
    scratch.hook(&payload)
}

#[test]
fn a_code_lets_that_exact_command_through_once_insured() {
    let scratch = Scratch::new();
    let refusal = codex(&scratch, "rm notes.txt");
    assert_eq!(refusal.verdict, "deny");
    let code = refusal.text.split("termaxa approve ").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(scratch.termaxa(&["approve", code]).status, 2, "it needs a terminal");
    scratch.at_terminal(&["approve", code], "y\n").ok();

    assert_eq!(codex(&scratch, "rm notes.txt README.md").verdict, "deny");
    assert_eq!(codex(&scratch, "rm notes.txt").verdict, "silent");
    assert!(scratch.termaxa(&["backups"]).stdout.contains("rm notes.txt"));
    assert_eq!(codex(&scratch, "rm notes.txt").verdict, "deny");
}

#[test]
fn an_unknown_program_asks_until_a_person_has_approved_it() {
    let scratch = Scratch::new();
    assert_eq!(scratch.judge("frob build").verdict, "ask");
    assert_eq!(scratch.agent_runs("frob build --fast").0.verdict, "ask");
    let verdicts = ["frob build x", "frob deploy", "frob build && rm notes.txt"]
        .map(|line| scratch.judge(line).verdict);
    assert_eq!(verdicts, ["silent", "ask", "ask"]);

    assert!(scratch.termaxa(&["approvals"]).stdout.contains("frob build"));
    scratch.termaxa(&["approvals", "revoke", "frob"]).ok();
    assert_eq!(scratch.judge("frob build").verdict, "ask");
}

#[test]
fn an_approval_is_not_kept_if_the_policy_or_the_approver_is_in_doubt() {
    let mut embedded = Scratch::new();
    embedded.env.push(("CLAUDE_CODE_ENTRYPOINT".into(), "sdk-ts".into()));
    for scratch in [Scratch::with_policy("ask_once: false\n"), embedded] {
        scratch.agent_runs("frob build");
        assert_eq!(scratch.judge("frob build").verdict, "ask");
    }
}
