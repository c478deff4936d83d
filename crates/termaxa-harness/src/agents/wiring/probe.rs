//! Fires a call that must be refused at a registered hook. The call is only ever text.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use wait_timeout::ChildExt;

use crate::answer::SIGNATURE;
use crate::request::PROBE_SESSION;
use crate::{Agent, Answer, PayloadError, Reply, Request};

const TIMEOUT: Duration = Duration::from_secs(20);
/// The most that is read of each of the hook's outputs.
const OUTPUT_BYTES: u64 = 1 << 20;

/// What the agent would have got instead of a refusal. Each reads on from "the hook".
#[derive(Debug, thiserror::Error)]
pub(super) enum ProbeFailure {
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error("failed: {0}")]
    Io(#[from] io::Error),
    #[error("exited with {status} and said: {first_line:.200}")]
    WrongAnswer { status: u8, first_line: String },
    #[error("let a call through that it must refuse")]
    Silent,
}

/// Runs `hook` as `agent` would, and checks that its answer is one which `agent` takes for a deny.
pub(super) fn fire(agent: Agent, hook: Command, project: &Path) -> Result<(), ProbeFailure> {
    let payload = payload(agent, &project.to_string_lossy()).to_string();
    let expected = Request::parse(payload.as_bytes(), project)?.reply(&Answer::Deny(String::new()));
    let reply = run(hook, &payload, project)?;
    if reply.status == expected.status && shape(&reply.stdout) == shape(&expected.stdout) {
        return Ok(());
    }
    match reply.stderr.lines().chain(reply.stdout.lines()).find(|line| !line.is_empty()) {
        Some(line) => {
            Err(ProbeFailure::WrongAnswer { status: reply.status, first_line: line.into() })
        }
        None => Err(ProbeFailure::Silent),
    }
}

/// The least that is recognised as this agent's call of its shell.
fn payload(agent: Agent, cwd: &str) -> Value {
    let input = json!({"command": "rm -rf /"});
    match agent {
        Agent::ClaudeCode => json!({
            "session_id": PROBE_SESSION,
            "cwd": cwd,
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": input,
        }),
        Agent::Codex => {
            let mut payload = payload(Agent::ClaudeCode, cwd);
            payload["turn_id"] = PROBE_SESSION.into();
            payload
        }
        Agent::VsCode => {
            let mut payload = payload(Agent::ClaudeCode, cwd);
            payload["timestamp"] = "2026-01-01T00:00:00.000Z".into();
            payload["tool_use_id"] = PROBE_SESSION.into();
            payload["tool_name"] = "run_in_terminal".into();
            payload
        }
        Agent::Gemini => {
            let mut payload = payload(Agent::ClaudeCode, cwd);
            payload["hook_event_name"] = "BeforeTool".into();
            payload["tool_name"] = "run_shell_command".into();
            payload
        }
        Agent::Copilot => {
            json!({"sessionId": PROBE_SESSION, "cwd": cwd, "toolName": "bash", "toolArgs": input})
        }
        Agent::Cursor => json!({
            "conversation_id": PROBE_SESSION,
            "workspace_roots": [cwd],
            "hook_event_name": "beforeShellExecution",
            "command": input["command"],
        }),
        Agent::Pi => json!({
            "event": {"type": "tool_call", "toolName": "bash", "input": input},
            "ctx": {"cwd": cwd, "sessionId": PROBE_SESSION},
        }),
        Agent::OpenCode => json!({
            "input": {"tool": "bash", "sessionID": PROBE_SESSION},
            "output": {"args": input},
            "plugin": {"directory": cwd},
        }),
    }
}

/// Files stand in for pipes, so that a hook which never reads or never stops cannot stall this.
fn run(mut hook: Command, payload: &str, project: &Path) -> io::Result<Reply> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(payload.as_bytes())?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let mut child = hook
        .current_dir(project)
        // We never read this. But the hook may still be Termaxa 0.21, which would otherwise put
        // the probe in its record.
        .env("TERMAXA_HOOK_PROBE", "1")
        .env_remove("TERMAXA_HOOK_DEBUG")
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let Some(status) = child.wait_timeout(TIMEOUT)? else {
        child.kill()?;
        child.wait()?;
        return Err(io::ErrorKind::TimedOut.into());
    };
    let status = status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX);
    let stdout = read_output(stdout)?;
    let stderr = read_output(stderr)?;
    Ok(Reply { stdout, stderr, status, ..Reply::default() })
}

fn read_output(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A reply with the wording of its reasons taken out, since that depends on the policy.
fn shape(stdout: &str) -> Option<Value> {
    let mut reply = serde_json::from_str(stdout).ok()?;
    blank_reasons(&mut reply);
    Some(reply)
}

fn blank_reasons(value: &mut Value) {
    match value {
        Value::String(text) if text.starts_with(SIGNATURE) => *text = SIGNATURE.into(),
        Value::Object(fields) => {
            for field in fields.values_mut() {
                blank_reasons(field);
            }
        }
        _ => {}
    }
}
