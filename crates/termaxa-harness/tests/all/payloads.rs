//! Payloads in, replies out.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use termaxa_harness::{Agent, Answer, Event, PAYLOAD_BYTES, PayloadError, Reply, Request};
use termaxa_parse::Call;

use crate::{fixture_path, utf16};

fn parse(payload: impl AsRef<[u8]>) -> Result<Request, PayloadError> {
    Request::parse(payload.as_ref(), Path::new("/here"))
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The captured payloads of an agent, which are in a folder for each of its versions.
fn fixture_files(agent: Agent) -> Vec<PathBuf> {
    let versions = children(&fixture_path("dialects").join(agent.id()));
    versions.iter().flat_map(|version| children(version)).collect()
}

fn all_fixture_files() -> Vec<PathBuf> {
    Agent::ALL.iter().copied().flat_map(fixture_files).collect()
}

/// Every fixture of an agent, by name.
fn fixtures(agent: Agent) -> Vec<(String, Request)> {
    let mut fixtures = Vec::new();
    for file in fixture_files(agent) {
        let name = file.file_stem().unwrap().to_string_lossy().into_owned();
        fixtures.push((name, parse(fs::read(&file).unwrap()).unwrap()));
    }
    fixtures
}

fn fixture(agent: Agent, name: &str) -> Request {
    let (_, request) = fixtures(agent).into_iter().find(|(found, _)| found == name).unwrap();
    request
}

/// `payload` with more fields in front of its own.
fn with_fields(fields: &str, payload: &str) -> String {
    payload.replacen('{', &format!("{{{fields},"), 1)
}

fn bash(command: &str) -> String {
    json!({"tool_name": "Bash", "tool_input": {"command": command}}).to_string()
}

#[test]
#[cfg(unix)]
fn every_fixture_is_read_as_its_own_agents() {
    let mut table = String::new();
    for &agent in Agent::ALL {
        for (name, request) in fixtures(agent) {
            assert_eq!(request.agent, agent, "{name}");
            assert!(request.caller.session.is_some(), "{agent} {name}");
            let sent = serde_json::to_string(&request).unwrap();
            assert_eq!(serde_json::from_str::<Request>(&sent).unwrap(), request);

            let event = match &request.event {
                Event::Before(call) => {
                    format!("before `{call}`, asking {:?}", request.caller.asking)
                }
                Event::After(call, receipt) => format!("after `{call}`, {receipt:?}"),
                other => format!("{other:?}"),
            };
            let event = event.replace('\n', "⏎");
            writeln!(table, "{} {name}: {event} in {}", agent.id(), request.cwd.display()).unwrap();
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn each_agent_gets_its_own_shapes() {
    let note =
        Answer::Note { context: Some("for the model".into()), message: Some("for you".into()) };
    let mut table = String::new();
    for &agent in Agent::ALL {
        let silence = fixture(agent, "shell.pre").reply(&Answer::Silence);
        assert_eq!(silence.stdout, if agent == Agent::Cursor { "{}\n" } else { "" });
        assert_eq!(fixture(agent, "shell.post").reply(&Answer::Deny("why".into())), silence);
        writeln!(table, "{agent}").unwrap();
        for (label, name, answer) in [
            ("allow", "shell.pre", Answer::Allow("why".into())),
            ("ask", "shell.pre", Answer::Ask("why".into())),
            ("deny", "shell.pre", Answer::Deny("why".into())),
            ("start", "session-start", note.clone()),
            ("turn", "prompt", note.clone()),
            ("after", "shell.post", note.clone()),
        ] {
            let Reply { stdout, stderr, status, .. } = fixture(agent, name).reply(&answer);
            let line = format!("  {label:5} exit {status} {} {}", stdout.trim(), stderr.trim());
            writeln!(table, "{}", line.trim_end()).unwrap();
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn only_the_users_prompts_have_text_and_only_the_main_agent_stops() {
    let prompt = |text: Option<&str>| Event::Prompt { text: text.map(str::to_owned) };
    let long = "é".repeat(3_000);
    for (event, mut payload, expected) in [
        ("UserPromptSubmit", json!({"prompt": long}), prompt(Some(&"é".repeat(2_000)))),
        ("UserPromptSubmit", json!({"prompt": "<task-notification>done"}), prompt(None)),
        ("UserPromptSubmit", json!({"prompt": "Look", "agent_id": "a"}), prompt(None)),
        ("Interrupt", json!({}), Event::Stop),
        ("Stop", json!({"agent_id": "a"}), Event::Nothing),
        ("SubagentStop", json!({}), Event::Nothing),
    ] {
        payload["hook_event_name"] = event.into();
        payload["turn_id"] = "t1".into();
        let request = parse(payload.to_string()).unwrap();
        assert_eq!(request.event, expected);
        assert_eq!(request.caller.turn.as_deref(), Some("t1"));
    }
    assert!(fixture(Agent::ClaudeCode, "shell-subagent.pre").caller.is_subagent);
}

#[test]
fn a_failure_refuses_a_call_and_never_a_prompt_or_a_stop() {
    for file in all_fixture_files() {
        let payload = fs::read(&file).unwrap();
        let request = parse(&payload).unwrap();
        let cut_short = &payload[..payload.len() - 4];
        // A bridge obeys no decision on these events, whatever the hook says.
        let is_bridged = matches!(request.agent, Agent::Pi | Agent::OpenCode);
        for payload in [&payload, cut_short] {
            let reply = Reply::for_failure(payload, "why");
            match request.event {
                Event::Prompt { .. } | Event::Stop if !is_bridged => {
                    assert_eq!(reply, request.reply(&Answer::Silence), "{file:?}");
                }
                Event::Before(_) => assert!(reply.stdout.contains("deny"), "{file:?}"),
                _ => {}
            }
        }
    }
    assert_eq!(Reply::for_failure(br#"{"prompt":"cut sh"#, "why"), Reply::default());
    assert_eq!(Reply::for_failure(b"", "why").status, 2);
}

#[test]
fn codex_says_when_nothing_runs_and_when_it_runs_elsewhere() {
    let codex = |flag: &str| {
        parse(with_fields(&format!(r#""turn_id":"t","{flag}":true"#), &bash("rm x"))).unwrap().event
    };
    assert_eq!(codex("review_only"), Event::Nothing);
    let Event::Before(call) = codex("tool_target_is_remote") else { panic!("it is not judged") };
    assert_eq!(call.to_string(), "Bash on a remote environment: rm x");
}

#[test]
fn an_ask_on_cursors_tool_event_is_a_refusal() {
    let reply = fixture(Agent::Cursor, "tool-shell-asked.pre").reply(&Answer::Ask("why".into()));
    assert!(reply.stdout.starts_with(r#"{"permission":"deny""#));
}

#[test]
fn a_probe_is_refused_whatever_the_answer() {
    let probe = parse(with_fields(r#""session_id":"termaxa-doctor-probe""#, &bash("ls"))).unwrap();
    assert!(probe.is_probe());
    for answer in [Answer::Silence, Answer::Allow("fine".into()), Answer::Ask("well?".into())] {
        assert_eq!(probe.reply(&answer).status, 2);
    }
}

#[test]
fn one_copilot_call_reads_the_same_through_either_configuration() {
    let own = fixture(Agent::Copilot, "patch.pre");
    let through_claude = fixture(Agent::Copilot, "claude-settings-patch.pre");
    assert_eq!(own, through_claude);
}

#[test]
fn damaged_payloads_are_still_judged() {
    let clean = bash("rm MARK");
    let beside = |fields: &str| with_fields(fields, &clean).into_bytes();
    let (head, tail) = clean.split_once("MARK").unwrap();
    let cases: [(Vec<u8>, &str); 13] = [
        (format!("\u{feff}{clean}\r\n").into(), "rm MARK"),
        (utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes), "rm MARK"),
        (utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes), "rm MARK"),
        (utf16(&clean, u16::to_le_bytes), "rm MARK"),
        (format!("{clean}\0junk").into(), "rm MARK"),
        ([head.as_bytes(), b"\xff", tail.as_bytes()].concat(), "rm \u{fffd}"),
        (clean.replace("MARK", r"\ud83d\n\udc00x").into(), "rm \u{fffd}\n\u{fffd}x"),
        (clean.replace("MARK", "a\n\tb").into(), "rm a\n\tb"),
        (beside(r#""\ud83d":1e999"#), "rm MARK"),
        (beside(r#""cwd":7,"session_id":null,"tool_input":{"command":"ls"}"#), "rm MARK"),
        (beside(r#""hook_event_name":"Renamed""#), "rm MARK"),
        (beside(&format!("\"deep\":{}{}", "[".repeat(50_000), "]".repeat(50_000))), "rm MARK"),
        (beside(&format!("\"big\":\"{}\"", "x".repeat(10 << 20))), "rm MARK"),
    ];
    for (number, (payload, command)) in cases.into_iter().enumerate() {
        let request = parse(payload).unwrap();
        assert_eq!(request.event, before_bash(command), "case {number}");
        assert_eq!(request.cwd, Path::new("/here"));
    }
}

#[test]
fn what_cannot_be_read_is_not_mistaken_for_nothing() {
    for payload in [
        "",
        "[]",
        "{}",
        r#"{"tool_name":"Bash","tool_input":{"command":"rm"#,
        r#"{"tool_name":"Bash","tool_input":{"script":"rm x"}}"#,
        r#"{"hook_event_name":"BeforeShell","command":"rm x"}"#,
    ] {
        assert!(matches!(parse(payload), Err(PayloadError::Unrecognised { .. })), "{payload}");
    }
    assert!(matches!(parse(vec![b' '; PAYLOAD_BYTES + 1]), Err(PayloadError::TooLarge)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_payload_is_read_or_called_unrecognised(
        file in prop::sample::select(all_fixture_files()),
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = fs::read(file).unwrap();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        let read = parse(bytes);
        prop_assert!(matches!(read, Ok(_) | Err(PayloadError::Unrecognised { .. })), "{read:?}");
    }

    #[test]
    fn any_command_arrives_unchanged(command: String) {
        prop_assert_eq!(parse(bash(&command)).unwrap().event, before_bash(&command));
    }
}

/// On Windows, Claude Code's `Bash` is known to be Git Bash.
fn before_bash(command: &str) -> Event {
    let shell = if cfg!(windows) { Some(termaxa_parse::Shell::Bash) } else { None };
    Event::Before(Call::Shell { command: command.into(), shell })
}
