//! A machine in a bad state never makes a destructive command pass in silence.

use serde_json::json;

use crate::scratch::{BINARY, Scratch};

/// A file where the state folder should be stops root too, as a mode would not.
fn with_unwritable_state() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("../.termaxa", "");
    scratch
}

#[test]
fn with_unwritable_state_what_needs_a_backup_asks() {
    let scratch = with_unwritable_state();
    let [denied, asked, allowed] = ["rm -rf drafts", "rm notes.txt", "sed -i s/a/b/ notes.txt"]
        .map(|line| scratch.judge(line));
    assert_eq!([&denied.verdict, &asked.verdict], ["deny", "ask"]);
    assert!(asked.text.contains("NOT insured"), "{asked:?}");
    assert!(allowed.verdict == "ask" && allowed.text.contains("NOT insured"), "{allowed:?}");
    assert_eq!(["cargo test", "ls"].map(|line| scratch.judge(line).verdict), ["ask", "silent"]);
}

/// The record and the approvals still work, and only backups fail.
fn with_broken_store(policy: &str) -> Scratch {
    let scratch = Scratch::with_policy(policy);
    scratch.sh("for state in ~/.termaxa/state/*; do touch $state/store; done").ok();
    scratch
}

#[test]
fn only_an_accepted_policy_lets_a_failed_backup_pass() {
    let proceed = "default: allow\nbackup_failure: proceed\n";
    let scratch = with_broken_store("default: allow\n");
    scratch.write(".termaxa/policy.yaml", proceed);
    assert_eq!(scratch.judge("touch notes.txt").verdict, "ask");

    let scratch = with_broken_store(proceed);
    scratch.write("../.termaxa/user-policy.yaml", "rules: []\n");
    let passed = scratch.judge("rm notes.txt");
    assert!(passed.verdict == "silent" && passed.text.contains("NOT insured"), "{passed:?}");
}

#[test]
fn a_person_at_the_terminal_is_asked_again_when_the_backup_fails() {
    let scratch = with_broken_store("rules: [{effect: delete, action: ask}]\n");
    scratch.at_terminal(&["run", "--", "rm", "notes.txt"], "y\nn\n");
    assert!(scratch.read("notes.txt").is_some());
    scratch.at_terminal(&["run", "--", "rm", "notes.txt"], "y\ny\n").ok();
    assert_eq!(scratch.read("notes.txt"), None);
}

#[test]
fn a_code_lifts_the_hold_of_a_failed_backup_once_it_has_told_of_that() {
    for (policy, codes_needed) in [("default: allow\n", 1), ("default: ask\n", 2)] {
        let scratch = with_broken_store(policy);
        for _ in 0..codes_needed {
            let refused = scratch.termaxa(&["run", "--", "rm", "notes.txt"]).stderr;
            let (_, code) = refused.split_once("termaxa approve ").expect(&refused);
            scratch.at_terminal(&["approve", code.split('`').next().unwrap()], "y\n").ok();
        }
        scratch.termaxa(&["run", "--", "rm", "notes.txt"]).ok();
    }
}

#[test]
fn backup_failure_deny_refuses_what_could_not_be_insured() {
    let scratch = with_unwritable_state();
    scratch.write(".termaxa/policy.yaml", "default: allow\nbackup_failure: deny\n");
    assert_eq!(["rm notes.txt", "ls"].map(|line| scratch.judge(line).verdict), ["deny", "silent"]);
}

#[test]
fn with_no_home_the_gate_still_judges() {
    let scratch = Scratch::new();
    // With HOME unset the system would fall back on the account's real home.
    for line in ["rm -rf drafts", "rm -rf ~"] {
        let payload = scratch.payload("Bash", json!({ "command": line })).to_string();
        let mut hook = scratch.command(BINARY);
        hook.arg("hook").env_remove("HOME").env("TERMAXA_HOME", scratch.home.join("state"));
        assert_eq!(scratch.run(&mut hook, payload.as_bytes()).status, 2, "{line}");
    }
}

#[test]
fn a_deleted_working_directory_is_still_judged() {
    let scratch = Scratch::new();
    let mut payload = scratch.payload("Bash", json!({ "command": "rm -rf ../drafts" }));
    payload["cwd"] = json!(scratch.project.join("gone"));
    scratch.write("payload.json", &payload.to_string());
    let script = "exec <payload.json; mkdir gone; cd gone; rmdir ../gone; termaxa";
    assert_eq!(scratch.sh(&format!("{script} hook")).status, 2);
    assert!(scratch.sh(&format!("{script} check ls")).stderr.contains("Change to one that exists"));
}

#[test]
fn an_ask_that_cannot_be_delivered_is_a_refusal() {
    let scratch = Scratch::new();
    scratch.write(
        "payload.json",
        &scratch.payload("Bash", json!({ "command": "rm notes.txt" })).to_string(),
    );
    for stdout in [">&-", "1</dev/null"] {
        assert_eq!(
            scratch.sh(&format!("termaxa hook <payload.json {stdout}")).status,
            2,
            "{stdout}"
        );
    }
}

#[test]
fn a_delete_past_the_budget_does_not_pass_even_when_observed() {
    let floor = "rules:\n- {effect: wipe, action: deny, floor: true}\n";
    for (mode, verdict) in [("enforce", "ask"), ("observe", "deny")] {
        let scratch = Scratch::with_policy(&format!(
            "default: allow\nmode: {mode}\nbudget: {{files: 2}}\n{floor}"
        ));
        let held = scratch.judge("rm -r drafts");
        assert!(held.verdict == verdict && held.text.contains("NOT recoverable"), "{held:?}");
    }
}

/// Point `TMPDIR` at Btrfs or XFS to test the clones on Linux.
#[test]
fn a_target_past_the_budget_is_insured_where_it_can_be_cloned() {
    for (command, file, may_be_cloned) in [
        ("rm big.bin", "big.bin", true),
        ("echo short > big.bin", "big.bin", true),
        ("rm -r drafts", "drafts/big.bin", true),
        ("rm big.key", "big.key", false),
    ] {
        let scratch = Scratch::with_policy("default: allow\nbudget: {size: 1MB}\n");
        let content = "0123456789".repeat(1_000_000);
        scratch.write(file, &content);
        scratch.write("trial", "x");
        let can_clone = termaxa_insure::can_clone(&scratch.project.join("trial"), &scratch.home);
        if !(can_clone && may_be_cloned) {
            assert!(scratch.judge(command).text.contains("NOT recoverable"), "{command}");
            continue;
        }
        assert_eq!(scratch.agent_runs(command).0.verdict, "silent", "{command}");
        assert!(!scratch.termaxa(&["diff"]).ok().stdout.contains("not in the backup"), "{command}");
        scratch.termaxa(&["undo", "--yes"]).ok();
        assert!(scratch.read(file) == Some(content), "{command}");
    }
}
