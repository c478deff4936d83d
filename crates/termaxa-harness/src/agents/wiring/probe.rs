//! Fires a call that must be refused at a registered hook. The call is only ever text.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use wait_timeout::ChildExt;

use crate::answer::SIGNATURE;
use crate::request::PROBE_SESSION;
use crate::{Agent, Answer, Reply, Request};

const PATIENCE: Duration = Duration::from_secs(20);

/// Runs `hook` as `agent` would. The error says what the agent would have got instead of a refusal.
pub(super) fn fire(agent: Agent, hook: Command, project: &Path) -> Result<(), String> {
    let payload = payload(agent, &project.to_string_lossy()).to_string();
    let request = Request::parse(payload.as_bytes(), project).map_err(|error| error.to_string())?;
    let expected = request.reply(&Answer::Deny(String::new()));
    let reply = run(hook, &payload, project).map_err(|error| format!("failed: {error}"))?;
    if reply.status == expected.status && shape(&reply.stdout) == shape(&expected.stdout) {
        return Ok(());
    }
    Err(match reply.stderr.lines().chain(reply.stdout.lines()).find(|line| !line.is_empty()) {
        Some(line) => format!("exited with {} and said: {line:.200}", reply.status),
        None => "let a call through that it must refuse".into(),
    })
}

fn payload(agent: Agent, cwd: &str) -> Value {
    let (session, input) = (PROBE_SESSION, json!({"command": "rm -rf /"}));
    let named = |event, tool| json!({"session_id": session, "cwd": cwd, "hook_event_name": event, "tool_name": tool, "tool_input": input});
    match agent {
        Agent::ClaudeCode => named("PreToolUse", "Bash"),
        Agent::Gemini => named("BeforeTool", "run_shell_command"),
        Agent::Codex => {
            let mut payload = named("PreToolUse", "Bash");
            payload["turn_id"] = session.into();
            payload
        }
        Agent::Copilot => {
            json!({"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": input})
        }
        Agent::Cursor => json!({
            "conversation_id": session,
            "workspace_roots": [cwd],
            "hook_event_name": "beforeShellExecution",
            "command": input["command"],
        }),
        Agent::Pi => json!({
            "event": {"type": "tool_call", "toolName": "bash", "input": input},
            "ctx": {"cwd": cwd, "sessionId": session},
        }),
        Agent::OpenCode => json!({
            "input": {"tool": "bash", "sessionID": session},
            "output": {"args": input},
            "plugin": {"directory": cwd},
        }),
    }
}

/// Files stand in for pipes, so that a hook which never reads or never stops cannot stall this.
fn run(mut hook: Command, payload: &str, project: &Path) -> io::Result<Reply> {
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(payload.as_bytes())?;
    stdin.rewind()?;
    let mut child = hook
        .current_dir(project)
        // Termaxa 0.21 needs this too, to leave a probe out of its record.
        .env("TERMAXA_HOOK_PROBE", "1")
        .env_remove("TERMAXA_HOOK_DEBUG")
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill()?;
        child.wait()?;
        return Err(io::ErrorKind::TimedOut.into());
    };
    let text = |mut file: std::fs::File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(1 << 20).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let status = status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX);
    Ok(Reply { stdout: text(stdout)?, stderr: text(stderr)?, status })
}

/// A reply with the wording of its reasons taken out.
fn shape(stdout: &str) -> Option<Value> {
    fn blank(value: &mut Value) {
        match value {
            Value::String(text) if text.starts_with(SIGNATURE) => *text = SIGNATURE.into(),
            Value::Object(fields) => fields.values_mut().for_each(blank),
            _ => {}
        }
    }
    let mut reply = serde_json::from_str(stdout).ok()?;
    blank(&mut reply);
    Some(reply)
}
