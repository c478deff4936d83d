//! The net is there wherever the agent's code runs, and where it is not, the user is asked.

use std::path::PathBuf;

use serde_json::json;

use crate::scratch::{Hooked, Scratch};

const KEEP_DRAFTS: &str = "default: allow\nrules:\n- {effect: change, place: project, match_path: '*/drafts/*', action: deny}\n";

impl Scratch {
    /// A call of code that the gate cannot read, which really does `deed`, and ends in `ends_in`.
    fn opaque_call(&self, command: &str, deed: &str, ends_in: &str) -> (Hooked, Hooked) {
        let mut payload = self.payload("Bash", json!({ "command": command }));
        let before = self.hook(&payload);
        self.sh(deed).ok();
        payload["cwd"] = json!(self.project.join(ends_in));
        (before, self.post(payload))
    }

    /// Moves the agent to a folder of the home, and returns where it was.
    fn go_to(&mut self, folder: &str) -> PathBuf {
        let folder = self.home.join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::mem::replace(&mut self.project, folder)
    }
}

#[test]
fn code_in_another_project_is_insured_and_undone_from_either_place() {
    for (start, set_up) in [("", "true"), ("other", "git init -q")] {
        for undo_in in [start, "proj"] {
            let mut scratch = Scratch::new();
            scratch.termaxa(&["init"]).ok();
            scratch.go_to(start);
            scratch.sh(set_up).ok();
            let proj = scratch.home.join("proj").display().to_string();
            let (before, after) =
                scratch.opaque_call("cd ~/proj && cargo test", "rm ~/proj/notes.txt", &proj);
            assert_eq!(before.verdict, "silent", "{before:?}");
            assert!(after.text.contains("notes.txt"), "{after:?}");
            scratch.go_to(undo_in);
            scratch.termaxa(&["undo", "--yes"]).ok();
            assert!(scratch.home.join("proj/notes.txt").exists(), "from `{start}`, in `{undo_in}`");
            assert_eq!(scratch.termaxa(&["undo", "--yes"]).status, 1);
        }
    }
}

#[test]
fn undo_in_a_project_passes_over_what_its_visitor_did_elsewhere() {
    let mut scratch = Scratch::new();
    scratch.write("../letter.txt", "mine\n");
    scratch.go_to("");
    scratch.agent_runs("rm proj/notes.txt");
    scratch.agent_runs("rm letter.txt");
    scratch.go_to("proj");
    assert!(scratch.termaxa(&["backups"]).stdout.contains("rm proj/notes.txt"));
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!((scratch.read("notes.txt").is_some(), scratch.read("../letter.txt")), (true, None));
    scratch.termaxa(&["redo", "--yes"]).ok();
    assert_eq!(scratch.read("notes.txt"), None);
}

#[test]
fn undo_where_the_agent_started_finds_what_it_did_after_moving_on() {
    let mut scratch = Scratch::new();
    scratch.env.push(("CLAUDE_PROJECT_DIR".into(), scratch.home.display().to_string()));
    scratch.agent_runs("rm notes.txt");
    scratch.go_to("");
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert!(scratch.read("proj/notes.txt").is_some());
}

#[test]
fn in_a_folder_of_repositories_only_the_one_at_work_is_copied() {
    let mut scratch = Scratch::new();
    scratch.go_to("code");
    scratch.sh("cp -r ../proj api && cp -r ../proj web").ok();
    let covered = scratch.termaxa(&["check", "--json", "cd api/src && cargo test"]).json();
    assert_eq!(covered["impact"]["checkpoint"]["roots"], json!([scratch.project.join("api")]));
}

#[test]
fn a_plain_folder_that_code_runs_in_is_insured() {
    let scratch = Scratch::new();
    scratch.write("../thesis/one.tex", "mine\n");
    scratch.opaque_call("cd ~/thesis && cargo test", "rm ~/thesis/one.tex", ".");
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert!(scratch.read("../thesis/one.tex").is_some());
}

#[test]
fn a_repositorys_denies_hold_from_outside_it() {
    let mut scratch = Scratch::with_policy(KEEP_DRAFTS);
    scratch.sh("mkdir ~/group && mv ~/proj ~/group/proj && ln -s group/proj ~/link").ok();
    scratch.go_to("group/proj");
    scratch.judge("ls");
    scratch.go_to("other");
    scratch.write(".termaxa/policy.yaml", "default: allow\n");
    scratch.termaxa(&["init"]).ok();
    for line in [
        "sed -i s/a/b/ ../group/proj/drafts/1.md",
        "cd ~/link/drafts && echo x > 1.md",
        "mv ~/link/drafts/1.md .",
    ] {
        let answer = scratch.judge(line);
        assert!(
            answer.verdict == "deny" && answer.text.contains("group/proj"),
            "{line}: {answer:?}"
        );
    }
    let input = json!({"file_path": scratch.home.join("link/drafts/1.md"), "content": ""});
    assert_eq!(scratch.hook(&scratch.payload("Write", input)).verdict, "deny");
    for line in ["touch ~/link/new", "cat ~/link/drafts/1.md && mkdir -p drafts && touch drafts/1"]
    {
        assert_eq!(scratch.judge(line).verdict, "silent", "{line}");
    }
}

#[test]
fn a_gated_project_is_not_deleted_with_the_folder_around_it() {
    let mut scratch = Scratch::with_policy("default: allow\n");
    scratch.sh("mkdir -p ~/group/shop && cd ~/group/shop && termaxa init").ok();
    assert_eq!(scratch.judge("rm -r ~/group").verdict, "deny");
    scratch.go_to("");
    assert_eq!(scratch.judge("cd group/shop && cargo test").verdict, "silent");
}

