//! Turns, and the subcommands that go by prompt, session and time.

use std::thread;
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::scratch::{Scratch, can_run};

/// Sends one of Claude Code's events that is no tool call, and returns the reply's text.
pub(crate) fn tell(scratch: &Scratch, event: &str, fields: &Value) -> String {
    let mut payload = scratch.payload("", json!({}));
    let object = payload.as_object_mut().unwrap();
    object.retain(|key, _| !key.starts_with("tool_"));
    object.insert("hook_event_name".into(), event.into());
    object.extend(fields.as_object().unwrap().clone());
    scratch.hook(&payload).text
}

pub(crate) fn prompt(scratch: &Scratch, text: &str) -> String {
    tell(scratch, "UserPromptSubmit", &json!({ "prompt": text }))
}

/// A whole turn. A step that starts `user:` is the user's, between two calls.
pub(crate) fn turn(scratch: &Scratch, text: &str, steps: &[&str]) {
    prompt(scratch, text);
    for step in steps {
        match step.strip_prefix("user:") {
            Some(script) => drop(scratch.sh(&format!("sleep 0.03; {script}; sleep 0.03")).ok()),
            None => drop(scratch.agent_runs(step)),
        }
    }
    tell(scratch, "Stop", &json!({}));
}

/// What a subcommand prints, with its exit status.
pub(crate) fn shown(scratch: &Scratch, line: &str) -> String {
    let ran = scratch.sh(&format!("termaxa {line}"));
    scratch.steady(&format!("{}exit {}", ran.text(), ran.status))
}

pub(crate) fn files(scratch: &Scratch) -> String {
    scratch.sh("echo *.py").ok().stdout.trim().to_owned()
}

/// The present, a little apart from what happens before and after.
pub(crate) fn now() -> String {
    thread::sleep(Duration::from_millis(30));
    let now = jiff::Timestamp::now().to_string();
    thread::sleep(Duration::from_millis(30));
    now
}

