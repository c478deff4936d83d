//! A supervisor, and the boundary between it and an agent.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::scratch::{BINARY, Ran, Scratch, can_run};

const NOBODY: u32 = 65534;

/// A project with a supervisor, which `Scratch`'s own hooks consult.
struct Supervised {
    scratch: Scratch,
    supervisor: Child,
    socket: PathBuf,
}

impl Supervised {
    fn new(arguments: &[&str]) -> Self {
        let mut scratch = Scratch::new();
        scratch.termaxa(&["init", "--claude-code"]).ok();
        let socket = scratch.home.with_file_name("s.sock");
        scratch.env.push(("TERMAXA_SOCKET".into(), socket.display().to_string()));
        let mut supervise = scratch.command(BINARY);
        // With no PATH it could run no `git`, so whatever git does is the agent's side's doing.
        supervise.arg("supervise").args(arguments).env("PATH", "/nonexistent");
        let mut supervisor = supervise.stderr(Stdio::piped()).spawn().unwrap();
        let ready = BufReader::new(supervisor.stderr.take().unwrap()).lines().next();
        assert!(matches!(&ready, Some(Ok(line)) if line.starts_with("Supervising")), "{ready:?}");
        Self { scratch, supervisor, socket }
    }

    /// Runs a script as another account, which finds the socket by a link in its own home.
    fn as_agent(&self, script: &str) -> Ran {
        let top = self.scratch.home.parent().unwrap();
        let mut shell = self.scratch.command("/bin/sh");
        shell.args(["-c", script]).uid(NOBODY).gid(NOBODY).env_remove("TERMAXA_SOCKET");
        shell.env("HOME", top.join("agent"));
        self.scratch.run(shell.env("PATH", format!("{}/bin:/usr/bin:/bin", top.display())), b"")
    }

    /// Shares the project as `init --supervised` says to.
    fn share(&self) {
        let script = format!(
            "chgrp -R {NOBODY} . && chmod -R g+rwX . && chmod +t . && chmod -R g-w .termaxa
             cd ../.. && chmod 755 . home && mkdir -p bin agent/.termaxa/run
             ln '{BINARY}' bin/ || cp '{BINARY}' bin/
             ln -s \"$TERMAXA_SOCKET\" agent/.termaxa/run/supervise.sock && chown -hR {NOBODY} agent"
        );
        self.scratch.sh(&script).ok();
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        _ = self.supervisor.kill().and_then(|()| self.supervisor.wait());
    }
}

fn is_root() -> bool {
    can_run(rustix::process::geteuid().is_root(), "root, to act as a second account")
}

