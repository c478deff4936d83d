//! `termaxa replay`

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::scratch::Scratch;

const TRANSCRIPT: &str = "../.claude/projects/proj/s1.jsonl";
const STARTER: &str = include_str!("../../../termaxa-policy/presets/standard.yaml");

/// Claude Code's row for the call of a hook payload.
fn row(payload: &Value) -> String {
    let block = json!({"type": "tool_use", "id": payload["tool_use_id"], "name": "Bash", "input": payload["tool_input"]});
    let row = json!({"type": "assistant", "sessionId": "s1", "cwd": payload["cwd"], "message": {"content": [block]}});
    format!("{row}\n")
}

fn with_history(commands: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let rows =
        commands.iter().map(|command| row(&scratch.payload("Bash", json!({"command": command}))));
    scratch.write(TRANSCRIPT, &rows.collect::<String>());
    scratch
}

#[test]
fn it_finds_transcripts_by_itself_and_groups_the_asks() {
    let scratch = with_history(&[
        "ls",
        "TOKEN=hunter2 frobnicate build",
        "frobnicate build",
        "git push",
        "rm -rf src",
    ]);
    scratch.write("../.codex/sessions/cut.jsonl", "{\"type\":");
    assert_snapshot!(scratch.steady(&scratch.termaxa(&["replay"]).ok().stdout));
    let json = scratch.termaxa(&["replay", "--json"]).ok().json();
    assert_eq!([&json["calls"], &json["allow"], &json["ask"], &json["deny"]], [5, 1, 3, 1]);
    assert!(scratch.read("src/main.py").is_some() && !scratch.home.join(".termaxa").exists());
}

#[test]
fn suggested_rules_remove_what_they_promise_and_nothing_destructive() {
    let harmless = [
        "frobnicate build",
        "frobnicate build -j2 && gh pr create --fill",
        "echo x >> /srv/notes/team/daily/log.md",
    ];
    let harmful = [
        "zapper sync",
        "zapper sync --delete",
        "rm notes.txt",
        "gh api graphql -f query='mutation { x }'",
        "frobnicate build && git push origin :old",
    ];
    let scratch = with_history(&[&harmless[..], &harmful].concat());
    let before = scratch.termaxa(&["replay", "--suggest", "--json"]).ok().json();
    let suggestions = before["suggestions"].as_array().unwrap();
    assert_eq!(
        suggestions.iter().map(|rule| rule["removes"].as_u64().unwrap()).sum::<u64>(),
        3,
        "{before}"
    );

    let rules: String = suggestions
        .iter()
        .map(|rule| format!("  - {}\n", rule["rule"].as_str().unwrap()))
        .collect();
    scratch.write("new.yaml", &STARTER.replacen("\nrules:\n", &format!("\nrules:\n{rules}"), 1));
    scratch.write("old.yaml", STARTER);
    let after = scratch
        .termaxa(&["replay", "--policy", "new.yaml", "--baseline", "old.yaml", "--json"])
        .ok()
        .json();
    let moved: Vec<_> =
        after["moves"].as_array().unwrap().iter().map(|moved| &moved["command"]).collect();
    assert_eq!(moved, harmless);
    assert_eq!(after["moved"], json!({"ask -> allow": 3}));
}

