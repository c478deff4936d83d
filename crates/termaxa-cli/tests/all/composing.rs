//! Calls, the user's work and restores that all touch the same things.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::cluster::Cluster;
use crate::scratch::{Scratch, can_run};
use crate::timeline::{now, prompt, shown, tell};
use crate::users_work::misread;

const UNDO: &str = "user: termaxa undo --turn --yes";
const UNDO_WITH_CONFLICT: &str = "user: ! termaxa undo --turn --yes";
const EDIT: &str = "sed s/3/agent/ page > new; mv new page";
const MY_EDIT: &str = "user: sed s/7/mine/ page > ../new; cat ../new > page";

/// Plays a session, and checks the words that `look` prints afterwards. A step is the agent's whole
/// call, unless it says otherwise. The user's steps must succeed, and have the last mark in `$MARK`.
#[track_caller]
fn play(scratch: &Scratch, steps: &[&str], look: &str, expected: &str) {
    let mut running = Vec::new();
    let mut mark = String::new();
    prompt(scratch, "Work");
    for step in steps {
        thread::sleep(Duration::from_millis(30));
        match step.split_once(':').unwrap_or_default() {
            ("user", script) => drop(scratch.sh(&format!("MARK={mark}; {script}")).ok()),
            ("misread", script) => misread(scratch, script),
            ("start", command) => {
                let payload = scratch.payload("Bash", json!({ "command": command }));
                scratch.hook(&payload);
                running.push(payload);
            }
            ("end", _) => drop(scratch.post(running.remove(0))),
            ("no end", command) => {
                scratch.judge(command);
                scratch.sh(command).ok();
            }
            ("stop", _) => drop(tell(scratch, "Stop", &json!({}))),
            ("mark", _) => mark = now(),
            _ => drop(scratch.agent_runs(step)),
        }
    }
    let seen = scratch.sh(look).stdout;
    assert_eq!(Vec::from_iter(seen.split_whitespace()).join(" "), expected, "{steps:?}");
}

#[track_caller]
fn check(steps: &[&str], look: &str, expected: &str) {
    let scratch = Scratch::new();
    scratch.sh("seq 8 > page").ok();
    play(&scratch, steps, look, expected);
}

#[test]
fn a_mode_that_the_user_set_between_two_calls_stays() {
    for last in ["echo more >> page", "rm page"] {
        let steps = [EDIT, "user: chmod 700 page", last, UNDO];
        check(&steps, "ls -l page | cut -c2-10; cat page", "rwx------ 1 2 3 4 5 6 7 8");
    }
}

#[test]
fn a_folder_that_the_user_made_or_renamed_stays() {
    check(
        &["touch z", "user: mv drafts old", "touch y", UNDO],
        "ls -d drafts old/1.md",
        "old/1.md",
    );
    check(&["touch z", "user: mkdir mine", "touch mine/x", UNDO], "find mine", "mine");
    let steps = ["touch z", "user: mv drafts old", "touch old/x", UNDO_WITH_CONFLICT];
    check(&steps, "ls old", "1.md 2.md 3.md");
    check(&["touch z", "user: mv notes.txt b.txt", "rm b.txt", UNDO], "ls *.txt", "b.txt");
}

#[test]
fn what_came_and_went_within_a_turn_stays_away() {
    for first in ["misread: echo x > t.txt", "no end: echo x > t.txt"] {
        check(&[first, "rm t.txt", "touch z", UNDO], "ls *.txt", "notes.txt");
    }
}

#[test]
fn a_long_call_takes_turns_with_short_ones() {
    let long = "user: echo long >> page";
    let steps = ["start: make", long, "echo a >> page", long, "echo b >> page", long, "end:", UNDO];
    check(&steps, "cat page", "1 2 3 4 5 6 7 8");
}

#[test]
fn an_edit_after_the_turn_of_a_call_with_no_end_stays() {
    let steps = [
        "no end: echo agent >> page",
        "stop:",
        "user: sed -i.old s/2/mine/ page",
        "user: termaxa undo -y",
    ];
    check(&steps, "cat page", "1 mine 3 4 5 6 7 8");
}

#[test]
fn a_file_that_is_back_as_an_earlier_call_left_it_is_no_conflict() {
    check(
        &["echo 1 > a.txt", "echo 2 > a.txt", "stop:", "user: echo 1 > a.txt", UNDO],
        "ls *.txt",
        "notes.txt",
    );
}

#[test]
fn undoing_a_renamed_and_rewritten_file_by_name_brings_back_the_original() {
    let steps =
        ["mv page a", "sed s/3/x/ a > b; mv b a", "mv a c", "user: termaxa undo --turn c -y"];
    check(&steps, "cat page a c", "1 2 3 4 5 6 7 8");
}

#[test]
fn force_after_a_conflict_spares_new_work_on_what_came_back() {
    for undo in ["undo", "undo --turn"] {
        let first = format!("user: echo mine > page; ! termaxa {undo} -y");
        let second = format!("user: echo mine | tee notes.txt z; termaxa {undo} --force -y");
        let steps = ["echo agent > page; rm notes.txt; touch z", "stop:", &first, &second];
        check(&steps, "cat notes.txt z page", "mine mine 1 2 3 4 5 6 7 8");
    }
}

#[test]
fn force_finishes_a_redo_that_had_a_conflict() {
    let redo = "user: echo mine > page; ! termaxa redo -y && termaxa redo --force -y";
    check(&["echo agent > page; rm notes.txt", UNDO, redo], "cat page notes.txt", "agent");
}

