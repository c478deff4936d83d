//! Codex's rollouts, in which one command can appear as a call, inside a script, and as an execution.

use std::collections::VecDeque;

use termaxa_parse::Call;

use super::Sighting;
use super::code_mode::{self, ScriptCall};
use super::reader::Reader;
use crate::Agent;
use crate::agents::json::Object;

const AWAITED_LIMIT: usize = 256;

/// In code mode the model calls tools from JavaScript. Recent versions also log each command that
/// ran, with the id that its hook got, so a script's calls wait to be matched with those.
#[derive(Default)]
pub(super) struct Scripts {
    /// The calls of the script that is running.
    waiting: Vec<Sighting>,
    /// Commands that have been reported, and whose execution may still be logged.
    awaited: VecDeque<String>,
    /// The lines of scripts that compute a command, until an execution accounts for it.
    computed: Vec<u64>,
}

pub(super) fn read(kind: &str, payload: &Object<'_>, reader: &mut Reader<'_>) {
    if matches!(kind, "session_meta" | "turn_context") {
        let session = payload.first(&["session_id", "id"]).filter(|_| kind == "session_meta");
        reader.enter(Some(Agent::Codex), session);
        return reader.change_directory(payload.string("cwd"));
    }
    let (name, id) = (payload.string("name").unwrap_or_default(), payload.string("call_id"));
    match payload.string("type").unwrap_or_default().as_str() {
        "custom_tool_call" if name == "exec" => {
            script(&payload.string("input").unwrap_or_default(), id, reader)
        }
        "custom_tool_call" => call(&name, payload.raw("input"), id, reader),
        "function_call" => call(&name, payload.raw("arguments"), id, reader),
        "local_shell_call" => call("local_shell", payload.raw("action"), id, reader),
        "custom_tool_call_output" => release_waiting(reader),
        "item_completed" => execution(&payload.object("item"), reader),
        _ => {}
    }
}

pub(super) fn finish(reader: &mut Reader<'_>) {
    release_waiting(reader);
    for line in std::mem::take(&mut reader.scripts.computed) {
        reader.unread_at(
            Some(line),
            "a script computes its command, and the transcript does not say what ran",
        );
    }
}

fn call(name: &str, arguments: Option<&str>, id: Option<String>, reader: &mut Reader<'_>) {
    reader.enter(Some(Agent::Codex), None);
    // This only marks the id as seen, so that its execution is not taken for another call.
    reader.is_new(&id);
    reader.tool(Some(name.into()), arguments, id);
}

fn script(source: &str, id: Option<String>, reader: &mut Reader<'_>) {
    reader.enter(Some(Agent::Codex), None);
    release_waiting(reader);
    for ScriptCall { tool, arguments, is_complete } in code_mode::calls(source) {
        let acts = matches!(tool, "exec_command" | "shell_command" | "shell" | "apply_patch");
        if acts && !is_complete {
            reader.scripts.computed.push(reader.line);
        } else if (acts || is_complete)
            && let Some(sighting) = reader.read_tool(tool, &arguments)
        {
            reader.scripts.waiting.push(Sighting { script: id.clone(), ..sighting });
        }
    }
}

/// What is left when a script ends was denied, is still running, or is from a version that logs no executions.
fn release_waiting(reader: &mut Reader<'_>) {
    for sighting in std::mem::take(&mut reader.scripts.waiting) {
        reader.scripts.awaited.truncate(AWAITED_LIMIT);
        reader.scripts.awaited.push_front(sighting.call.to_string());
        reader.report(sighting);
    }
}

fn execution(item: &Object<'_>, reader: &mut Reader<'_>) {
    let is_the_agents = !matches!(
        item.string("source").as_deref(),
        Some("user_shell" | "unified_exec_interaction")
    );
    let (id, words) = (item.string("id"), item.strings("command"));
    let Some(words) = words.filter(|_| item.string("type").as_deref() == Some("CommandExecution"))
    else {
        return;
    };
    reader.enter(Some(Agent::Codex), None);
    if !is_the_agents || !reader.is_new(&id) {
        return;
    }
    let call = match words.as_slice() {
        [_, .., flag, command] if matches!(flag.as_str(), "-lc" | "-c" | "-Command") => {
            Call::shell(command)
        }
        words => Call::argv(words),
    };
    let (text, scripts) = (call.to_string(), &mut reader.scripts);
    if let Some(at) = scripts.waiting.iter().position(|waiting| waiting.call == call) {
        // What the script did first, such as a patch, is reported first.
        let later = scripts.waiting.split_off(at + 1);
        scripts.waiting.pop();
        let (commands, files): (Vec<_>, Vec<_>) = scripts
            .waiting
            .drain(..)
            .partition(|earlier| matches!(earlier.call, Call::Shell { .. }));
        scripts.waiting.extend(commands.into_iter().chain(later));
        files.into_iter().for_each(|sighting| reader.report(sighting));
    } else if let Some(at) = scripts.awaited.iter().position(|awaited| *awaited == text) {
        scripts.awaited.remove(at);
        return;
    } else {
        scripts.computed.pop();
    }
    let sighting = reader.sighting(call, item.string("cwd").map(|uri| path_of(&uri)).as_deref());
    reader.report(Sighting { id, ..sighting });
}

/// The path of a `file:` URI.
fn path_of(uri: &str) -> String {
    let Some(path) = uri.strip_prefix("file://") else { return uri.into() };
    let mut parts = path.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escaped = part
            .split_at_checked(2)
            .and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'%', part));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into()
}
