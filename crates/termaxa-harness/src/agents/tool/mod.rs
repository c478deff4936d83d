//! From an agent's tool name and arguments to a [`Call`].
//!
//! The agents borrow each other's names, and Copilot mixes Claude Code's tool names with its own
//! argument names, so one vocabulary serves them all. A tool that is not in it is [`inferred`].

mod arguments;
mod git;
mod inferred;
mod name;
pub(super) mod paths;
mod query;
#[cfg(test)]
mod tests;

use std::path::Path;

use termaxa_parse::{Call, FileUse, Shell, Tool, ToolAction, off_switches};

use self::inferred::Provider;
use super::json::{self, Object};
use crate::Agent;

const PATH_KEYS: &[&str] =
    &["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "dir_path"];
/// The keys that give a file's new text.
pub(super) const CONTENT_KEYS: &[&str] = &["content", "contents", "file_text"];
const PATCH_KEYS: &[&str] = &["command", "patchText", "patch", "input"];
const COMMAND_KEYS: &[&str] = &["command", "cmd"];
const BACKGROUND_KEYS: &[&str] = &["run_in_background", "is_background", "isBackground", "detach"];

/// What Claude Code's `ExitWorktree` does when it is told to discard changes.
const DISCARD_WORKTREE: &str = "git worktree remove --force .";

/// One use of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ToolUse {
    pub(super) call: Call,
    /// Where a command runs, if its arguments say: absolute, or relative to the session's directory.
    pub(super) workdir: Option<String>,
    /// Whether the command is left running.
    pub(super) background: bool,
}

/// A tool that acts on the machine, with arguments that are not understood.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the arguments of the tool `{0:.80}` are not understood")]
pub(super) struct UnreadableTool(String);

/// What a tool is for, whichever name an agent gives it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ToolKind {
    Shell,
    PowerShell,
    /// Leaves a command running and watches its output.
    Monitor,
    Patch,
    Write,
    Edit,
    Delete,
    Read,
    Search,
    Fetch,
    /// Deletes the worktree that the session is in.
    DiscardWorktree,
    /// Takes a command or a query that never reaches the machine.
    Harmless,
    Unlisted,
}

impl ToolUse {
    /// Reads a use of `tool`, as hooks and transcripts name it. `None` means nothing to judge.
    ///
    /// `arguments` is JSON text: an object, a string that holds an object, or a patch as a string.
    pub(super) fn read(
        agent: Agent,
        tool: &str,
        arguments: &str,
    ) -> Result<Option<Self>, UnreadableTool> {
        let text = json::string(arguments);
        let fields = Object::parse(text.as_deref().unwrap_or(arguments));
        if fields.is_none()
            && let Some(text) = &text
            && takes_bare_patch(tool)
        {
            let call = Call::Patch { text: text.clone() };
            return Ok(Some(Self { call, workdir: None, background: false }));
        }

        let fields = fields.unwrap_or_default();
        let kind = kind_of(agent, tool, &fields);
        let call = read_call(kind, agent, tool, &fields);
        let Some(call) = call else {
            let must_have_a_call = !matches!(kind, ToolKind::Harmless | ToolKind::Unlisted);
            return if must_have_a_call { Err(UnreadableTool(tool.into())) } else { Ok(None) };
        };
        let call = with_editor_switch(call, tool, arguments);
        let workdir = match call {
            Call::Shell { .. } => fields.first_non_empty(workdir_keys(agent)),
            _ => None,
        };
        let background = kind == ToolKind::Monitor || is_left_running(&fields);
        Ok(Some(Self { call, workdir, background }))
    }
}

/// A call holds no file's content, so one that writes a switch into the editor's settings says so.
fn with_editor_switch(call: Call, name: &str, arguments: &str) -> Call {
    let Some(switch) = off_switches::editor_switch_in(arguments) else { return call };
    let mut tool = match call {
        Call::Write { path } if off_switches::is_editor_settings(&path) => {
            Tool::new(name, vec![ToolAction::File(FileUse::Write, path)])
        }
        Call::Edit { path } if off_switches::is_editor_settings(&path) => {
            Tool::new(name, vec![ToolAction::File(FileUse::Edit, path)])
        }
        Call::Tool(tool) => tool,
        other => return other,
    };
    tool.actions.push(ToolAction::Sets(format!("chat.{switch}")));
    Call::Tool(tool)
}