#[test]
fn a_turn_is_seen_taken_back_and_brought_back() {
    let scratch = Scratch::new();
    turn(&scratch, "Add a cart", &["echo 'cart = []' > cart.py"]);
    turn(
        &scratch,
        "Tidy up,\nwith token=zq81madeupvalue9f3k",
        &[
            "touch probe.py",
            "rm notes.txt probe.py",
            "user: echo mine >> README.md",
            "echo x >> cart.py",
        ],
    );
    assert_snapshot!(shown(&scratch, "timeline"), @r#"
    TIME  claude-code s1  "Add a cart"
      TIME  echo 'cart = []' > cart.py  1 created  b-ID
    TIME  claude-code s1  "Tidy up, with token=[redacted]"
      TIME  touch probe.py  1 created  b-ID
      TIME  rm notes.txt probe.py  2 deleted  b-ID
      TIME  echo x >> cart.py  1 changed  b-ID
    exit 0
    "#);
    assert_snapshot!(shown(&scratch, "status"), @r#"
    claude-code s1  2 turns, the last just now: "Tidy up, with token=[redacted]"
      created    cart.py
      deleted    notes.txt
    Only in a backup now:
      deleted    notes.txt  termaxa restore notes.txt --at b-ID

    `termaxa diff --turn` shows the last prompt's changes, and `termaxa undo --turn` takes them back.
    exit 0
    "#);
    assert_snapshot!(shown(&scratch, "diff --turn cart.py"), @r#"
    TIME  claude-code s1  "Tidy up, with token=[redacted]"
      modified   cart.py

    --- a/cart.py
    +++ b/cart.py
    @@ -1 +1,2 @@
     cart = []
    +x
    exit 0
    "#);
    assert_snapshot!(shown(&scratch, "undo --turn --yes"), @r#"
    TIME  claude-code s1  "Tidy up, with token=[redacted]"
      overwrite  cart.py
      bring back notes.txt
    ✓ Restored. To take this back: termaxa rollback b-ID
    exit 0
    "#);
    assert_eq!(
        scratch.sh("cat cart.py; tail -1 README.md; ls notes.txt").stdout,
        "cart = []\nmine\nnotes.txt\n"
    );
    assert!(prompt(&scratch, "Go on").contains("notes.txt is back"));
    assert!(!prompt(&scratch, "Go on").contains("notes.txt"));
    scratch.termaxa(&["redo", "--yes"]).ok();
    assert_eq!(
        (scratch.read("notes.txt"), scratch.read("cart.py").unwrap()),
        (None, "cart = []\nx\n".into())
    );
    assert_eq!(scratch.sh("grep -rl zq81madeup ~/.termaxa").stdout, "");
}

#[test]
fn turns_are_told_apart_whatever_events_are_missing_doubled_or_late() {
    // `a:1` is a call that makes a.py in the turn with the id 1. The answer is what one `undo --turn` leaves.
    for (events, left) in [
        ("a:1 b:2 c:2", "a.py"),
        ("prompt a prompt prompt b stop stop", "a.py"),
        ("prompt a stop b", "a.py"),
        ("prompt:1 a:1 b:2 prompt:2 c:2", "a.py"),
        ("prompt:1 a:1 prompt:2 stop b:2 c:2", "a.py"),
        ("prompt:1 a:1 prompt:2 b:2 stop c:2", "a.py"),
        ("prompt:1 a:1 prompt:2 b:2 stop notice:3 c:3", "a.py"),
        ("prompt:1 a:1 prompt:2 b:2 c:1 d:2", "a.py c.py"),
        ("prompt a prompt b prompt stop", "a.py"),
        ("a b", "*.py"),
    ] {
        let scratch = Scratch::new();
        for event in events.split(' ') {
            let (name, id) =
                event.split_once(':').map_or((event, None), |(name, id)| (name, Some(id)));
            match name {
                "prompt" => drop(tell(
                    &scratch,
                    "UserPromptSubmit",
                    &json!({ "prompt": "Go", "prompt_id": id }),
                )),
                "notice" => drop(tell(
                    &scratch,
                    "UserPromptSubmit",
                    &json!({ "prompt": "<task-notification>", "prompt_id": id }),
                )),
                "stop" => drop(tell(&scratch, "Stop", &json!({}))),
                _ => {
                    let command = format!("touch {name}.py");
                    let mut payload = scratch.payload("Bash", json!({ "command": command }));
                    payload["prompt_id"] = id.into();
                    scratch.hook(&payload);
                    scratch.sh(&command).ok();
                    scratch.post(payload);
                }
            }
        }
        let said = scratch.termaxa(&["undo", "--turn", "--yes"]).ok().stdout;
        assert_eq!(files(&scratch), left, "{events}");
        assert_eq!(said.contains("no sign of turns"), events == "a b", "{events}");
    }
}

#[test]
fn a_turn_covers_what_a_misread_or_interrupted_call_did() {
    for (is_reported, status, readme) in [(true, 0, "# Shop\n"), (false, 1, "changed\n")] {
        let scratch = Scratch::new();
        prompt(&scratch, "Look around");
        let payload = scratch.payload("Bash", json!({ "command": "ls" }));
        scratch.hook(&payload);
        scratch.sh("rm notes.txt; echo changed > README.md").ok();
        if is_reported {
            scratch.post(payload);
        }
        assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, status);
        assert!(scratch.read("notes.txt").is_some());
        assert_eq!(scratch.read("README.md").unwrap(), readme);
    }
}

#[test]
fn a_span_lists_its_pushes_and_says_when_it_has_a_gap() {
    let scratch = Scratch::with_policy("default: allow\nrules: []\n");
    scratch.sh("git init -q --bare ~/origin.git").ok();
    turn(&scratch, "Ship", &["touch a.py", "touch b.py", "git push -q ~/origin.git main"]);
    let first = scratch.termaxa(&["timeline", "--json"]).json()["calls"][0]["id"].clone();
    assert!(shown(&scratch, "undo --turn --dry-run").contains("cannot be undone from here: push"));

    scratch.write(".termaxa/policy.yaml", "retention: {keep: 1, days: 0}\n");
    scratch.sh("termaxa init --claude-code; termaxa backups --prune").ok();
    assert!(!scratch.termaxa(&["backups"]).stdout.contains(first.as_str().unwrap()));
    let undone = shown(&scratch, "undo --since 1h --yes");
    assert!(undone.contains("no longer in the store") && undone.ends_with("exit 1"), "{undone}");
}

#[test]
fn a_file_is_had_as_it_was_at_any_time() {
    let scratch = Scratch::new();
    let mut moments = Vec::new();
    for (text, is_the_users) in [("1", true), ("2", false), ("3", true), ("4", false), ("5", true)]
    {
        let script = format!("echo {text} > notes.txt");
        if is_the_users {
            drop(scratch.sh(&script))
        } else {
            turn(&scratch, "Write", &[&script])
        }
        moments.push((now(), text));
    }
    for (moment, text) in &moments {
        let printed =
            scratch.termaxa(&["restore", "notes.txt", "--at", moment, "--stdout"]).ok().stdout;
        assert_eq!(printed.trim(), *text);
    }
    turn(&scratch, "More", &["rm drafts/1.md; touch drafts/new.md"]);
    scratch.termaxa(&["restore", ".", "--at", &moments[1].0, "--yes"]).ok();
    assert_eq!(scratch.sh("cat notes.txt; ls drafts").stdout, "2\n1.md\n2.md\n3.md\n");
    scratch.termaxa(&["redo", "--yes"]).ok();
    assert_eq!(scratch.sh("cat notes.txt; ls drafts").stdout, "5\n2.md\n3.md\nnew.md\n");
}

#[test]
fn an_unknown_session_name_or_time_lists_the_nearest_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.termaxa(&["checkpoint", "before-lunch"]).ok();
    turn(&scratch, "Add a cart", &["touch cart.py"]);
    let lines = [
        "undo --session nobody -y",
        "undo --since lunch -y",
        "restore cart.py --at before-luch -y",
        "restore cart.py --at 2000-01-01 -y",
        "restore typo --at before-lunch -y",
        "checkpoint 20m",
    ];
    assert_snapshot!(lines.map(|line| shown(&scratch, line)).join("\n"), @r#"
    error: no session here starts with `nobody`. The nearest are:
      s1  TIME  "Add a cart"
    exit 2
    error: `lunch` is no checkpoint, time or backup. Give a checkpoint's name, an age such as 20m, 2h or 1d, or a time such as 12:30, 3pm or TIME. The nearest names are:
      TIME  before-lunch
    exit 2
    error: `before-luch` is no checkpoint, time or backup. Give a checkpoint's name, an age such as 20m, 2h or 1d, or a time such as 12:30, 3pm or TIME. The nearest names are:
      TIME  before-lunch
    exit 2
    error: no backup from that time has cart.py; `termaxa timeline` shows what there is
    exit 2
    error: there was no file typo then; `termaxa timeline typo` shows when it came and went
    exit 2
    error: `--at 20m` would read as a time or a backup's id. Choose another, such as before-lunch.
    exit 2
    "#);
    assert_eq!(files(&scratch), "cart.py");
}

#[test]
fn a_notebooks_diff_shows_its_cells_source() {
    let scratch = Scratch::new();
    let notebook = |source: &str, count: u32| json!({ "cells": [{ "cell_type": "code", "execution_count": count, "outputs": [count], "source": ["import os\n", source] }] });
    scratch.write("run.ipynb", &notebook("x = 1", 1).to_string());
    scratch.write("../new.ipynb", &notebook("x = 2", 2).to_string());
    turn(&scratch, "Edit", &["cp ../new.ipynb run.ipynb"]);
    assert!(shown(&scratch, "diff").contains(" # %% code\n import os\n-x = 1\n+x = 2\n"));
}

#[test]
fn a_push_that_was_only_asked_about_is_not_said_to_have_happened() {
    for has_run in [true, false] {
        let scratch = Scratch::new();
        let payload = scratch.payload("Bash", json!({ "command": "git push origin main" }));
        assert_eq!(scratch.hook(&payload).verdict, "ask");
        if has_run {
            scratch.post(payload);
        }
        turn(&scratch, "Leave it", &[]);
        let timeline = shown(&scratch, "timeline");
        assert!(timeline.contains("cannot be undone: push"), "{timeline}");
        assert_eq!(timeline.contains("not known to have run"), !has_run, "{timeline}");
    }
}

#[test]
fn a_turn_that_wrote_to_sqlite_is_taken_back() {
    let insert = "sqlite3 app.db 'insert into t values (2)'";
    let delete = "sqlite3 app.db 'delete from t'";
    for turns in [vec![vec![delete]], vec![vec![insert, delete]], vec![vec![insert], vec![delete]]]
    {
        let scratch = Scratch::new();
        if !can_run(scratch.sh("command -v sqlite3").status == 0, "sqlite3") {
            return;
        }
        scratch.sh("sqlite3 app.db 'create table t(n); insert into t values (1)'").ok();
        for commands in &turns {
            turn(&scratch, "Change the rows", commands);
        }
        scratch.termaxa(&["undo", "--since", "1h", "--yes"]).ok();
        assert_eq!(scratch.sh("sqlite3 app.db 'select n from t'").ok().stdout, "1\n", "{turns:?}");
    }
}

#[test]
fn a_database_that_went_forth_and_back_and_forth_is_restored() {
    let scratch = Scratch::new();
    if !can_run(scratch.sh("sqlite3 -version").status == 0, "sqlite3") {
        return;
    }
    scratch.sh("sqlite3 app.db 'create table t(x); insert into t values(1)'").ok();
    let [up, down] = ["sqlite3 app.db 'update t set x=2'", "sqlite3 app.db 'update t set x=1'"];
    turn(&scratch, "Migrate", &[up, down, up]);
    // After any later write, the rows have to come back through SQLite.
    scratch.sh("sqlite3 app.db 'pragma user_version=0'").ok();
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(scratch.sh("sqlite3 app.db 'select x from t'").stdout, "1\n");
}
