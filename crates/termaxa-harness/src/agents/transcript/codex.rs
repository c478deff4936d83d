//! Codex's transcripts, which it calls rollouts.
//!
//! One command can appear in three ways: as a tool call, inside a script, and as an execution. In
//! code mode the model calls tools from a JavaScript script. Recent versions also log each command
//! that ran, with the id that its hook got. So a script's calls wait to be matched with those
//! executions, and each command is reported once.

use std::collections::VecDeque;
use std::mem;

use termaxa_parse::Call;

use super::code_mode;
use super::found::Sighting;
use super::reader::Reader;
use crate::Agent;
use crate::agents::json::Object;
use crate::agents::tool::paths::without_file_scheme;

/// How many reported commands are kept for an execution that is logged late.
const REPORTED_LIMIT: usize = 256;

/// What the earlier rows of a rollout have left to be matched.
#[derive(Default)]
pub(super) struct Rollout {
    /// The calls of the script that is running, which have not been reported yet.
    waiting: Vec<Sighting>,
    /// Commands of earlier scripts that have been reported, and whose execution may still be logged.
    reported: VecDeque<String>,
    /// The lines of scripts that compute a command, until an execution accounts for it.
    computing_lines: Vec<u64>,
}

impl Rollout {
    pub(super) fn read(&mut self, kind: &str, payload: &Object<'_>, reader: &mut Reader<'_>) {
        match kind {
            "session_meta" => {
                let session = payload.first_non_empty(&["session_id", "id"]);
                reader.enter_session(Some(Agent::Codex), session);
                reader.change_directory(payload.string("cwd"));
            }
            "turn_context" => {
                reader.enter_session(Some(Agent::Codex), None);
                reader.change_directory(payload.string("cwd"));
            }
            _ => self.read_item(payload, reader),
        }
    }

    pub(super) fn finish(mut self, reader: &mut Reader<'_>) {
        self.report_waiting(reader);
        for line in self.computing_lines {
            reader.report_unread(
                Some(line),
                "a script computes its command, and the transcript does not say what ran",
            );
        }
    }

    fn read_item(&mut self, item: &Object<'_>, reader: &mut Reader<'_>) {
        let name = item.string("name").unwrap_or_default();
        let id = item.string("call_id");
        match item.string("type").unwrap_or_default().as_str() {
            "custom_tool_call" if name == "exec" => {
                self.read_script(&item.string("input").unwrap_or_default(), id, reader);
            }
            "custom_tool_call" => read_call(&name, item.raw("input"), id, reader),
            "function_call" => read_call(&name, item.raw("arguments"), id, reader),
            "local_shell_call" => read_call("local_shell", item.raw("action"), id, reader),
            "custom_tool_call_output" => self.report_waiting(reader),
            "item_completed" => self.read_execution(&item.object("item"), reader),
            _ => {}
        }
    }

    fn read_script(&mut self, source: &str, id: Option<String>, reader: &mut Reader<'_>) {
        reader.enter_session(Some(Agent::Codex), None);
        self.report_waiting(reader);
        for call in code_mode::calls(source) {
            if let Some(arguments) = call.arguments {
                if let Some(sighting) = reader.read_tool(call.tool, &arguments) {
                    self.waiting.push(Sighting { script: id.clone(), ..sighting });
                }
            } else if matches!(
                call.tool,
                "exec_command" | "shell_command" | "shell" | "apply_patch"
            ) {
                self.computing_lines.push(reader.line);
            }
        }
    }

    /// Reports what is left when a script ends. Those calls were denied, are still running, or are
    /// from a version that logs no executions.
    fn report_waiting(&mut self, reader: &mut Reader<'_>) {
        for sighting in mem::take(&mut self.waiting) {
            self.reported.truncate(REPORTED_LIMIT);
            self.reported.push_front(sighting.call.to_string());
            reader.report(sighting);
        }
    }

    fn read_execution(&mut self, item: &Object<'_>, reader: &mut Reader<'_>) {
        if !item.says("type", "CommandExecution") {
            return;
        }
        let Some(words) = item.strings("command") else { return };
        reader.enter_session(Some(Agent::Codex), None);
        // Neither what the user typed nor input for a running command goes through a hook.
        if item.says("source", "user_shell") || item.says("source", "unified_exec_interaction") {
            return;
        }
        let id = item.string("id");
        let is_new = reader.insert_recent(&id);
        if !is_new {
            return;
        }

        let call = executed_call(&words);
        let text = call.to_string();
        if let Some(index) = self.waiting.iter().position(|waiting| waiting.call == call) {
            self.waiting.remove(index);
            // What the script did to files before this command, such as a patch, is reported first.
            for earlier in self.waiting.extract_if(..index, |earlier| !is_command(earlier)) {
                reader.report(earlier);
            }
        } else if let Some(index) = self.reported.iter().position(|reported| *reported == text) {
            self.reported.remove(index);
            return;
        } else {
            // No script spelt this command out, so it is the one that the latest script computed.
            self.computing_lines.pop();
        }
        let workdir = item.string("cwd").map(|uri| without_file_scheme(&uri));
        let sighting = reader.sighting(call, workdir.as_deref());
        reader.report(Sighting { id, ..sighting });
    }
}

fn read_call(name: &str, arguments: Option<&str>, id: Option<String>, reader: &mut Reader<'_>) {
    reader.enter_session(Some(Agent::Codex), None);
    // Its execution will be logged under the same id, and must not be taken for another call.
    reader.insert_recent(&id);
    reader.report_tool(Some(name.into()), arguments, id);
}

/// The command as the model wrote it, without the shell that Codex ran it in.
fn executed_call(words: &[String]) -> Call {
    match words {
        [_, .., flag, command] if matches!(flag.as_str(), "-lc" | "-c" | "-Command") => {
            Call::shell(command)
        }
        _ => Call::argv(words),
    }
}

fn is_command(sighting: &Sighting) -> bool {
    matches!(sighting.call, Call::Shell { .. })
}
