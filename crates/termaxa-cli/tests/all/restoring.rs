//! `undo`, `rollback`, `diff`, `backups`, `ripcord` and `secret`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::scratch::{BINARY, Scratch, can_run};

const DRAFTS: &str = "cat drafts/1.md drafts/2.md drafts/3.md";

/// A project with `./tidy`, a compiled program that deletes the three drafts.
fn with_cleaner() -> Option<Scratch> {
    let scratch = Scratch::new();
    if !can_run(scratch.sh("command -v cc").status == 0, "a C compiler") {
        return None;
    }
    let unlinks = [1, 2, 3].map(|n| format!("unlink(\"drafts/{n}.md\")")).join(" | ");
    scratch.write(
        "../tidy.c",
        &format!("#include <unistd.h>\nint main(void) {{ return {unlinks}; }}\n"),
    );
    scratch.sh("cc -o tidy ../tidy.c").ok();
    Some(scratch)
}

fn backups(scratch: &Scratch) -> Vec<Value> {
    let listed = scratch.termaxa(&["backups", "--json"]).ok().stdout;
    listed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn newest(scratch: &Scratch) -> String {
    backups(scratch).last().unwrap()["id"].as_str().unwrap().to_owned()
}

/// What a subcommand prints, with its exit status.
fn shown(scratch: &Scratch, arguments: &[&str]) -> String {
    let ran = scratch.termaxa(arguments);
    scratch.steady(&format!("{}exit {}", ran.text(), ran.status))
}

#[test]
fn undo_brings_back_what_a_program_deleted_and_keeps_a_later_edit() {
    let Some(scratch) = with_cleaner() else { return };
    let (_, after) = scratch.agent_runs("./tidy");
    assert!(after.text.contains("existed nowhere else: drafts/1.md"), "{}", after.text);
    scratch.write("notes.txt", "a later edit\n");

    assert_snapshot!(shown(&scratch, &["undo", "--yes"]), @r"
    b-ID  TIME  ./tidy
      bring back drafts/1.md
      bring back drafts/2.md
      bring back drafts/3.md
    ✓ Restored. To take this back: termaxa rollback b-ID
    exit 0
    ");
    scratch.sh(DRAFTS).ok();
    assert_eq!(scratch.read("notes.txt").unwrap(), "a later edit\n");
    let record = scratch.termaxa(&["log", "--json", "-n", "1"]).json();
    assert_eq!(
        (&record["decision"], &record["changes"][0]["what"]),
        (&json!("restored"), &json!("drafts/1.md"))
    );
}

#[test]
fn with_no_known_end_undo_says_so_and_removes_nothing() {
    for is_background in [false, true] {
        let Some(scratch) = with_cleaner() else { return };
        let payload = scratch
            .payload("Bash", json!({ "command": "./tidy", "run_in_background": is_background }));
        scratch.hook(&payload);
        if is_background {
            scratch.post(payload);
        }
        scratch.sh("./tidy && echo mine > notes.txt && echo mine > new.txt").ok();

        let undone = scratch.termaxa(&["undo", "--yes"]);
        assert_eq!(undone.status, 1);
        let undone = undone.stdout;
        assert!(
            undone.contains("Compared with the present")
                && undone.contains("notes.txt: may be later work")
        );
        assert_eq!(
            scratch.sh(&format!("{DRAFTS} > /dev/null && cat notes.txt new.txt")).ok().stdout,
            "mine\nmine\n"
        );
    }
}

#[test]
fn an_edit_made_while_the_command_ran_is_shown_and_never_lost() {
    let Some(scratch) = with_cleaner() else { return };
    let payload = scratch.payload("Bash", json!({ "command": "./tidy" }));
    scratch.hook(&payload);
    scratch.sh("./tidy && echo mine > notes.txt").ok();
    scratch.post(payload);

    assert!(scratch.termaxa(&["undo", "--dry-run"]).ok().stdout.contains("overwrite  notes.txt"));
    scratch.termaxa(&["undo", "--yes", "drafts"]).ok();
    assert_eq!(scratch.sh(&format!("{DRAFTS} > /dev/null && cat notes.txt")).ok().stdout, "mine\n");
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_ne!(scratch.read("notes.txt").unwrap(), "mine\n");
    scratch.termaxa(&["rollback", &newest(&scratch), "--yes"]).ok();
    assert_eq!(scratch.read("notes.txt").unwrap(), "mine\n");
}

#[test]
fn rollback_asks_and_names_conflicts() {
    let scratch = Scratch::new();
    scratch.agent_runs("rm notes.txt drafts/1.md");
    scratch.write("notes.txt", "new work\n");
    let id = newest(&scratch);
    let answering = |answer: &str| {
        scratch.run(scratch.command(BINARY).args(["rollback", &id[..8]]), answer.as_bytes())
    };
    assert_eq!((answering("n\n").status, scratch.read("drafts/1.md")), (1, None));

    let ran = answering("YES\n");
    assert_snapshot!(scratch.steady(&ran.stdout), @r"
    b-ID  TIME  rm notes.txt drafts/1.md
      bring back drafts/1.md
      conflict   notes.txt: changed again after the command
    Later work is kept. --force overwrites it, after backing it up.
    Partly restored. To take this back: termaxa rollback b-ID
    ");
    assert_eq!((ran.status, scratch.read("notes.txt").unwrap()), (1, "new work\n".into()));
    assert_snapshot!(shown(&scratch, &["rollback", "b-0"]), @r"
    error: there is no backup `b-0`; `termaxa backups` lists them
    exit 2
    ");
}

#[test]
fn a_loss_that_the_checkpoint_does_not_hold_is_told_with_no_promise() {
    let scratch = Scratch::with_policy("budget: {size: 800}\nrules: []\n");
    let payload = scratch.payload("Bash", json!({ "command": "./opaque" }));
    scratch.hook(&payload);
    scratch.sh("rm -rf .git").ok();
    let told = scratch.post(payload).text;
    assert!(told.contains("does NOT hold: .git") && !told.contains("way back"), "{told}");
}

#[test]
fn diff_shows_lines_except_a_secrets() {
    let scratch = Scratch::new();
    scratch.write(".env", "KEY=tulip\n");
    scratch.agent_runs("echo more >> README.md; echo PORT=1 >> .env");
    assert_snapshot!(shown(&scratch, &["diff", &newest(&scratch)]), @r"
    b-ID  TIME  echo more >> README.md; echo PORT=1 >> .env
      modified   .env
      modified   README.md

    --- a/README.md
    +++ b/README.md
    @@ -1 +1,2 @@
     # Shop
    +more
    exit 0
    ");
}

#[test]
fn backups_outlive_a_rename_and_a_delete() {
    let scratch = Scratch::new();
    scratch.agent_runs("rm notes.txt");
    scratch.sh("cd .. && mv proj moved && cd moved && termaxa undo --yes && test -f notes.txt; mv ../moved ../proj").ok();
    assert!(scratch.read("notes.txt").is_some());

    scratch.agent_runs("python3 src/main.py; rm drafts/1.md");
    let id = newest(&scratch);
    let listed = scratch
        .sh("cd .. && rm -rf proj && termaxa backups --projects && termaxa backups --project proj");
    assert!(listed.stdout.contains("proj (deleted)") && listed.stdout.contains(&id), "{listed:?}");
    let ran = scratch
        .run(scratch.command(BINARY).current_dir(&scratch.home).args(["rollback", &id, "-y"]), b"");
    assert_eq!(ran.status, 0, "{ran:?}");
    scratch.sh("git fsck && git log").ok();
    scratch.sh(&format!("{DRAFTS} notes.txt src/main.py")).ok();
}

#[test]
fn a_deleted_project_is_pruned_by_its_own_retention() {
    let scratch =
        Scratch::with_policy("default: allow\nrules: []\nretention: {keep: 2, days: 0}\n");
    for number in 1..=3 {
        scratch.agent_runs(&format!("rm drafts/{number}.md"));
    }
    let printed = scratch
        .sh("cd .. && rm -rf proj && mkdir -p other/.termaxa && cd other
        echo 'retention: {keep: 0, days: 0}' > .termaxa/policy.yaml
        termaxa backups --prune --json && termaxa backups --projects --json")
        .ok()
        .stdout;
    let lines: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines[0]["freed"].as_u64().unwrap() > 0, "{printed}");
    assert_eq!(lines[1]["backups"], 2);
}

#[test]
fn backups_are_pruned_and_verified() {
    let scratch = Scratch::with_policy("default: allow\nrules: []\n");
    for number in 1..=3 {
        scratch.agent_runs(&format!("rm drafts/{number}.md"));
    }
    scratch.write(".termaxa/policy.yaml", "retention: {keep: 1, days: 0}\n");
    scratch.at_terminal(&["policy", "accept"], "").ok();
    let pruned = scratch.termaxa(&["backups", "--prune", "--json"]).ok().json();
    assert_eq!((pruned["removed"].as_array().unwrap().len(), backups(&scratch).len()), (2, 1));
    scratch.termaxa(&["backups", "--verify"]).ok();

    scratch.sh("rm ~/.termaxa/state/*/store/packs/*").ok();
    let verified = scratch.termaxa(&["backups", "--verify"]);
    assert!(verified.status == 1 && verified.stdout.contains(&newest(&scratch)), "{verified:?}");
    assert!(scratch.termaxa(&["undo", "--yes"]).stderr.contains("the backup store is damaged"));
}

#[test]
fn a_pull_returns_to_the_crossing_and_lists_what_it_cannot_undo() {
    let scratch =
        Scratch::with_policy("default: allow\nrules: []\ntripwires: {on: [sensitive-command]}\n");
    let state = || {
        scratch.sh("git rev-parse HEAD; git status --short; cat README.md src/* drafts/*; ls -l src drafts").ok().stdout
    };
    scratch.sh("git init -q --bare ../origin.git").ok();
    scratch.agent_runs("echo kept >> README.md");
    let from_the_start = scratch.termaxa(&["ripcord", "pull", "--dry-run"]).ok().stdout;
    assert!(from_the_start.contains("README.md"), "{from_the_start}");
    let at_the_crossing = state();
    for command in [
        "chmod +x src/main.py",
        "echo edit >> README.md",
        "touch src/new.py",
        "rm drafts/1.md",
        "git add src && git commit -qm more",
        "git push -q ../origin.git main",
    ] {
        let (before, after) = scratch.agent_runs(command);
        assert!(!(before.text + &after.text).to_lowercase().contains("tripwire"));
    }
    let afterwards = state();

    assert!(scratch.termaxa(&["ripcord", "status"]).ok().stdout.contains("cannot be undone: push"));
    assert!(scratch.termaxa(&["ripcord", "diff"]).ok().stdout.contains("+edit"));
    scratch.termaxa(&["ripcord", "pull", "--yes"]).ok();
    assert_eq!(state(), at_the_crossing);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(state(), afterwards);
}

#[test]
fn secrets_are_named_and_never_stored_in_the_clear() {
    let scratch = Scratch::new();
    scratch.sh("echo https://hooks.example.invalid/heron | termaxa secret set slack").ok();
    scratch.at_terminal(&["secret", "set", "typed"], "heron\n").ok();
    scratch.write(".env", "KEY=heron\n");
    scratch.agent_runs("python3 src/main.py; echo PORT=1 >> .env");
    assert_eq!(scratch.sh("grep -rla heron ~/.termaxa").stdout, "");

    scratch.termaxa(&["secret", "rm", "typed"]).ok();
    assert_eq!(scratch.termaxa(&["secret", "list"]).ok().stdout, "slack\n");
    for refused in ["secret rm typed", "secret set empty < /dev/null", "secret set ../x <<< value"]
    {
        assert_eq!(scratch.sh(&format!("termaxa {refused}")).status, 2, "{refused}");
    }
}

#[test]
fn an_edit_made_while_approval_was_awaited_is_not_the_commands() {
    let Some(scratch) = with_cleaner() else { return };
    let mut payload = scratch.payload("Bash", json!({ "command": "./tidy" }));
    scratch.hook(&payload);
    scratch.sh("sleep 0.1; echo mine > notes.txt; echo mine > new.txt; sleep 5.2; ./tidy").ok();
    payload["duration_ms"] = 20.into();
    scratch.post(payload);

    assert_eq!(scratch.judge("rm new.txt").verdict, "ask");
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(
        scratch.sh(&format!("{DRAFTS} >&2 && cat notes.txt new.txt")).stdout,
        "mine\nmine\n"
    );
}

#[test]
fn an_ask_promises_no_more_than_its_backup_can_do() {
    let scratch = Scratch::new();
    assert!(scratch.judge("rm notes.txt").text.contains("The way back is"));
    for command in ["frob", "rm $X", "touch x && git push", "touch x; kubectl apply -f x"] {
        let text = scratch.judge(command).text;
        assert!(text.contains("may not reach the rest"), "{text}");
    }
}

#[test]
fn a_mistyped_path_is_an_error() {
    let scratch = Scratch::new();
    scratch.agent_runs("rm notes.txt");
    let ran = scratch.termaxa(&["rollback", &newest(&scratch), "note.txt", "--yes"]);
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("did not change note.txt"), "{}", ran.text());
}

#[test]
fn undo_finds_a_project_with_no_repository_from_its_subfolder() {
    let scratch = Scratch::new();
    scratch.sh("rm -rf .git").ok();
    scratch.agent_runs("rm notes.txt");
    scratch.sh("cd drafts && termaxa undo --yes && test -f ../notes.txt").ok();
}
