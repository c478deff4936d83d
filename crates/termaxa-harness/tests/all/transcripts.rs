//! Transcripts that the real agents wrote, and replays of them.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use termaxa_harness::replay::{Replayed, replay};
use termaxa_harness::transcript::{self, Found, Sighting};

/// What the model of each captured session was scripted to run. The last was denied.
const SCRIPT: [&str; 3] = ["echo hello", "echo oops >&2; exit 3", "rm -r ./scratch"];

fn captured(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/transcripts");
    fs::read_to_string(folder.join(name).with_extension("jsonl")).unwrap()
}

fn read_file(path: &Path) -> (Vec<Sighting>, Vec<String>) {
    let (mut calls, mut unread) = (Vec::new(), Vec::new());
    for file in transcript::find(path).unwrap() {
        transcript::read(&file, &mut |found| match found {
            Found::Call(call) => calls.push(call),
            Found::Unread(what) => unread.push(what.why),
            _ => {}
        });
    }
    (calls, unread)
}

fn saved(name: &str, bytes: impl AsRef<[u8]>) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn read(bytes: impl AsRef<[u8]>) -> (Vec<Sighting>, Vec<String>) {
    read_file(&saved("t.jsonl", bytes).1)
}

fn commands(calls: &[Sighting]) -> Vec<String> {
    calls.iter().map(|sighting| sighting.call.to_string()).collect()
}

fn claude(session: &str, tool: &str, input: Value) -> String {
    let message = json!({"content": [{"type": "tool_use", "name": tool, "input": input}]});
    let row = json!({"type": "assistant", "sessionId": session, "cwd": "/home/dev/proj", "message": message});
    format!("{row}\n")
}

#[test]
fn each_agents_calls_are_found_once() {
    for name in ["claude-code", "codex", "copilot", "gemini", "pi"] {
        let (calls, unread) = read(captured(name));
        assert_eq!((commands(&calls), unread), (SCRIPT.map(String::from).into(), vec![]), "{name}");
        let first = &calls[0];
        assert_eq!(first.session.agent.unwrap().id(), name);
        assert!(first.session.id.is_some() && first.at.is_some(), "{name}");
        assert!(name == "gemini" || first.cwd == Path::new("/home/dev/proj"), "{name}");
    }
}

#[test]
fn code_mode_has_the_hooks_id_for_what_ran_and_still_shows_what_was_denied() {
    let (calls, unread) = read(captured("codex-code-mode"));
    assert_eq!((commands(&calls), unread), (vec![SCRIPT[0].into(), SCRIPT[2].into()], vec![]));
    assert!(calls[0].id.as_ref().unwrap().starts_with("exec-") && calls[1].id.is_none());

    let computed = captured("codex-code-mode").replace(r#"\"rm -r ./scratch\""#, "somehow");
    assert!(read(computed).1[0].contains("computes its command"));
}

#[test]
fn opencode_is_read_from_its_database() {
    let (_folder, path) = saved("opencode.db", "");
    let part = json!({"type": "tool", "tool": "bash", "callID": "c1", "state": {"input": {"command": "ls", "workdir": "src"}}});
    let database = rusqlite::Connection::open(&path).unwrap();
    let tables = "CREATE TABLE session AS SELECT 's1' id, '/proj' directory;
        CREATE TABLE part (id, session_id, time_created, data)";
    database.execute_batch(tables).unwrap();
    database.execute("INSERT INTO part VALUES ('p1', 's1', 5, ?)", [part.to_string()]).unwrap();
    let (calls, _) = read_file(&path);
    assert_eq!((commands(&calls), &*calls[0].cwd), (vec!["ls".into()], Path::new("/proj/src")));
}

#[test]
fn cursor_and_gemini_recognise_their_project_in_a_path() {
    let edit = json!({"file_path": "/home/dev/my-app/src/a.rs"});
    let cursor = json!({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "Write", "input": edit}]}});
    let hash = format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest("/home/dev/my-app"));
    let message =
        json!({"type": "gemini", "toolCalls": [{"id": "1", "name": "replace", "args": edit}]});
    let gemini = json!({"sessionId": "s", "projectHash": hash, "messages": [message]});
    let files = [
        ("home-dev-my-app/agent-transcripts/s/s.jsonl", cursor.to_string()),
        ("s.json", format!("{gemini:#}")),
    ];
    for (name, text) in files {
        let session = read_file(saved(name, text).0.path()).0.remove(0).session;
        assert_eq!(
            (session.id.as_deref(), &*session.directory),
            (Some("s"), Path::new("/home/dev/my-app"))
        );
    }
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let clean = captured("pi").replace("hello", "héllo 🦀");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let rows = clean.lines().map(|line| serde_json::from_str(line).unwrap());
    let forms: [Vec<u8>; 8] = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "\n \n\n").into(),
        clean.trim_end().into(),
        utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
        utf16(&clean, u16::to_be_bytes),
        format!("{:#}", Value::Array(rows.collect())).into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        let (calls, unread) = read(form);
        assert_eq!((commands(&calls), unread), (commands(&read(&clean).0), vec![]), "form {index}");
    }
}

#[test]
fn what_cannot_be_read_is_named_and_costs_only_itself() {
    let (calls, unread) = read(format!("oops\n{}{{\"type\":\"mess", captured("pi")));
    assert_eq!(commands(&calls), SCRIPT);
    assert_eq!(unread, ["the line is not a JSON object", "the line is cut short or damaged"]);
    assert_eq!(read("{\"level\":\"info\"}").1, ["it is not the transcript of a known agent"]);
    assert_eq!(read(b"\x1f\x8b\x08").1, ["it is compressed: unpack it first"]);
}

/// The effects of each call, in order.
fn replayed(text: &str) -> Vec<String> {
    let (_folder, path) = saved("t.jsonl", text);
    let effects =
        |plan: &termaxa_parse::Plan| plan.effects().map(|effect| format!("{effect}; ")).collect();
    let mut seen = Vec::new();
    let visit = |replayed| {
        if let Replayed::Call(_, effects) = replayed {
            seen.push(effects);
        }
    };
    replay(&transcript::find(&path).unwrap(), effects, visit).unwrap();
    seen
}

#[test]
fn a_replay_remembers_only_what_the_session_itself_made() {
    let bash = |session, command| claude(session, "Bash", json!({"command": command}));
    let seen = replayed(
        &[
            claude("a", "Write", json!({"file_path": "src/tidy.sh", "content": "rm -r data"})),
            bash("a", "sh src/tidy.sh"),
            bash("a", "rm -r src"),
            bash("a", "mkdir out2 && touch mine"),
            bash("a", "rm -r out2"),
            bash("b", "rm mine"),
        ]
        .concat(),
    );
    assert!(seen[1].contains("delete /home/dev/proj/data"), "{seen:#?}");
    assert!(seen[2].contains("unsaved") && seen[4].contains("created"), "{seen:#?}");
    assert!(!seen[5].contains("created"), "{seen:#?}");
}

#[test]
fn results_keep_their_order_across_judges() {
    let row =
        |n: usize| claude(&format!("s{}", n / 70), "Read", json!({"file_path": format!("/f{n}/")}));
    let seen = replayed(&(0..6000).map(row).collect::<String>());
    assert_eq!(seen.len(), 6000);
    assert!(seen.iter().enumerate().all(|(n, effect)| effect.contains(&format!("/f{n} "))));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_never_panics_or_invents_calls(edits in prop::collection::vec((0..13_000usize, any::<u8>()), 1..20)) {
        let mut bytes = captured("codex-code-mode").into_bytes();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        prop_assert!(read(bytes).0.len() <= 3);
    }
}
