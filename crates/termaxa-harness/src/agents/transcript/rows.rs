//! Tells whose row a JSON object is, and reads the simpler formats.

use std::fs;

use termaxa_parse::Call;

use super::codex;
use super::reader::{Clue, Reader};
use crate::Agent;
use crate::agents::json::Object;

pub(super) fn read(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.begin(row);
    let kind = row.string("type").unwrap_or_default();
    match kind.as_str() {
        _ if row.has("payload") => codex::read(&kind, &row.object("payload"), reader),
        "gemini" => gemini_message(row, reader),
        _ if row.has("projectHash") => gemini_session(row, reader),
        "assistant" | "progress" => claude(row, reader),
        "user" if row.has("message") => claude(row, reader),
        "summary" | "file-history-snapshot" | "queue-operation" => {
            reader.enter(Some(Agent::ClaudeCode), None);
        }
        "session" | "message" => pi(&kind, row, reader),
        _ if kind.contains('.') && row.has("data") => copilot(&kind, &row.object("data"), reader),
        "" if row.has("role") && row.has("message") => cursor(row, reader),
        "" if row.has("command") => listed_command(row, reader),
        _ => {}
    }
}

/// The objects in the array at `key`.
fn items<'a>(parent: &Object<'a>, key: &str) -> Vec<Object<'a>> {
    let values: Vec<&serde_json::value::RawValue> =
        parent.raw(key).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    values.into_iter().filter_map(|value| Object::parse(value.get())).collect()
}

/// Reports the blocks of a row's message that have this type.
fn tool_blocks(row: &Object<'_>, kind: &str, arguments: &str, reader: &mut Reader<'_>) {
    // Most of a transcript is results and prose, which need not be parsed twice more.
    if !row.raw("message").is_some_and(|message| message.contains(&format!("\"{kind}\""))) {
        return;
    }
    for block in items(&row.object("message"), "content") {
        if block.string("type").as_deref() == Some(kind) {
            reader.tool(block.string("name"), block.raw(arguments), block.first(&["id"]));
        }
    }
}

fn claude(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter(Some(Agent::ClaudeCode), row.first(&["sessionId", "session_id"]));
    reader.change_directory(row.string("cwd"));
    tool_blocks(row, "tool_use", "input", reader);
    // A progress row may wrap a row of a subagent.
    tool_blocks(&row.object("data").object("message"), "tool_use", "input", reader);
}

fn pi(kind: &str, row: &Object<'_>, reader: &mut Reader<'_>) {
    let is_header = kind == "session";
    reader.enter(Some(Agent::Pi), row.string("id").filter(|_| is_header));
    reader.change_directory(row.string("cwd"));
    tool_blocks(row, "toolCall", "arguments", reader);
}

fn copilot(kind: &str, data: &Object<'_>, reader: &mut Reader<'_>) {
    match kind {
        "session.start" | "session.resume" => {
            reader.enter(Some(Agent::Copilot), data.string("sessionId"));
            reader.change_directory(data.object("context").string("cwd"));
        }
        "session.context_changed" => reader.change_directory(data.string("cwd")),
        "tool.execution_start" => {
            reader.enter(Some(Agent::Copilot), None);
            reader.tool(data.string("toolName"), data.raw("arguments"), data.string("toolCallId"));
        }
        _ => {}
    }
}

/// The first row of a JSON Lines transcript, or the whole of an older one.
fn gemini_session(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter(Some(Agent::Gemini), row.string("sessionId"));
    reader.clue = row.string("projectHash").map(Clue::Sha256);
    let beside = reader.file.ancestors().find(|folder| folder.ends_with("chats"));
    let root =
        beside.and_then(|chats| fs::read_to_string(chats.with_file_name(".project_root")).ok());
    reader.change_directory(root.map(|root| root.trim().into()));
    for message in items(row, "messages") {
        reader.begin(&message);
        gemini_message(&message, reader);
    }
}

fn gemini_message(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter(Some(Agent::Gemini), None);
    for call in items(row, "toolCalls") {
        reader.tool(call.string("name"), call.raw("args"), call.string("id"));
    }
}

/// Its session and project are only in its path: `<slug>/agent-transcripts/<id>/<id>.jsonl`.
fn cursor(row: &Object<'_>, reader: &mut Reader<'_>) {
    let name = |name: &std::ffi::OsStr| name.to_string_lossy().into_owned();
    reader.enter(Some(Agent::Cursor), reader.file.file_stem().map(name));
    if !reader.knows_directory() {
        let folder = reader.file.ancestors().find(|folder| folder.ends_with("agent-transcripts"));
        reader.clue =
            folder.and_then(|folder| folder.parent()?.file_name()).map(name).map(Clue::Slug);
    }
    tool_blocks(row, "tool_use", "input", reader);
}

/// `{"command": …, "cwd": …}`: a list that somebody keeps by hand, or for CI.
fn listed_command(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter(None, None);
    if !reader.knows_directory() {
        reader.change_directory(row.string("cwd"));
    }
    match row.string("command") {
        Some(command) => {
            let sighting = reader.sighting(Call::shell(command), row.string("cwd").as_deref());
            reader.report(sighting);
        }
        None => reader.unread("its `command` is not a string"),
    }
}