#[test]
fn a_second_account_is_served_and_kept_out() {
    if !is_root() {
        return;
    }
    let mut supervised = Supervised::new(&["--agent", "65534"]);
    supervised.share();
    let scratch = &supervised.scratch;
    scratch.write("mine/private.sh", "rm -r ../operators-secret-name\n");
    scratch.sh("chmod 600 mine/private.sh").ok();

    // Its commands reach the supervisor, which tells it nothing that it could not read itself.
    assert_eq!(supervised.as_agent("termaxa run -- rm -rf drafts").status, 1);
    supervised.as_agent("termaxa run -- sh -c 'echo more >> src/main.py'").ok();
    let unreadable = supervised.as_agent("termaxa run -- sh mine/private.sh");
    assert!(!unreadable.text().contains("operators-secret-name"), "{unreadable:?}");
    assert!(scratch.judge("sh mine/private.sh").text.contains("operators-secret-name"));
    let log = scratch.termaxa(&["log", "--json"]).ok().stdout;
    let denial = log.lines().find(|line| line.contains("rm -rf drafts")).unwrap();
    assert!(denial.contains(r#""deny""#) && denial.contains(r#""agent_uid":65534"#), "{denial}");
    let doctor = supervised.as_agent("termaxa doctor").text();
    assert!(
        doctor.contains("judged a probe") && doctor.contains("cannot reach the record"),
        "{doctor}"
    );

    let found =
        |pattern| scratch.sh(&format!("ls -d ~/.termaxa/state/*/{pattern} | head -1")).ok().stdout;
    let record = found("record/*.jsonl").trim().to_owned();
    let backup = found("store/manifests/*.json").trim().to_owned();
    let pid = supervised.supervisor.id();
    for attempt in [
        format!("cat {record}"),
        format!("echo >> {record}"),
        format!("cat {backup}"),
        format!("rm {backup}"),
        "echo >> .termaxa/policy.yaml".to_owned(),
        "rm .termaxa/policy.yaml".to_owned(),
        "mv .termaxa aside".to_owned(),
        format!("rm {}", supervised.socket.display()),
        format!("kill {pid}"),
    ] {
        assert_ne!(supervised.as_agent(&attempt).status, 0, "the agent could: {attempt}");
        assert_eq!(scratch.sh(&attempt).status, 0, "the operator could not: {attempt}");
    }
    assert!(!supervised.supervisor.wait().unwrap().success());
    let orphaned = supervised.as_agent("termaxa run -- ls");
    assert!(orphaned.status == 1 && orphaned.stderr.contains("gave no answer"), "{orphaned:?}");
}

#[test]
fn an_account_that_was_not_named_is_refused() {
    if is_root() {
        let supervised = Supervised::new(&[]);
        supervised.share();
        let ran = supervised.as_agent("termaxa run -- ls");
        assert!(ran.status == 1 && ran.stderr.contains("does not serve user 65534"), "{ran:?}");
    }
}

#[test]
fn thirty_two_agents_lose_no_record() {
    let supervised = Supervised::new(&[]);
    let _stuck = UnixStream::connect(&supervised.socket).unwrap();
    let agent = |agent: u32| {
        let mut hook = supervised.scratch.command(BINARY);
        hook.arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut payload = supervised.scratch.payload("Bash", json!({}));
        payload["session_id"] = format!("agent-{agent}").into();
        move || {
            for call in 0..100 {
                payload["tool_input"] = json!({"command": format!("echo {agent} {call}")});
                payload["tool_use_id"] = format!("{agent}-{call}").into();
                let mut child = hook.spawn().unwrap();
                child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
                let output = child.wait_with_output().unwrap();
                assert!(output.status.success(), "{output:?}");
            }
        }
    };
    std::thread::scope(|scope| {
        for number in 0..32 {
            scope.spawn(agent(number));
        }
    });
    // `log` fails if the chain is broken.
    let mut calls = supervised.scratch.record_lines();
    calls.retain(|line| line.starts_with("hook allow echo"));
    let distinct: std::collections::HashSet<_> = calls.iter().collect();
    assert_eq!((calls.len(), distinct.len()), (3200, 3200));
    let doctor = supervised.scratch.termaxa(&["doctor"]).ok().stdout;
    assert!(doctor.contains("chain is intact") && doctor.contains("judged a probe"), "{doctor}");
}

#[test]
fn what_the_agents_side_supplied_is_restored() {
    let supervised = Supervised::new(&[]);
    let scratch = &supervised.scratch;
    let big = "0123456789".repeat(300_000);
    scratch.write("drafts/big", &big);
    scratch.write(".env", "KEY=1\n");

    scratch.sh("ln -s 1.md drafts/link").ok();
    let build = scratch.payload("Bash", json!({"command": "cargo test"}));
    scratch.hook(&build);
    scratch.sh("rm -r drafts .env").ok();
    let after = scratch.post(build);
    assert!(after.text.contains("existed nowhere else"), "{after:?}");
    assert!(scratch.termaxa(&["backups"]).ok().stdout.contains("agent-supplied"));
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("drafts/big"), Some(big));
    assert_eq!(scratch.read("drafts/link"), scratch.read("drafts/1.md"));
    assert_eq!(scratch.read(".env").unwrap(), "KEY=1\n");

    scratch.agent_runs("echo x > own.txt");
    assert_eq!(scratch.judge("rm own.txt").verdict, "silent");
    scratch.write("../outside.txt", "mine\n");
    assert!(scratch.judge("rm ../outside.txt").text.contains("only what is in the project"));
}

#[test]
fn gits_state_comes_back_from_what_the_agents_side_supplied() {
    let state = "git status --porcelain -b; git for-each-ref; git stash list; cat .git/config";
    for (way_back, has_stopped) in
        [("ripcord pull", false), ("undo --turn", true), ("undo --session s1", false)]
    {
        let supervised = Supervised::new(&[]);
        let scratch = &supervised.scratch;
        scratch.sh("echo edited > README.md && git add README.md && git branch old").ok();
        let before = scratch.sh(state).stdout;
        for command in [
            "git reset --hard",
            "git switch -c night",
            "git branch -D old",
            "git add -A && git commit -qm night",
        ] {
            scratch.agent_runs(command);
        }
        if has_stopped {
            scratch.hook(
                &json!({"session_id": "s1", "cwd": scratch.project, "hook_event_name": "Stop"}),
            );
        }
        scratch.sh(&format!("termaxa {way_back} --yes")).ok();
        assert_eq!(scratch.sh(state).stdout, before, "{way_back}");
    }
}

#[test]
fn a_restore_does_not_follow_a_repository_out_of_the_project() {
    let supervised = Supervised::new(&[]);
    let scratch = &supervised.scratch;
    scratch.agent_runs("git commit -q --allow-empty -m night");
    scratch.sh("mv .git/refs/heads ~/heads && ln -s ~/heads .git/refs/heads").ok();
    let before = scratch.read("../heads/main");
    let undone = scratch.termaxa(&["undo", "--yes"]);
    assert!(undone.status == 1 && undone.text().contains("leads out"), "{undone:?}");
    assert_eq!(scratch.read("../heads/main"), before);
}

#[test]
fn a_dump_is_streamed_and_never_loaded() {
    if !can_run(which::which("sqlite3").is_ok(), "sqlite3") {
        return;
    }
    let supervised = Supervised::new(&[]);
    let scratch = &supervised.scratch;
    scratch.sh("sqlite3 shop.db 'create table t(n); insert into t values (41)'").ok();
    scratch.agent_runs("sqlite3 shop.db 'delete from t where n > 1'");
    let undone = scratch.termaxa(&["undo", "--yes"]).text();
    let copy = scratch.sh("sqlite3 ~/.termaxa/state/*/store/dumps/* 'select n from t'");
    assert_eq!(copy.stdout, "41\n", "{undone}");
}

#[test]
fn the_policy_is_pinned_and_a_changed_one_stops_a_restart() {
    let supervised = Supervised::new(&[]);
    supervised.scratch.write(".termaxa/policy.yaml", "default: allow\n");
    assert_eq!(supervised.scratch.judge("rm -rf drafts").verdict, "deny");
    let emptied = Scratch::with_policy("default: deny\n");
    emptied.sh("rm -r .termaxa").ok();
    for scratch in [&supervised.scratch, &emptied] {
        let ran = scratch.termaxa(&["supervise"]);
        assert!(ran.status == 2 && ran.stderr.contains("since you accepted it"), "{ran:?}");
    }
}

#[test]
fn silence_or_another_version_means_deny() {
    let mut scratch = Scratch::new();
    let socket = scratch.home.with_file_name("s.sock");
    scratch.env.push(("TERMAXA_SOCKET".into(), socket.display().to_string()));
    let refusal = |scratch: &Scratch| {
        let hooked = scratch.judge("ls");
        assert_eq!(hooked.verdict, "deny");
        hooked.text
    };
    assert!(refusal(&scratch).contains("gave no answer"));
    assert_eq!(scratch.termaxa(&["doctor"]).status, 1);

    let listener = UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0; 8]).and_then(|()| stream.write_all(b"TMXS\x63\0\0\0"))
    });
    assert!(refusal(&scratch).contains("protocol 99"));
}

