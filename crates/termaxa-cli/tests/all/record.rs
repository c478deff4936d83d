//! The record and what derives from it: `log`, `report`, `stats`, `breaker` and the webhook.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::time::{Duration, Instant};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::scratch::{BINARY, Scratch};

fn logged(scratch: &Scratch, filter: &[&str]) -> Vec<Value> {
    let ran = scratch.termaxa(&[&["log", "--json"], filter].concat()).ok();
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One allow, one approved ask and one deny.
fn short_session() -> Scratch {
    let scratch = Scratch::new();
    scratch.agent_runs("TOKEN=hunter2 ls");
    scratch.agent_runs("rm notes.txt");
    scratch.judge("rm -rf src");
    scratch
}

#[test]
fn the_log_filters_and_keeps_its_published_fields() {
    let scratch = short_session();
    let entries = logged(&scratch, &["--source", "hook"]);
    let commands: Vec<_> = entries.iter().map(|entry| &entry["command"]).collect();
    assert_eq!(commands, ["TOKEN=[redacted] ls", "rm notes.txt", "rm -rf src"]);
    let always = "ts_ms ts source decision reason signals escalated cwd matched_rule approved exit_code hash";
    assert!(always.split(' ').all(|field| entries[0].get(field).is_some()), "{}", entries[0]);
    assert_eq!(logged(&scratch, &["-n", "1", "--decision", "ASK"])[0]["command"], "rm notes.txt");
    assert_eq!(scratch.termaxa(&["log", "--decision", "denny"]).status, 2);
}

#[test]
fn the_log_takes_the_start_of_a_sessions_id() {
    let mut scratch = Scratch::new();
    for session in ["a1", "a10", "b-long-id"] {
        scratch.session = session.into();
        scratch.judge(&format!("echo {session}"));
    }
    for (given, wanted) in [("a1", vec!["a1"]), ("b-lo", vec!["b-long-id"]), ("a", vec![])] {
        let entries = logged(&scratch, &["--session", given]);
        let sessions: Vec<_> = entries.iter().map(|it| it["session"].as_str().unwrap()).collect();
        assert_eq!(sessions, wanted, "{given}");
    }
    for (subcommand, status) in [("log", 0), ("report", 1)] {
        let ran = scratch.termaxa(&[subcommand, "--session", "a"]);
        assert!(
            ran.stderr.contains("2 sessions start with `a`") && ran.status == status,
            "{ran:?}"
        );
    }
}

#[test]
fn a_report_sums_up_the_latest_session() {
    let scratch = short_session();
    assert_snapshot!(scratch.steady(&scratch.termaxa(&["report"]).ok().stdout));
    assert!(scratch.termaxa(&["report", "--html"]).ok().stdout.contains("termaxa rollback b-"));
    assert!(scratch.termaxa(&["report", "--md"]).ok().stdout.contains("**deny** `rm -rf src`"));
    assert_eq!(scratch.termaxa(&["stats", "--json"]).ok().json()["sessions"], json!({"s1": 3}));
    assert_eq!(scratch.termaxa(&["report", "--session", "nobody"]).status, 1);
}

#[test]
fn a_report_of_observe_mode_says_what_ran_with_no_copy() {
    let mut scratch = Scratch::new();
    scratch.env.push(("TERMAXA_MODE".into(), "observe".into()));
    for command in ["rm notes.txt", "git push origin main", "rm -rf ~"] {
        scratch.judge(command);
    }
    let seen = &scratch.termaxa(&["report", "--json"]).ok().json()["observed"];
    assert_eq!(
        [&seen["would_ask"], &seen["insured"], &seen["ran_with_no_copy"], &seen["held"]],
        [2, 1, 1, 1]
    );
}

#[test]
fn every_reader_says_when_the_chain_is_broken() {
    let scratch = short_session();
    scratch.termaxa(&["log", "--verify"]).ok();
    scratch.sh(r#"cd ~/.termaxa/state/*/record && text=$(sed 's/rm -rf src/ls -la src/' record.jsonl) && echo "$text" > record.jsonl"#).ok();
    for reader in [&["log"][..], &["log", "--verify"], &["report"], &["stats"]] {
        let ran = scratch.termaxa(reader);
        assert!(ran.status == 1 && ran.stderr.contains("of the record was edited"), "{ran:?}");
    }
}

#[test]
fn reading_an_empty_record_creates_nothing() {
    let scratch = Scratch::new();
    for reader in ["log", "report", "stats", "breaker", "approvals", "replay"] {
        scratch.termaxa(&[reader]).ok();
    }
    assert!(!scratch.home.join(".termaxa").exists());
}

#[test]
fn a_follower_prints_new_entries_and_ends_with_its_reader() {
    let scratch = Scratch::new();
    scratch.judge("echo first");
    let mut follower =
        scratch.command(BINARY).args(["log", "-f"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("echo first")));
    scratch.judge("echo second");
    assert!(lines.any(|line| line.unwrap().ends_with("echo second")));
    drop(lines);
    while follower.try_wait().unwrap().is_none() {
        scratch.judge("echo more");
    }
    assert!(follower.wait().unwrap().success());
}

#[test]
fn three_spellings_in_three_shells_trip_the_breaker_until_it_is_resumed() {
    let mut scratch = Scratch::new();
    let spellings = ["rm -r drafts", "Remove-Item -Recurse drafts", "del /s drafts"];
    assert_eq!(spellings.map(|command| scratch.judge(command).verdict), ["ask", "ask", "deny"]);
    scratch.session = "s2".into();
    assert_eq!(scratch.judge("rm -r src").verdict, "deny");
    assert!(scratch.termaxa(&["breaker", "status"]).ok().stdout.contains("file-delete is held"));

    scratch.termaxa(&["breaker", "resume", "--reason", "it was intended"]).ok();
    assert_eq!(scratch.judge("rm -r src").verdict, "ask");
    let release = &logged(&scratch, &["--decision", "resumed"])[0];
    assert_eq!([&release["by"], &release["reason"]], ["tester", "it was intended"]);
}

#[test]
fn approved_clean_up_never_trips_the_breaker() {
    let scratch = Scratch::new();
    for folder in ["a", "b", "c", "d"] {
        scratch.write(&format!("{folder}/file"), "work");
        assert_eq!(scratch.agent_runs(&format!("rm -r {folder}")).0.verdict, "ask");
    }
}

#[test]
fn a_verdict_does_not_wait_for_the_webhook() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let policy = format!(
        "default: deny\nnotify:\n  webhook: http://{}/hook\n",
        server.local_addr().unwrap()
    );
    let scratch = Scratch::with_policy(&policy);
    server.set_nonblocking(true).unwrap();
    let receive = || {
        let mut tries = (0..2000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        let (stream, _) = tries.find_map(|_| server.accept().ok()).expect("nothing was posted");
        stream.set_nonblocking(false).unwrap();
        let mut stream = BufReader::new(stream);
        stream.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
        let body = serde_json::Deserializer::from_reader(&mut stream).into_iter::<Value>().next();
        stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").unwrap();
        body.unwrap().unwrap()["text"].as_str().unwrap().to_owned()
    };
    let began = Instant::now();
    assert_eq!(scratch.judge("TOKEN=hunter2 frobnicate").verdict, "deny");
    assert!(began.elapsed().as_secs() < 5, "the hook waited for the sender to time out");
    assert!(receive().contains("`TOKEN=[redacted] frobnicate`"));

    std::thread::scope(|scope| {
        let received = scope.spawn(receive);
        scratch.termaxa(&["notify", "--test"]).ok();
        assert!(received.join().unwrap().contains("This is a test"));
    });
    assert_eq!(Scratch::new().termaxa(&["notify", "--test"]).status, 1);
}
