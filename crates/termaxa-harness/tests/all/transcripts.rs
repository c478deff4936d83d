//! Transcripts that the real agents wrote, and replays of them.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use termaxa_harness::replay::{Replayed, replay};
use termaxa_harness::transcript::{self, Found, Sighting};

use crate::{fixture_path, utf16};

/// What the model of each captured session was scripted to run. The last was denied.
const SCRIPT: [&str; 3] = ["echo hello", "echo oops >&2; exit 3", "rm -r ./scratch"];

fn captured(name: &str) -> String {
    fs::read_to_string(fixture_path(&format!("transcripts/{name}.jsonl"))).unwrap()
}

/// What reading some transcripts found.
#[derive(Default)]
struct Reading {
    calls: Vec<Sighting>,
    /// Why each part that could not be read was not.
    unread: Vec<String>,
}

impl Reading {
    fn commands(&self) -> Vec<String> {
        self.calls.iter().map(|sighting| sighting.call.to_string()).collect()
    }
}

fn read_path(path: &Path) -> Reading {
    let mut reading = Reading::default();
    for file in transcript::find(path).unwrap() {
        transcript::read(&file, &mut |found| match found {
            Found::Call(call) => reading.calls.push(call),
            Found::Unread(unread) => reading.unread.push(unread.why),
            _ => {}
        });
    }
    reading
}

/// A file in a new folder, which lasts as long as the first of the two does.
fn saved(name: &str, bytes: impl AsRef<[u8]>) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn read(bytes: impl AsRef<[u8]>) -> Reading {
    let (_folder, path) = saved("t.jsonl", bytes);
    read_path(&path)
}

fn claude(session: &str, tool: &str, input: Value) -> String {
    let message = json!({"content": [{"type": "tool_use", "name": tool, "input": input}]});
    let row = json!({"type": "assistant", "sessionId": session, "cwd": "/home/dev/proj", "message": message});
    format!("{row}\n")
}

#[test]
fn each_agents_calls_are_found_once() {
    for name in ["claude-code", "codex", "copilot", "gemini", "pi"] {
        let reading = read(captured(name));
        assert_eq!(reading.commands(), SCRIPT, "{name}");
        assert!(reading.unread.is_empty(), "{name}: {:?}", reading.unread);
        let first = &reading.calls[0];
        assert_eq!(first.session.agent.unwrap().id(), name);
        assert!(first.session.id.is_some() && first.at.is_some(), "{name}");
        // Gemini's transcript has only a digest of its directory.
        if name != "gemini" {
            assert_eq!(first.cwd, Path::new("/home/dev/proj"), "{name}");
        }
    }
}

#[test]
fn code_mode_has_the_hooks_id_for_what_ran_and_still_shows_what_was_denied() {
    let reading = read(captured("codex-code-mode"));
    assert_eq!(reading.commands(), [SCRIPT[0], SCRIPT[2]]);
    assert!(reading.unread.is_empty(), "{:?}", reading.unread);
    assert!(reading.calls[0].id.as_ref().unwrap().starts_with("exec-"));
    assert_eq!(reading.calls[1].id, None);

    let computed = captured("codex-code-mode").replace(r#"\"rm -r ./scratch\""#, "somehow");
    assert!(read(computed).unread[0].contains("computes its command"));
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
    let reading = read_path(&path);
    assert_eq!(reading.commands(), ["ls"]);
    assert_eq!(reading.calls[0].cwd, Path::new("/proj/src"));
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
        let (folder, _) = saved(name, text);
        let session = &read_path(folder.path()).calls[0].session;
        assert_eq!(session.id.as_deref(), Some("s"));
        assert_eq!(session.directory, Path::new("/home/dev/my-app"));
    }
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let clean = captured("pi").replace("hello", "héllo 🦀");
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
        let reading = read(form);
        assert_eq!(reading.commands(), read(&clean).commands(), "form {index}");
        assert!(reading.unread.is_empty(), "form {index}: {:?}", reading.unread);
    }
}

#[test]
fn what_cannot_be_read_is_named_and_costs_only_itself() {
    let reading = read(format!("oops\n{}{{\"type\":\"mess", captured("pi")));
    assert_eq!(reading.commands(), SCRIPT);
    assert_eq!(
        reading.unread,
        ["the line is not a JSON object", "the line is cut short or damaged"]
    );
    assert_eq!(read("{\"level\":\"info\"}").unread, ["it is not the transcript of a known agent"]);
    assert_eq!(read(b"\x1f\x8b\x08").unread, ["it is compressed: unpack it first"]);
}

fn effects_of(plan: &termaxa_parse::Plan) -> String {
    plan.effects().map(|effect| format!("{effect}; ").replace('\\', "/")).collect()
}

/// The effects of each call, in order.
fn replayed(text: &str) -> Vec<String> {
    let (_folder, path) = saved("t.jsonl", text);
    let mut seen = Vec::new();
    replay(&transcript::find(&path).unwrap(), effects_of, |replayed| {
        if let Replayed::Call(_, effects) = replayed {
            seen.push(effects);
        }
    })
    .unwrap();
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
fn results_keep_their_order_across_workers() {
    let mut rows = String::new();
    for n in 0..6000 {
        rows += &claude(&format!("s{}", n / 70), "Read", json!({"file_path": format!("/f{n}/")}));
    }
    let seen = replayed(&rows);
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
        for (at, byte) in edits {
            bytes[at] = byte;
        }
        prop_assert!(read(bytes).calls.len() <= 3);
    }
}
