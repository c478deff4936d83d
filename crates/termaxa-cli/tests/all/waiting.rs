//! What the user saves while an ask waits is in its backup, and what the command writes is not.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::scratch::Scratch;

const ASK_ALWAYS: &str = "rules:\n- {effect: [change, git-discard], action: ask}\ndefault: allow\n";

impl Scratch {
    fn ask_about(&self, command: &str) -> Value {
        let payload = self.payload("Bash", json!({ "command": command }));
        assert_eq!(self.hook(&payload).verdict, "ask");
        payload
    }

    /// Makes a change as the user, and waits until the watcher has copied it.
    fn meanwhile(&self, script: &str) {
        self.sh(script).ok();
        let changed = Instant::now();
        wait_until("the watcher copies the change", || {
            self.termaxa(&["backups", "--json"]).stdout.lines().count() > 1
                && changed.elapsed() > Duration::from_millis(2500)
        });
    }

    #[cfg(target_os = "linux")]
    fn watchers(&self) -> usize {
        let home = format!("HOME={}", self.home.display());
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let has = |process: &std::fs::DirEntry, file: &str, text: &str| {
            std::fs::read_to_string(process.path().join(file)).is_ok_and(|it| it.contains(text))
        };
        processes
            .filter(|it| has(it, "cmdline", "--watch-an-ask") && has(it, "environ", &home))
            .count()
    }
}

#[track_caller]
fn wait_until(what: &str, is_done: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(30), "timed out before {what}");
        sleep(Duration::from_millis(100));
    }
}

#[test]
fn late_work_comes_back_by_the_id_that_the_ask_named() {
    let scratch = Scratch::with_policy(ASK_ALWAYS);
    scratch.write("src/main.py", "early\n");
    let payload = scratch.ask_about("git checkout -q HEAD -- README.md src");
    let id = scratch.termaxa(&["backups", "--json"]).json()["id"].as_str().unwrap().to_owned();
    scratch.meanwhile("echo late >> src/main.py; echo late > README.md");
    scratch.sh("git checkout -q HEAD -- README.md src").ok();
    scratch.post(payload);
    scratch.termaxa(&["rollback", &id, "--yes"]).ok();
    assert_eq!(scratch.read("src/main.py").unwrap(), "early\nlate\n");
    assert_eq!(scratch.read("README.md").unwrap(), "late\n");
}

#[test]
fn a_file_that_comes_to_match_a_glob_comes_back() {
    let scratch = Scratch::with_policy(ASK_ALWAYS);
    let payload = scratch.ask_about("rm drafts/*.md");
    scratch.meanwhile("echo late > drafts/4.md");
    scratch.sh("rm drafts/*.md").ok();
    scratch.post(payload);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("drafts/4.md").unwrap(), "late\n");
}

#[test]
fn a_file_that_is_added_to_a_doomed_folder_comes_back() {
    let scratch = Scratch::with_policy(ASK_ALWAYS);
    let mut payload = scratch.ask_about("rm -r ./drafts/../drafts");
    scratch.meanwhile("echo late > drafts/4.md");
    scratch.sh("rm -r drafts").ok();
    payload["duration_ms"] = 5.into();
    scratch.post(payload);
    assert_eq!(scratch.termaxa(&["backups", "--json"]).stdout.lines().count(), 1);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("drafts/4.md").unwrap(), "late\n");
}

#[test]
fn a_slow_commands_own_changes_are_not_taken_for_the_users() {
    let slow = "echo first > notes.txt; sleep 2; echo second > notes.txt";
    // The first is seen in the process table. The others are not, as in a shell that the agent keeps.
    for (command, runs_as, says_duration) in [
        (slow, slow, false),
        ("echo third | tee notes.txt", slow, true),
        ("echo fourth | tee -i notes.txt", "echo 4 > notes.txt; sleep 2", false),
    ] {
        let scratch = Scratch::with_policy(ASK_ALWAYS);
        let mut payload = scratch.ask_about(command);
        let began = Instant::now();
        scratch.sh(runs_as).ok();
        if says_duration {
            payload["duration_ms"] = json!(began.elapsed().as_millis());
        }
        scratch.post(payload);
        scratch.termaxa(&["undo", "--yes"]).ok();
        assert_eq!(scratch.read("notes.txt").unwrap(), "the only copy of notes.txt\n", "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_watcher_ends_with_its_ask() {
    let scratch = Scratch::with_policy(ASK_ALWAYS);
    let payload = scratch.ask_about("rm notes.txt");
    assert_eq!(scratch.watchers(), 1);
    scratch.post(payload);
    wait_until("the call's end stops it", || scratch.watchers() == 0);

    for event in ["Stop", "SessionEnd"] {
        scratch.ask_about("rm notes.txt");
        scratch
            .hook(&json!({"hook_event_name": event, "session_id": "s1", "cwd": scratch.project}));
        wait_until(event, || scratch.watchers() == 0);
    }

    scratch.write(
        "../payload",
        &scratch.payload("Bash", json!({"command": "rm notes.txt"})).to_string(),
    );
    scratch.sh("termaxa hook < ../payload; sleep 3; true").ok();
    wait_until("the agent's exit stops it", || scratch.watchers() == 0);
}
