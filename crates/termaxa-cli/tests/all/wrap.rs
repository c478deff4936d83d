//! `wrap`, with a shell for the agent.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::json;

use crate::scratch::{BINARY, Ran, Scratch};

impl Scratch {
    /// Wraps an agent that hands each of `commands` to `$SHELL -c`.
    pub(crate) fn wrapped(&self, flags: &[&str], commands: &[&str], input: &str) -> Ran {
        let agent = ["--", "sh", "-c", r#"for it; do "$SHELL" -c "$it"; done"#, "agent"];
        let mut wrap = self.command(BINARY);
        self.run(wrap.arg("wrap").args(flags).args(agent).args(commands), input.as_bytes())
    }

    /// Each record's source, decision and command.
    pub(crate) fn record_lines(&self) -> Vec<String> {
        let log = self.termaxa(&["log", "--json", "-n", "100000"]).ok().stdout;
        let line = |line| {
            let record: serde_json::Value = serde_json::from_str(line).unwrap();
            ["source", "decision", "command"].map(|key| record[key].as_str().unwrap()).join(" ")
        };
        log.lines().map(line).collect()
    }
}

#[test]
fn streams_and_status_pass_through_and_a_nested_shell_is_not_judged_again() {
    let scratch = Scratch::new();
    let command = "cat; sh -c 'echo err >&2'; exit 7";
    let ran = scratch.wrapped(&[], &[command], "typed\n");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (7, "typed\n", "err\n"));
    assert_eq!(
        scratch.record_lines(),
        [format!("run allow {command}"), format!("post executed {command}")]
    );
}

#[test]
fn an_ask_is_a_refusal_with_a_code_and_leaves_stdin_alone() {
    let scratch = Scratch::new();
    let ran = scratch.wrapped(&[], &["rm -rf drafts", "rm notes.txt", "cat"], "y\n");
    assert_eq!(ran.stdout, "y\n");
    assert!(scratch.read("drafts/1.md").is_some() && scratch.read("notes.txt").is_some());

    let code = ran.stderr.split("termaxa approve ").nth(1).unwrap().split('`').next().unwrap();
    scratch.at_terminal(&["approve", code], "y\n").ok();
    scratch.wrapped(&[], &["rm notes.txt"], "").ok();
    assert_eq!(scratch.read("notes.txt"), None);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert!(scratch.read("notes.txt").is_some());
}

#[test]
fn a_shell_that_reads_its_commands_from_stdin_is_refused() {
    let scratch = Scratch::new();
    let ran = scratch.termaxa(&["wrap", "--", "sh", "-c", "echo rm -rf drafts | bash"]);
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(scratch.read("drafts/1.md").is_some());
}

#[test]
fn a_signal_reaches_the_command_and_its_death_is_the_shims() {
    let scratch = Scratch::new();
    let agent = r#"exec "$SHELL" -c 'echo ready; exec sleep 30'"#;
    let mut wrap = scratch.command(BINARY);
    let mut child =
        wrap.args(["wrap", "--", "sh", "-c", agent]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "ready");
    let pid = rustix::process::Pid::from_child(&child);
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert!(scratch.record_lines().last().unwrap().starts_with("post executed"));
}

#[test]
fn a_hook_is_no_command_and_what_it_passed_is_not_judged_twice() {
    let scratch = Scratch::new();
    let payload = scratch.payload("Bash", json!({"command": "rm notes.txt"})).to_string();
    let ran = scratch.wrapped(&[], &["termaxa hook", "rm notes.txt", "rm drafts/1.md"], &payload);
    assert!(ran.stdout.contains(r#""ask""#), "{ran:?}");
    assert_eq!(scratch.read("notes.txt"), None);
    assert_eq!(scratch.record_lines(), ["hook ask rm notes.txt", "run ask rm drafts/1.md"]);
}

#[test]
fn it_says_when_shims_cannot_reach_the_agent() {
    let ran = Scratch::new().termaxa(&["wrap", "--", "./missing/codex"]);
    assert!(ran.stderr.contains("shims cannot gate") && ran.stderr.contains("could not start"));
    assert_eq!(ran.status, 2);
}