#[test]
fn a_path_that_was_redone_is_undone_with_its_turn() {
    let steps = ["touch z; rm page", UNDO, "user: termaxa redo page -y", UNDO];
    check(&steps, "cat page", "1 2 3 4 5 6 7 8");
}

#[test]
fn a_file_that_the_user_edited_and_a_call_removed_is_gone_at_that_time() {
    let restore = "user: termaxa restore . --at $MARK -y";
    let steps = ["touch z", MY_EDIT, "rm page", "stop:", "mark:", "user: termaxa undo -y", restore];
    check(&steps, "ls page z", "z");
}

#[test]
fn a_checkout_that_the_turn_made_and_committed_in_goes_whole() {
    let add = "git worktree add -q sub -b w";
    let commit = "cd sub; echo x > f; git add f; git commit -qm f";
    for steps in [
        &["git clone -q . sub", commit][..],
        &[add, commit, "git merge w"],
        &[add, commit, "git merge w", "git worktree remove sub; git branch -d w"],
    ] {
        let look = "ls -d sub f; git log --all --format=%s; git branch; git worktree list | wc -l";
        check(&[steps, &[UNDO]].concat(), look, "first * main 1");
    }
    let redo = "user: termaxa redo -y";
    check(&[add, commit, UNDO, redo], "cd sub; git log --format=%s; git status -s", "f first");
}

#[test]
fn an_undo_speaks_plainly_and_shows_no_secret() {
    let scratch = Scratch::new();
    prompt(&scratch, "Release");
    scratch.agent_runs("make release");
    scratch.agent_runs("git branch ghp_zq81madeupvalue9f3kzq81madeupvalue9f");
    let said = shown(&scratch, "undo --turn --dry-run");
    assert!(said.contains("from here: what `make release` did outside the project"), "{said}");
    assert!(said.contains("delete branch") && !said.contains("madeup"), "{said}");
}

/// Plays a session in a project that has `data/a.db`, whose table `t` has the row 1.
#[track_caller]
fn check_sqlite(steps: &[&str], expected: &str) {
    let scratch = Scratch::new();
    if can_run(scratch.sh("sqlite3 -version").status == 0, "sqlite3") {
        scratch
            .sh("mkdir data; sqlite3 data/a.db 'create table t(x); insert into t values(1)'")
            .ok();
        play(&scratch, steps, "ls */*.db; sqlite3 data/a.db 'select x from t'", expected);
    }
}

#[test]
fn a_sqlite_file_that_is_written_and_also_made_moved_or_removed_goes_back() {
    let update = "sqlite3 data/a.db 'update t set x=2'";
    for steps in [
        &["sqlite3 data/b.db 'create table t(x)'", "sqlite3 data/b.db 'insert into t values(1)'"][..],
        &[update, "rm data/a.db"],
        &[update, "rm data/a.db", "sqlite3 data/a.db 'create table other(x)'"],
        &[update, "mv data var", "sqlite3 var/a.db 'update t set x=3'"],
    ] {
        check_sqlite(&[steps, &[UNDO]].concat(), "data/a.db 1");
    }
}

#[test]
fn rows_that_the_user_wrote_during_the_turn_come_back() {
    let mine = "user: sqlite3 data/a.db 'insert into t values(7)'";
    let update = "sqlite3 data/a.db 'update t set x=2'";
    check_sqlite(&["touch z", mine, update, UNDO], "data/a.db 1 7");
    check_sqlite(&[update, mine, update, UNDO_WITH_CONFLICT], "data/a.db 2 7");
    check_sqlite(&[update, mine, "rm data/a.db", UNDO_WITH_CONFLICT], "data/a.db 2 7");
}

#[test]
fn restoring_a_sqlite_file_by_name_takes_in_its_log() {
    let log_only = "user: sqlite3 data/a.db '.dbconfig no_ckpt_on_close on' 'update t set x=x+1'";
    let steps = [
        "user: sqlite3 data/a.db 'pragma journal_mode=wal'",
        log_only,
        "user: termaxa checkpoint then",
        log_only,
        "user: termaxa restore data/a.db --at then -y",
    ];
    check_sqlite(&steps, "data/a.db 2");
}

#[test]
fn calls_on_a_server_that_overlap_or_have_no_end_are_accounted_for() {
    let add = "psql -d shop -c 'update t set x = x + 1 where x < 7'";
    let empty = "psql -d shop -c 'delete from t'";
    let [start, runs, no_end] = ["start", "user", "no end"].map(|how| format!("{how}: {add}"));
    let mine = "user: psql -d shop -c 'insert into t values (7)'";
    let pull = "user: termaxa ripcord pull -y | grep 'termaxa rollback.*takes that back'";
    let force = "user: termaxa undo --turn --force -y";
    let Some((_cluster, scratch)) =
        Cluster::start("create table t(x int); insert into t values (1)")
    else {
        return;
    };
    for (steps, expected) in [
        (&[empty, "touch z", "stop:", pull, UNDO][..], "1"),
        (&[start.as_str(), &start, &runs, "end:", &runs, "end:", UNDO], "1"),
        (&["touch z", &format!("no end: {empty}"), "stop:", UNDO_WITH_CONFLICT, force], "1"),
        (&[no_end.as_str(), "stop:", mine, UNDO_WITH_CONFLICT], "2 7"),
    ] {
        play(&scratch, steps, "psql -At -d shop -c 'select x from t order by x'", expected);
    }
}