#[test]
fn thresholds_fail_a_ci_job() {
    let scratch = with_history(&["ls", "pwd", "ls -l", "git push '<a>' '\u{1}'"]);
    let status = |flags: &[&str]| {
        scratch.termaxa(&[&["replay", "--junit", "out.xml"], flags].concat()).status
    };
    assert_eq!([status(&["--max-ask-rate", "25%"]), status(&["--max-ask-rate", "0.2"])], [0, 1]);
    assert_eq!([status(&["--fail-on", "deny"]), status(&["--fail-on", "ask"])], [0, 1]);
    let xml = scratch.read("out.xml").unwrap();
    assert!(xml.contains(r#"failures="2""#) && xml.contains(r"'&#60;a&#62;' '\u{1}'"), "{xml}");
    assert_eq!(status(&["--fail-on", "deny", "src"]), 1, "nothing to judge is no pass");
    assert_eq!(status(&["missing"]), 2);
}

#[test]
fn against_the_record_tells_the_two_bypasses_apart() {
    let scratch = Scratch::new();
    let calls = ["ls", "rm -rf src", "rm x", "bad"]
        .map(|command| scratch.payload("Bash", json!({"command": command})));
    let against = || scratch.termaxa(&["replay", "--against-record", "--json"]);
    scratch.hook(&calls[0]);
    scratch.write(TRANSCRIPT, &row(&calls[0]));
    assert_eq!(against().ok().json()["judged"], 1);

    let result = |call: &Value, text| {
        let block =
            json!({"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": text});
        format!("{}\n", json!({"type": "user", "message": {"content": [block]}}))
    };
    let results =
        [result(&calls[1], "[termaxa] refused"), result(&calls[3], "<tool_use_error>invalid")];
    scratch.write(TRANSCRIPT, &calls.iter().map(row).chain(results).collect::<String>());
    let ran = against();
    let status = ran.status;
    let json = ran.json();
    assert_eq!(status, 1);
    assert_eq!(
        [&json["judged"], &json["fired_but_unrecorded"], &json["never_fired"], &json["dropped"]],
        [1; 4]
    );
}

#[test]
fn it_passes_what_the_live_gate_would_and_counts_a_forked_call_once() {
    let scratch = with_history(&[
        "git worktree add -b fix ../proj-fix",
        "echo x >> ../proj-fix/a.py",
        "git switch -c cart",
        "git push",
        "gh api repos/acme/proj/issues/3/comments -f body=Done",
        "gh api repos/acme/other/issues/3/comments -f body=Done",
        "git push origin main",
    ]);
    scratch
        .sh(&format!("sed 's/\"s1\"/\"s2\"/' {TRANSCRIPT} > ../.claude/projects/proj/s2.jsonl"))
        .ok();
    let json = scratch.termaxa(&["replay", "--json"]).ok().json();
    assert_eq!([&json["calls"], &json["ask"]], [7, 2]);
}

#[test]
fn a_rule_from_the_projects_top_holds_in_a_worktree_that_the_session_added() {
    let scratch = with_history(&[
        "git worktree add -b fix ../proj-fix",
        "echo x >> ../proj-fix/db/schema.sql",
        "echo x >> ../proj-fix/src/db/schema.sql",
    ]);
    scratch.use_policy("extends: standard\nrules: [{match_path: './db/*', action: deny}]");
    let json = scratch.termaxa(&["replay", "--json"]).json();
    assert_eq!([&json["allow"], &json["deny"]], [2, 1]);
}

#[test]
fn it_reads_an_opencode_export() {
    let scratch = Scratch::new();
    let part =
        json!({"type": "tool", "tool": "bash", "state": {"input": {"command": "rm -rf src"}}});
    let export = json!({"info": {"directory": "/home/dev/shop"}, "messages": [{"parts": [part]}]});
    scratch.write("export.json", &format!("{export:#}"));
    assert_eq!(scratch.termaxa(&["replay", "--json", "export.json"]).ok().json()["deny"], 1);
}

#[test]
fn an_export_names_every_unreadable_file_when_asked_to() {
    let scratch = with_history(&["ls"]);
    for number in 0..26 {
        scratch.write(&format!("../.codex/sessions/cut-{number}.jsonl"), "{\"type\":");
    }
    let export = |flags: &[&str]| {
        scratch.termaxa(&[&["replay", "--export", "calls.jsonl"], flags].concat()).ok().stdout
    };
    assert!(export(&[]).contains("and 1 more: see --all"));
    assert_eq!(export(&["--all"]).matches("cut-").count(), 26);
}