#[test]
fn an_oversized_or_garbled_call_harms_no_other() {
    let supervised = Supervised::new(&[]);
    // The supervisor greets first. Echoing that gets past the check of the version, whichever it is.
    let mut greeting = [0; 8];
    UnixStream::connect(&supervised.socket).unwrap().read_exact(&mut greeting).unwrap();
    let oversized = [&greeting[..], b"\xff\xff\xff\xff"].concat();
    let garbled = [&greeting[..], b"\x01\0\0\0\x09"].concat();
    for bytes in [&oversized[..], &garbled[..], b"GET / HTTP"] {
        let mut stream = UnixStream::connect(&supervised.socket).unwrap();
        stream.write_all(bytes).unwrap();
        let mut heard = Vec::new();
        _ = stream.read_to_end(&mut heard);
        assert!(heard.len() <= 8, "it got more than the greeting");
    }
    assert_ne!(supervised.scratch.judge("ls").verdict, "deny");
}

#[test]
fn the_setup_is_printed_and_not_run() {
    let scratch = Scratch::new();
    let steps = scratch.termaxa(&["init", "--supervised"]).ok().stdout;
    assert!(steps.contains("termaxa supervise --agent"));
    scratch.run(scratch.command("sh").arg("-n"), steps.as_bytes()).ok();
    let exists = |folder: &Path| fs::exists(folder.join(".termaxa")).unwrap();
    assert!(!exists(&scratch.home) && !exists(&scratch.project));
}
