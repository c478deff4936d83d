//! From an agent's tool name and arguments to a [`Call`].
//!
//! The agents borrow each other's names, and Copilot mixes Claude Code's tool names with its own
//! argument names, so one vocabulary serves them all.

use termaxa_parse::{Call, Shell};

use crate::Agent;
use crate::agents::json::{self, Object};

const PATH: &[&str] =
    &["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "dir_path"];
const PATCH: &[&str] = &["command", "patchText", "patch", "input"];

/// One use of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolUse {
    /// What it does.
    pub call: Call,
    /// Where a command runs, if its arguments say: absolute, or relative to the session's directory.
    pub workdir: Option<String>,
    /// The command is left running.
    pub background: bool,
}

/// A tool that acts on the machine, with arguments that are not understood.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the arguments of the tool `{0}` are not understood")]
pub struct UnreadableTool(String);

impl ToolUse {
    /// Reads a use of `tool`, as hooks and transcripts name it. `None` means nothing to judge.
    ///
    /// `arguments` is JSON text: an object, a string that holds an object, or a patch as a string.
    pub fn read(agent: Agent, tool: &str, arguments: &str) -> Result<Option<Self>, UnreadableTool> {
        let text = json::string(arguments);
        let fields = Object::parse(text.as_deref().unwrap_or(arguments));
        let bare = text.as_deref().filter(|_| fields.is_none());
        let fields = fields.unwrap_or_default();
        let name = tool.to_ascii_lowercase();

        let path = || target(agent, &fields);
        let write = || path().map(|path| Call::Write { path });
        let edit = || path().map(|path| Call::Edit { path });
        let read = || path().map(|path| Call::Read { path });
        let call = match name.as_str() {
            "bash" | "shell" | "run_shell_command" | "exec_command" | "shell_command"
            | "local_shell" => command(&fields, None),
            "powershell" => command(&fields, Some(Shell::PowerShell)),
            "monitor" if fields.has("command") => command(&fields, None),
            "edit" | "write" if bare.is_some() => bare.map(patch),
            "apply_patch" | "patch" => bare.map(patch).or_else(|| fields.first(PATCH).map(patch)),
            "write" | "create" | "write_file" => write(),
            "edit" | "multiedit" | "notebookedit" | "replace" | "str_replace" | "strreplace" => {
                edit()
            }
            "str_replace_editor" => match fields.string("command").as_deref() {
                Some("view") => read(),
                Some("create") => write(),
                _ => edit(),
            },
            "delete" | "delete_file" => path().map(|path| Call::Delete { path }),
            "read" | "view" | "read_file" | "view_image" | "notebookread" => read(),
            "grep"
            | "rg"
            | "glob"
            | "ls"
            | "list"
            | "find"
            | "list_directory"
            | "grep_search"
            | "search_file_content"
            | "read_many_files" => Some(search(&fields, path())),
            "webfetch" | "web_fetch" => Some(fetch(&fields)),
            _ if is_mcp(agent, tool) => {
                Some(Call::Mcp { name: tool.strip_prefix("MCP:").unwrap_or(tool).into() })
            }
            // A new name for the shell must not pass unnoticed.
            "task" | "skill" | "slashcommand" => return Ok(None),
            _ if fields.has("command") || fields.has("cmd") => None,
            _ => return Ok(None),
        };
        let call = call.ok_or_else(|| UnreadableTool(tool.chars().take(80).collect()))?;
        let is_command = matches!(call, Call::Shell { .. });
        Ok(Some(Self {
            call,
            workdir: is_command.then(|| fields.first(workdir_keys(agent))).flatten(),
            background: name == "monitor" || is_left_running(&fields),
        }))
    }
}

fn command(fields: &Object<'_>, shell: Option<Shell>) -> Option<Call> {
    ["command", "cmd"].into_iter().find_map(|key| match fields.string(key) {
        Some(command) => Some(Call::Shell { command, shell }),
        None => fields.strings(key).map(|words| Call::argv(&words)),
    })
}

fn patch(text: impl Into<String>) -> Call {
    Call::Patch { text: text.into() }
}

/// A search reads its one path, the working directory if it has none, or each of several.
fn search(fields: &Object<'_>, path: Option<String>) -> Call {
    let listed = || fields.strings("paths").or_else(|| fields.strings("include"));
    let path = path.or_else(|| fields.first(&["paths"]));
    let mut paths = path.map(|path| vec![path]).or_else(listed).unwrap_or_default();
    if paths.len() > 1 {
        paths.splice(..0, ["cat".into(), "--".into()]);
        return Call::argv(&paths);
    }
    Call::Read { path: paths.pop().unwrap_or_else(|| ".".into()) }
}

/// Gemini's URL is somewhere inside a prompt.
fn fetch(fields: &Object<'_>) -> Call {
    let in_prompt = || {
        let prompt = fields.string("prompt")?;
        prompt.split_whitespace().find(|word| word.contains("://")).map(str::to_owned)
    };
    Call::Fetch { url: fields.string("url").or_else(in_prompt).unwrap_or_default() }
}

/// The path that a file tool opens. If a model gave several, the agent's own argument counts.
fn target(agent: Agent, fields: &Object<'_>) -> Option<String> {
    let own = match agent {
        Agent::Copilot | Agent::Pi => "path",
        Agent::OpenCode => "filePath",
        _ => "file_path",
    };
    let path = fields.first(&[own]).or_else(|| fields.first(PATH))?;
    // Pi drops the `@` that models copy from file mentions.
    Some(path.strip_prefix('@').filter(|_| agent == Agent::Pi).unwrap_or(&path).into())
}

/// An argument that the agent would ignore must not move the command for us either.
fn workdir_keys(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Codex | Agent::OpenCode => &["workdir"],
        Agent::Gemini => &["dir_path"],
        Agent::Cursor => &["cwd", "working_directory"],
        Agent::ClaudeCode | Agent::Copilot | Agent::Pi => &[],
    }
}

/// Copilot and OpenCode only join the server's name to the tool's.
fn is_mcp(agent: Agent, tool: &str) -> bool {
    tool.starts_with("mcp_")
        || tool.starts_with("MCP:")
        || agent == Agent::Copilot && tool.contains('-')
        || agent == Agent::OpenCode && tool.contains('_') && !tool.starts_with("plan_")
}

fn is_left_running(fields: &Object<'_>) -> bool {
    ["run_in_background", "is_background", "detach"].iter().any(|key| fields.is_true(key))
        || fields.raw("mode") == Some("\"async\"")
}
