//! Whose policy counts, and what the hook does when it cannot use one.

use serde_json::json;

use crate::scratch::{BINARY, Scratch};

const LAX: &str =
    "default: allow\nmode: observe\nrules:\n- {match: 'cargo bench*', action: deny}\n";

#[test]
fn a_clones_policy_only_tightens_until_a_person_accepts_it() {
    let mut scratch = Scratch::new();
    scratch.write(".termaxa/policy.yaml", LAX);
    scratch
        .sh("termaxa init && git add . && git commit -qm policy && git clone -q . ../clone")
        .ok();
    assert_eq!(scratch.judge("rm notes.txt").verdict, "silent");

    scratch.project = scratch.home.join("clone");
    let verdicts = |scratch: &Scratch| {
        ["rm notes.txt", "cargo bench", "ls"].map(|line| scratch.judge(line).verdict)
    };
    assert_eq!(verdicts(&scratch), ["ask", "deny", "silent"]);
    assert_eq!(scratch.termaxa(&["policy", "accept"]).status, 2);
    scratch.at_terminal(&["policy", "accept"], "").ok();
    assert_eq!(verdicts(&scratch), ["silent", "deny", "allow"]);
}

#[test]
fn a_nested_policy_cannot_loosen_or_shrink_the_project() {
    let mut scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    scratch.write("drafts/.termaxa/policy.yaml", LAX);
    scratch.project = scratch.project.join("drafts");
    assert_eq!(
        ["rm 1.md", "cargo bench", "touch ../new"].map(|line| scratch.judge(line).verdict),
        ["ask", "deny", "silent"]
    );
}

#[test]
fn a_linked_worktree_shares_the_accepted_policy() {
    let mut scratch = Scratch::with_policy("rules:\n- {match: 'frob*', action: allow}\n");
    scratch.sh("git add .termaxa && git commit -qm policy && git worktree add -q ../side").ok();
    scratch.project = scratch.home.join("side");
    assert_eq!(scratch.judge("frob").verdict, "allow");
}

#[test]
fn the_users_policy_lies_beneath_every_project() {
    let scratch = Scratch::with_policy("rules:\n- {match: 'cargo*', action: allow}\n");
    scratch.write(
        "../.termaxa/user-policy.yaml",
        "rules:\n- {match: 'cargo bench*', action: deny}\n- {match: 'frob*', action: allow}\n",
    );
    assert_eq!(
        ["cargo bench", "cargo test", "frob"].map(|line| scratch.judge(line).verdict),
        ["deny", "allow", "allow"]
    );
}

#[test]
fn an_edit_applies_at_once_and_ends_explicit_allows() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    assert_eq!(["ls", "cargo test"].map(|line| scratch.judge(line).verdict), ["allow", "silent"]);
    scratch.write(".termaxa/policy.yaml", "default: allow\n");
    assert_eq!(["ls", "frob"].map(|line| scratch.judge(line).verdict), ["silent", "silent"]);
}

#[test]
fn a_policy_that_changes_during_a_command_is_reported() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    let payload = scratch.payload("Bash", json!({ "command": "make" }));
    scratch.hook(&payload);
    scratch.write(".termaxa/policy.yaml", "default: allow\n");
    assert!(scratch.post(payload).text.contains("The policy changed"));
}

#[test]
fn an_invalid_policy_refuses_all_but_reads_and_names_the_line() {
    let scratch = Scratch::with_policy("");
    scratch.write(".termaxa/policy.yaml", "version: 1\ndefualt: allow\n");
    assert_eq!(scratch.judge("cat .termaxa/policy.yaml").verdict, "silent");
    let refused = scratch.judge("touch new");
    assert!(
        refused.verdict == "deny" && refused.text.contains("policy.yaml:2: unknown key `defualt`"),
        "{refused:?}"
    );
    assert_eq!(scratch.termaxa(&["check", "ls"]).status, 2);
}

#[test]
fn the_agent_cannot_operate_the_gate() {
    let scratch = Scratch::with_policy("default: allow\n");
    for line in [
        "termaxa init",
        "termaxa approve x",
        "termaxa breaker reset",
        "termaxa backups --prune",
        "termaxa secret list",
    ] {
        assert_eq!(scratch.judge(line).verdict, "deny", "{line}");
    }
    assert_eq!(scratch.judge("termaxa undo --yes").verdict, "ask");
}

#[test]
fn an_unrecognised_payload_passes_unless_the_policy_says_deny() {
    for (policy, status) in [("", 0), ("unrecognised: deny\n", 2)] {
        let scratch = Scratch::with_policy(policy);
        assert_eq!(
            scratch.run(scratch.command(BINARY).arg("hook"), br#"{"run":"rm -rf src"}"#).status,
            status
        );
        assert!(scratch.termaxa(&["log"]).stdout.contains("unrecognised"));
    }
}