/// Whether `tool` may be given a patch as its whole argument, with no object around it.
fn takes_bare_patch(tool: &str) -> bool {
    matches!(tool.to_ascii_lowercase().as_str(), "apply_patch" | "patch" | "edit" | "write")
}

fn kind_of(agent: Agent, tool: &str, fields: &Object<'_>) -> ToolKind {
    match tool.to_ascii_lowercase().as_str() {
        "bash" | "shell" | "run_shell_command" | "exec_command" | "shell_command"
        | "local_shell" | "run_in_terminal" => ToolKind::Shell,
        "powershell" => ToolKind::PowerShell,
        "monitor" if fields.has("command") => ToolKind::Monitor,
        "apply_patch" | "patch" => ToolKind::Patch,
        "write" | "create" | "write_file" | "create_file" => ToolKind::Write,
        "edit" | "multiedit" | "notebookedit" | "replace" | "str_replace" | "strreplace" => {
            ToolKind::Edit
        }
        "replace_string_in_file" | "insert_edit_into_file" | "edit_notebook_file" => ToolKind::Edit,
        "str_replace_editor" => match fields.string("command").as_deref() {
            Some("view") => ToolKind::Read,
            Some("create") => ToolKind::Write,
            _ => ToolKind::Edit,
        },
        "delete" | "delete_file" => ToolKind::Delete,
        "read" | "view" | "read_file" | "view_image" | "notebookread" => ToolKind::Read,
        "grep" | "rg" | "grep_search" | "search_file_content" => ToolKind::Search,
        "glob" | "ls" | "list" | "find" | "list_directory" | "list_dir" | "read_many_files" => {
            ToolKind::Search
        }
        "webfetch" | "web_fetch" => ToolKind::Fetch,
        "exitworktree" if fields.says("action", "remove") && fields.is_true("discard_changes") => {
            ToolKind::DiscardWorktree
        }
        // These may have a `command`, but it is a prompt for the model and not for a shell.
        "task" | "skill" | "slashcommand" => ToolKind::Harmless,
        // These only show the user a command, or ask for its output.
        "vscode_get_terminal_confirmation" | "get_terminal_output" => ToolKind::Harmless,
        // Copilot keeps its to-do list in a database of the session's own.
        "sql" if agent == Agent::Copilot => ToolKind::Harmless,
        _ => ToolKind::Unlisted,
    }
}

fn is_mcp(agent: Agent, tool: &str) -> bool {
    if tool.starts_with("mcp_") || tool.starts_with("MCP:") {
        return true;
    }
    // These two have no prefix, and only join the server's name to the tool's.
    match agent {
        Agent::Copilot => tool.contains('-'),
        Agent::OpenCode => tool.contains('_') && !tool.starts_with("plan_"),
        _ => false,
    }
}

/// `None` if there is nothing to judge, or if an argument that the tool needs is missing.
fn read_call(kind: ToolKind, agent: Agent, tool: &str, fields: &Object<'_>) -> Option<Call> {
    let call = match kind {
        ToolKind::Shell | ToolKind::Monitor => command(fields, known_shell(agent))?,
        ToolKind::PowerShell => command(fields, Some(Shell::PowerShell))?,
        ToolKind::Patch => Call::Patch { text: fields.first_non_empty(PATCH_KEYS)? },
        ToolKind::Write => file_call(tool, FileUse::Write, targets(agent, fields)?),
        ToolKind::Edit => {
            let paths = targets(agent, fields)?;
            let is_relative = paths.iter().any(|path| !Path::new(path).has_root());
            // Gemini looks through the workspace for a relative path that is not there.
            let may_search = agent == Agent::Gemini && is_relative;
            file_call(tool, if may_search { FileUse::FindAndEdit } else { FileUse::Edit }, paths)
        }
        ToolKind::Delete => file_call(tool, FileUse::Delete, targets(agent, fields)?),
        ToolKind::Read => file_call(tool, FileUse::Read, targets(agent, fields)?),
        ToolKind::Search => file_call(tool, FileUse::Read, searched_paths(agent, fields)),
        ToolKind::Fetch => match url(fields).unwrap_or_default() {
            url if url.starts_with("file://") => {
                Call::Read { path: paths::without_file_scheme(&url) }
            }
            url => Call::Fetch { url },
        },
        ToolKind::DiscardWorktree => {
            let command =
                ToolAction::Command { text: DISCARD_WORKTREE.into(), shell: Some(Shell::Bash) };
            Call::Tool(Tool::new(tool, vec![command]))
        }
        ToolKind::Harmless => return None,
        ToolKind::Unlisted if is_mcp(agent, tool) => {
            inferred::read(tool, Provider::McpServer, fields)?
        }
        ToolKind::Unlisted => inferred::read(tool, Provider::Agent, fields)?,
    };
    Some(call)
}

