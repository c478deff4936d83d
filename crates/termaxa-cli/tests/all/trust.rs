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
    scratch.write("notes.txt", "not committed\n");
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
fn a_branch_can_neither_loosen_nor_remove_the_policy_and_the_user_is_told_once() {
    for change in ["echo 'default: allow' > .termaxa/policy.yaml", "git rm -qr .termaxa"] {
        let scratch = Scratch::with_policy("rules:\n- {match: 'frob*', action: deny}\n");
        scratch.sh("git add .termaxa && git commit -qm policy && git checkout -qb theirs").ok();
        scratch.sh(&format!("{change} && git commit -qam tune && git checkout -q main")).ok();
        let (_, after) = scratch.agent_runs("git checkout -q theirs");
        assert!(after.text.contains("termaxa policy accept"), "{change}: {after:?}");
        assert_eq!(scratch.judge("frob").verdict, "deny", "{change}");
        assert!(!scratch.judge("rm notes.txt").text.contains("policy accept"), "{change}");
        scratch.at_terminal(&["policy", "accept"], "").ok();
        assert_ne!(scratch.judge("frob").verdict, "deny", "{change}");
    }
}

#[test]
fn a_teammate_hears_at_the_start_that_the_projects_policy_waits() {
    let mut scratch = Scratch::new();
    scratch.write(".termaxa/policy.yaml", LAX);
    let start =
        json!({"hook_event_name": "SessionStart", "session_id": "s1", "cwd": scratch.project});
    assert!(scratch.hook(&start).text.contains("is not accepted"));
    assert_eq!(scratch.judge("ls").text, "");
    scratch.session = "one with no start event".into();
    assert!(scratch.judge("ls").text.contains("is not accepted"));
}

/// The first release kept `accepted.json` with no copy of the text.
#[test]
fn an_acceptance_from_the_first_release_outlives_its_file_after_one_call() {
    let scratch = Scratch::with_policy("rules:\n- {match: 'frob*', action: deny}\n");
    scratch.sh(r#"perl -pi -e 's/"text": ?".*?",//' ~/.termaxa/state/*/accepted.json && ! grep frob ~/.termaxa/state/*/accepted.json"#).ok();
    scratch.judge("ls");
    scratch.sh("rm -r .termaxa").ok();
    assert_eq!(scratch.judge("frob").verdict, "deny");
}

#[test]
fn the_kept_policy_does_not_show_its_webhook() {
    let scratch = Scratch::with_policy("notify: {webhook: 'https://example.invalid/Zq81xK4m'}\n");
    assert_eq!(scratch.sh("grep -r Zq81xK4m ~/.termaxa").status, 1);
}

#[test]
fn a_new_folder_at_an_old_path_keeps_only_the_very_same_policy() {
    let scratch = Scratch::with_policy("rules:\n- {match: 'frob*', action: allow}\n");
    scratch.agent_runs("rm notes.txt");
    scratch.sh("cd .. && mv proj old && cp -r old proj").ok();
    assert_eq!(scratch.judge("frob").verdict, "allow");
    let undo = scratch.termaxa(&["undo", "--yes"]);
    assert_eq!((undo.status, scratch.read("notes.txt")), (1, None));
    assert!(undo.text().contains("--project proj-"), "{undo:?}");
    scratch.sh("cd ../old && termaxa undo --yes").ok();
    assert!(scratch.read("../old/notes.txt").is_some());

    scratch.sh("cd .. && mv proj older && mkdir proj && git init -q proj").ok();
    assert_eq!(scratch.judge("frob").verdict, "ask");
}

#[test]
fn a_deleted_project_is_itself_again_once_it_is_restored() {
    let scratch = Scratch::with_policy("default: allow\n");
    scratch.agent_runs("rm notes.txt");
    let payload = scratch.payload("Bash", json!({ "command": "rm -r ~/proj" }));
    scratch.hook(&payload);
    scratch.sh("cd .. && rm -rf proj && termaxa undo --yes --project proj").ok();
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert!(scratch.read("notes.txt").is_some());
}

#[test]
fn observe_mode_tells_the_user_of_a_loss_and_not_the_model() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--observe"]).ok();
    let payload = scratch.payload("Bash", json!({ "command": "make" }));
    assert_eq!(scratch.hook(&payload).text, "");
    scratch.sh("rm notes.txt").ok();
    let after = scratch.post(payload).text;
    assert!(after.contains("notes.txt") && !after.contains("additionalContext"), "{after}");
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

/// The embedded call reads the environment, so this test starts itself again in the scratch home.
#[test]
fn an_embedder_gets_the_binarys_trust() {
    const COMMANDS: [&str; 5] =
        ["frob", "zap", "cargo bench", "rm notes.txt", "touch ~/.termaxa/x"];
    if std::env::var_os("IS_EMBEDDER").is_some() {
        let actions =
            COMMANDS.map(|command| termaxa_policy::check(command, ".").unwrap().action().as_str());
        return std::fs::write("embedded.txt", actions.join(" ")).unwrap();
    }
    let scratch = Scratch::with_policy(
        "rules:\n- {match: 'frob*', action: allow}\n- {place: gate, action: deny}\n",
    );
    scratch.write("../.termaxa/user-policy.yaml", "rules:\n- {match: 'zap*', action: deny}\n");
    scratch.write(".termaxa/policy.yaml", LAX);
    let mut embedder = scratch.command(std::env::current_exe().unwrap().to_str().unwrap());
    scratch
        .run(embedder.arg("an_embedder_gets_the_binarys_trust").env("IS_EMBEDDER", "1"), b"")
        .ok();

    let checked = COMMANDS
        .map(|command| scratch.termaxa(&["check", "--json", command]).json()["decision"].clone());
    assert_eq!(checked, ["allow", "deny", "deny", "ask", "deny"]);
    assert_eq!(scratch.read("embedded.txt").unwrap(), "allow deny deny ask deny");
}

#[test]
fn observe_mode_tells_of_a_loss_that_it_would_have_asked_about() {
    for (mode, is_told) in [("observe", true), ("enforce", false)] {
        let mut scratch = Scratch::new();
        scratch.env.push(("TERMAXA_MODE".into(), mode.into()));
        let payload = scratch.payload("Bash", json!({ "command": "rm notes.txt" }));
        scratch.hook(&payload);
        scratch.sh("rm notes.txt").ok();
        assert_eq!(scratch.post(payload).text.contains("notes.txt"), is_told, "{mode}");
    }
}
