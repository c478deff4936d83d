//! Tells whose row a JSON object is, and reads the simpler formats.

use std::fs;
use std::path::Path;

use termaxa_parse::Call;

use super::codex::Rollout;
use super::directory_clue::DirectoryClue;
use super::opencode;
use super::reader::Reader;
use crate::Agent;
use crate::agents::json::Object;

/// Reads the rows of one file. Only Codex's depend on those before them.
#[derive(Default)]
pub(super) struct Rows {
    codex: Rollout,
}

impl Rows {
    pub(super) fn read(&mut self, row: &Object<'_>, reader: &mut Reader<'_>) {
        reader.begin_row(row);
        let kind = row.string("type").unwrap_or_default();
        if row.has("payload") {
            self.codex.read(&kind, &row.object("payload"), reader);
        } else if kind == "gemini" {
            gemini_message(row, reader);
        } else if row.has("projectHash") {
            gemini_session(row, reader);
        } else if row.has("info") && row.has("messages") {
            opencode::read_export(row, reader);
        } else if kind.contains('.') && row.has("data") {
            copilot(&kind, &row.object("data"), reader);
        } else {
            read_by_kind(&kind, row, reader);
        }
    }

    /// Reports what was still waiting for a later row when the file ended.
    pub(super) fn finish(self, reader: &mut Reader<'_>) {
        self.codex.finish(reader);
    }
}

fn read_by_kind(kind: &str, row: &Object<'_>, reader: &mut Reader<'_>) {
    match kind {
        "assistant" | "progress" => claude(row, reader),
        "user" if row.has("message") => claude(row, reader),
        // These hold no calls, but a file with nothing else is still a transcript.
        "summary" | "file-history-snapshot" | "queue-operation" => {
            reader.enter_session(Some(Agent::ClaudeCode), None);
        }
        "session" => pi(row.string("id"), row, reader),
        "message" => pi(None, row, reader),
        "" if row.has("role") && row.has("message") => cursor(row, reader),
        "" if row.has("command") || (row.has("call") && row.has("project")) => {
            listed_call(row, reader)
        }
        _ => {}
    }
}

/// Reports the blocks of a row's message that have the type `kind`.
fn tool_blocks(row: &Object<'_>, kind: &str, arguments_key: &str, reader: &mut Reader<'_>) {
    // Most of a transcript is results and prose, which need not be parsed twice more.
    let message = row.raw("message").unwrap_or_default();
    if !message.contains(&format!("\"{kind}\"")) {
        return;
    }
    for block in row.object("message").objects("content") {
        if block.says("type", kind) {
            reader.report_tool(
                block.string("name"),
                block.raw(arguments_key),
                block.non_empty("id"),
            );
        }
    }
}

fn claude(row: &Object<'_>, reader: &mut Reader<'_>) {
    let session = row.first_non_empty(&["sessionId", "session_id"]);
    reader.enter_session(Some(Agent::ClaudeCode), session);
    reader.change_directory(row.string("cwd"));
    reader.branch = row.non_empty("gitBranch");
    tool_blocks(row, "tool_use", "input", reader);
    // A progress row may wrap a row of a subagent.
    tool_blocks(&row.object("data").object("message"), "tool_use", "input", reader);
}

fn pi(session: Option<String>, row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter_session(Some(Agent::Pi), session);
    reader.change_directory(row.string("cwd"));
    tool_blocks(row, "toolCall", "arguments", reader);
}

fn copilot(kind: &str, data: &Object<'_>, reader: &mut Reader<'_>) {
    match kind {
        "session.start" | "session.resume" => {
            reader.enter_session(Some(Agent::Copilot), data.string("sessionId"));
            reader.change_directory(data.object("context").string("cwd"));
        }
        "session.context_changed" => reader.change_directory(data.string("cwd")),
        "tool.execution_start" => {
            reader.enter_session(Some(Agent::Copilot), None);
            let id = data.string("toolCallId");
            reader.report_tool(data.string("toolName"), data.raw("arguments"), id);
        }
        _ => {}
    }
}

/// Reads the first row of a JSON Lines transcript, or the whole of an older one.
fn gemini_session(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter_session(Some(Agent::Gemini), row.string("sessionId"));
    reader.directory_clue = row.string("projectHash").map(DirectoryClue::Sha256);
    reader.change_directory(gemini_project(reader.file));
    for message in row.objects("messages") {
        reader.begin_row(&message);
        gemini_message(&message, reader);
    }
}

/// Gemini may name the project in a file beside the folder of its transcripts.
fn gemini_project(transcript: &Path) -> Option<String> {
    let chats = transcript.ancestors().find(|folder| folder.ends_with("chats"))?;
    let project = fs::read_to_string(chats.with_file_name(".project_root")).ok()?;
    Some(project.trim().into())
}

fn gemini_message(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter_session(Some(Agent::Gemini), None);
    for call in row.objects("toolCalls") {
        reader.report_tool(call.string("name"), call.raw("args"), call.string("id"));
    }
}

/// Its session and project are only in its path: `SLUG/agent-transcripts/ID/ID.jsonl`.
fn cursor(row: &Object<'_>, reader: &mut Reader<'_>) {
    let session = reader.file.file_stem().map(|id| id.to_string_lossy().into_owned());
    reader.enter_session(Some(Agent::Cursor), session);
    if !reader.knows_directory() {
        reader.directory_clue = cursor_slug(reader.file).map(DirectoryClue::Slug);
    }
    tool_blocks(row, "tool_use", "input", reader);
}

fn cursor_slug(transcript: &Path) -> Option<String> {
    let folder = transcript.ancestors().find(|folder| folder.ends_with("agent-transcripts"))?;
    Some(folder.parent()?.file_name()?.to_string_lossy().into_owned())
}

/// Reads `{"command": …, "cwd": …}`, from a list that was exported or is kept by hand.
fn listed_call(row: &Object<'_>, reader: &mut Reader<'_>) {
    reader.enter_session(None, None);
    if !reader.knows_directory() {
        reader.change_directory(row.first_non_empty(&["project", "cwd"]));
    }
    let call = match row.string("command") {
        Some(command) => {
            let shell = row.raw("shell").and_then(|name| serde_json::from_str(name).ok());
            Some(Call::Shell { command, shell })
        }
        None => row.raw("call").and_then(|call| serde_json::from_str(call).ok()),
    };
    match call {
        Some(call) => reader.report(reader.sighting(call, row.string("cwd").as_deref())),
        None if row.has("command") => reader.report_unread_line("its `command` is not a string"),
        None => reader.report_unread_line("its `call` is of no known kind"),
    }
}