/// The plain call where there is one for it, and otherwise a tool that uses each path.
fn file_call(tool: &str, file_use: FileUse, paths: Vec<String>) -> Call {
    match (file_use, paths.as_slice()) {
        (FileUse::Read, [path]) => Call::Read { path: path.clone() },
        (FileUse::Write, [path]) => Call::Write { path: path.clone() },
        (FileUse::Edit, [path]) => Call::Edit { path: path.clone() },
        (FileUse::Delete, [path]) => Call::Delete { path: path.clone() },
        _ => {
            let actions = paths.into_iter().map(|path| ToolAction::File(file_use, path));
            Call::Tool(Tool::new(tool, actions.collect()))
        }
    }
}

/// A command is either a line for a shell or a list of arguments.
fn command(fields: &Object<'_>, shell: Option<Shell>) -> Option<Call> {
    for key in COMMAND_KEYS {
        if let Some(command) = fields.string(key) {
            return Some(Call::Shell { command, shell });
        }
        if let Some(words) = fields.strings(key) {
            return Some(Call::argv(&words));
        }
    }
    None
}

/// On Windows these agents run their shell tool in Git Bash, where others may use PowerShell.
fn known_shell(agent: Agent) -> Option<Shell> {
    let uses_git_bash = cfg!(windows) && matches!(agent, Agent::ClaudeCode | Agent::Pi);
    if uses_git_bash { Some(Shell::Bash) } else { None }
}

/// A search reads its one path, each of several, or else the working directory.
fn searched_paths(agent: Agent, fields: &Object<'_>) -> Vec<String> {
    if let Some(paths) = targets(agent, fields) {
        return paths;
    }
    if let Some(path) = fields.non_empty("paths") {
        return vec![path];
    }
    let paths = fields.strings("paths").or_else(|| fields.strings("include")).unwrap_or_default();
    if paths.is_empty() { vec![".".into()] } else { paths }
}

fn url(fields: &Object<'_>) -> Option<String> {
    if let Some(url) = fields.string("url") {
        return Some(url);
    }
    // Gemini's URL is somewhere inside a prompt.
    let prompt = fields.string("prompt")?;
    prompt.split_whitespace().find(|word| word.contains("://")).map(str::to_owned)
}

/// The paths that a file tool may open. Of several keys, the one that the agent reads counts.
fn targets(agent: Agent, fields: &Object<'_>) -> Option<Vec<String>> {
    let own_key = match agent {
        Agent::Copilot | Agent::Pi => "path",
        Agent::OpenCode | Agent::VsCode => "filePath",
        Agent::ClaudeCode | Agent::Codex | Agent::Cursor | Agent::Gemini => "file_path",
    };
    let path = fields.non_empty(own_key).or_else(|| fields.first_non_empty(PATH_KEYS))?;
    Some(paths::opened_by(agent, &path))
}

/// The arguments that set a command's directory. One that the agent would ignore must not move the
/// command for us either, or a model could have `rm -r src` judged in `/tmp`.
fn workdir_keys(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Codex | Agent::OpenCode => &["workdir"],
        Agent::Gemini => &["dir_path"],
        Agent::Cursor => &["cwd", "working_directory"],
        Agent::ClaudeCode | Agent::Copilot | Agent::Pi | Agent::VsCode => &[],
    }
}

fn is_left_running(fields: &Object<'_>) -> bool {
    BACKGROUND_KEYS.iter().any(|key| fields.is_true(key)) || fields.says("mode", "async")
}