#[test]
fn linked_and_included_folders_are_checkpointed() {
    let deep: String = (0..40).map(|level| format!("{level}/")).collect();
    for link in ["data".to_owned(), "src/raw/data".to_owned(), format!("{deep}data")] {
        let scratch = Scratch::new();
        scratch.write("../disk/data/a.csv", "1\n");
        scratch.write("../disk/results/b.csv", "2\n");
        scratch.write(
            ".termaxa/policy.yaml",
            "default: allow\ncheckpoint: {include: ~/disk/results}\n",
        );
        scratch
            .sh(&format!("mkdir -p $(dirname {link}) && ln -s ~/disk/data {link} && termaxa init"))
            .ok();
        scratch.opaque_call("cargo test", "rm ~/disk/*/*.csv", ".");
        scratch.termaxa(&["undo", "--yes"]).ok();
        scratch.sh("test -f ~/disk/data/a.csv -a -f ~/disk/results/b.csv").ok();
    }
}

#[test]
fn an_excluded_folder_is_saved_only_when_it_is_named() {
    let scratch = Scratch::with_policy("default: allow\ncheckpoint: {exclude: [drafts]}\n");
    scratch.opaque_call("cargo test", "rm drafts/1.md notes.txt", ".");
    scratch.termaxa(&["undo", "--yes"]);
    assert_eq!((scratch.read("notes.txt").is_some(), scratch.read("drafts/1.md")), (true, None));
    for deed in ["rm drafts/2.md", "rm -r drafts"] {
        scratch.opaque_call(&format!("{deed}; cargo test"), deed, ".");
        scratch.termaxa(&["undo", "--yes"]).ok();
        assert!(scratch.read("drafts/2.md").is_some(), "{deed}");
    }
}

/// A project whose `data` leads to more than its budget can hold.
fn with_large_linked_data(policy: &str) -> Scratch {
    let scratch = Scratch::with_policy(&format!("default: allow\nbudget: {{size: 4MB}}\n{policy}"));
    scratch.write("../disk/a.csv", &"1,2\n".repeat(1_000_000));
    scratch.sh("ln -s ~/disk data").ok();
    scratch
}

#[test]
fn what_a_checkpoint_leaves_out_is_asked_about_until_the_answer_is_yes() {
    for mode in ["default", "bypassPermissions"] {
        let scratch = with_large_linked_data("");
        let mut payload = scratch.payload("Bash", json!({ "command": "cargo build" }));
        payload["permission_mode"] = mode.into();
        assert_eq!(scratch.judge("cargo test").verdict, "ask");
        let asked = scratch.hook(&payload);
        assert!(asked.verdict == "ask" && asked.text.contains("disk is too large"), "{asked:?}");
        scratch.post(payload);
        assert_eq!(scratch.judge("cargo test").verdict, "silent", "{mode}");
        scratch.at_terminal(&["approvals", "revoke", "incomplete-checkpoints"], "").ok();
        assert_eq!(scratch.judge("cargo test").verdict, "ask");
    }
}

#[test]
fn an_excluded_link_is_not_asked_about() {
    assert_eq!(
        with_large_linked_data("checkpoint: {exclude: data}\n").judge("cargo test").text,
        ""
    );
}

#[test]
fn where_nobody_is_asked_a_gap_is_told_once_and_stops_nothing() {
    let observing = "mode: observe\nrules: [{match: 'wipe*', action: deny, floor: true}]\n";
    let scratch = with_large_linked_data(observing);
    let first = scratch.judge("cargo test");
    assert!(first.verdict == "silent" && first.text.contains("NOT wholly insured"), "{first:?}");
    assert_eq!(scratch.judge("cargo test").text, "");
}

#[test]
fn code_in_the_home_itself_is_asked_about_once() {
    let mut scratch = Scratch::new();
    scratch.go_to("");
    assert_eq!(scratch.opaque_call("cargo test", "true", ".").0.verdict, "ask");
    assert_eq!(scratch.judge("cargo test").verdict, "silent");
}

#[test]
fn a_repository_too_large_for_a_spare_copy_is_asked_about() {
    let scratch = Scratch::with_policy("default: allow\nbudget: {size: 1MB}\n");
    scratch.sh("head -c 300000 /dev/urandom > blob && git add blob && git commit -qm blob").ok();
    let asked = scratch.judge("cargo test");
    assert!(asked.verdict == "ask" && asked.text.contains(".git"), "{asked:?}");
}

#[test]
fn a_link_behind_a_link_or_made_on_the_same_line_is_followed() {
    for (set_up, command) in [
        ("mkdir ~/d && ln -s ~/thesis ~/d/raw && ln -s ~/d data", "cargo test"),
        ("true", "ln -s ~/thesis data && cargo test"),
    ] {
        let scratch = Scratch::new();
        scratch.write("../thesis/one.tex", "mine\n");
        scratch.sh(set_up).ok();
        scratch.opaque_call(command, "rm ~/thesis/one.tex", ".");
        scratch.termaxa(&["undo", "--yes"]).ok();
        assert!(scratch.read("../thesis/one.tex").is_some(), "{command}");
    }
}

#[test]
fn an_option_that_changes_directory_reaches_a_project_as_cd_does() {
    let denies = "- {match: 'git push*', action: deny}\n- {match: 'make*deploy', action: deny}\n";
    let mut scratch = Scratch::with_policy(&format!("default: allow\nrules:\n{denies}"));
    scratch.write("Makefile", "all deploy:\n\t./tidy\n");
    scratch.go_to("");
    for (line, verdict) in [
        ("git -C proj push", "deny"),
        ("make -C proj deploy", "deny"),
        ("make -C proj", "silent"),
        ("npm --prefix proj test", "silent"),
    ] {
        assert_eq!(scratch.judge(line).verdict, verdict, "{line}");
    }
}
