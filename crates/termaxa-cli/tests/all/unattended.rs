//! Observe mode, capabilities, tripwires and the desktop dialog.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::scratch::{Scratch, can_run};

fn records(scratch: &Scratch) -> Vec<Value> {
    scratch
        .termaxa(&["log", "--json"])
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn observe_mode_is_silent_insured_and_keeps_the_floor() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--observe"]).ok();
    let (before, after) = scratch.agent_runs("rm -rf drafts");
    assert_eq!([before.text, scratch.judge("ls").text, scratch.judge("frob").text], ["", "", ""]);
    assert!(after.text.starts_with(r#"{"systemMessage""#) && !after.text.contains("Context"));
    assert_eq!(scratch.hook(&scratch.payload("Write", json!({ "file_path": ".env" }))).text, "");
    assert_eq!(scratch.judge("terraform destroy").verdict, "deny");
    scratch.judge("git push --force");

    let coverage: Vec<_> = records(&scratch)
        .iter()
        .filter_map(|line| line["coverage"].as_str().map(String::from))
        .collect();
    assert_eq!(coverage[..4], ["insured", "unknown", "insured", "floor"]);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert!(scratch.read("drafts/1.md").is_some());
}

#[test]
fn capability_mode_refuses_in_json_and_says_what_is_granted() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--preset", "unattended"]).ok();
    assert_eq!(scratch.judge("rm -rf drafts").verdict, "silent");

    let reply: Value =
        serde_json::from_str(scratch.judge("git push").text.lines().next().unwrap()).unwrap();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    let denial: Value = serde_json::from_str(reason.trim_start_matches("[termaxa] ")).unwrap();
    assert_eq!((&denial["denied"], &denial["action"]), (&json!(true), &json!("push")));
    assert!(denial["suggestion"].as_str().unwrap().contains("permissions.grant"));

    let start =
        json!({ "session_id": "s1", "cwd": scratch.project, "hook_event_name": "SessionStart" });
    assert!(scratch.hook(&start).text.contains("Your capabilities: read, network, write"));
}

#[test]
fn each_tripwire_is_journalled_and_never_mentioned() {
    for (tripwire, command, subject, is_repeated) in [
        ("outside-write", "touch ~/elsewhere", "/elsewhere", true),
        ("new-directory", "cat src/main.py", "/src", false),
        ("sensitive-command", "chmod +x src/main.py", "chmod", true),
        ("new-host", "curl -s https://api.example.com/x", "api.example.com", false),
        ("credential-read", "cat .env", ".env", true),
    ] {
        let scratch =
            Scratch::with_policy(&format!("default: allow\ntripwires: {{on: {tripwire}}}\n"));
        scratch.write("transcript.jsonl", "{}\n");
        for line in ["true", command, command] {
            let mut payload = scratch.payload("Bash", json!({ "command": line }));
            payload["transcript_path"] = json!(scratch.project.join("transcript.jsonl"));
            let answer = scratch.hook(&payload);
            assert!(
                !answer.text.contains("ripwire") && !answer.text.contains(tripwire),
                "{answer:?}"
            );
        }
        let records = records(&scratch);
        let [.., quiet, first, second] = &records[..] else { panic!("{records:?}") };
        let entry = &first["tripwires"][0];
        assert_eq!(
            (&entry["category"], &entry["transcript_offset"]),
            (&json!(tripwire), &json!(3))
        );
        assert!(entry["subjects"][0].as_str().unwrap().contains(subject), "{entry}");
        assert_eq!([quiet, second].map(|line| line["tripwires"].is_array()), [false, is_repeated]);
        assert_eq!([quiet, second].map(|line| line["detail"].is_array()), [false, true]);
    }
}

#[test]
fn an_install_under_strict_waits_for_a_real_dialog() {
    let mut scratch = Scratch::new();
    scratch.termaxa(&["init", "--preset", "strict"]).ok();
    let command = "brew install jq '<b>$(touch marker)'";
    assert_eq!(scratch.judge(command).verdict, "deny", "there is no desktop");
    if !can_run(
        scratch.sh("command -v Xvfb && command -v zenity && command -v xdotool").status == 0,
        "Xvfb, zenity and xdotool",
    ) {
        return;
    }
    let mut server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-nolisten", "tcp"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let display = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    scratch
        .env
        .extend([("DISPLAY".into(), format!(":{display}")), ("NO_AT_BRIDGE".into(), "1".into())]);

    let checked = scratch.termaxa(&["check", command]).status;
    let verdicts = ["Escape", "Tab Return"].map(|keys| {
        let press = format!("xdotool search --sync --onlyvisible --name '^Termaxa$' windowfocus --sync sleep 0.5 key {keys}");
        let mut user = scratch.command("timeout").args(["30", "sh", "-c", &press]).stderr(Stdio::null()).spawn().unwrap();
        let began = std::time::Instant::now();
        let verdict = scratch.judge(command).verdict;
        user.wait().unwrap();
        (verdict, (500..30_000).contains(&began.elapsed().as_millis()))
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!((checked, verdicts), (4, [("deny".to_owned(), true), ("silent".to_owned(), true)]));
    assert_eq!(scratch.read("marker"), None);
}

#[test]
fn git_clean_does_not_take_the_gate_with_it_unnoticed() {
    for (preset, verdict) in [("standard", "ask"), ("unattended", "deny")] {
        let scratch = Scratch::new();
        scratch.termaxa(&["init", "--claude-code", "--preset", preset]).ok();
        scratch.sh("git add .termaxa").ok();
        let answer = scratch.judge("git clean -fd");
        assert_eq!(answer.verdict, verdict);
        assert!(answer.text.contains("the gate's own policy or hooks"), "{}", answer.text);
        assert!(!scratch.judge("git clean -fd drafts").text.contains("own policy"));
    }
}
