//! From an agent's tool name and arguments to a [`Call`].
//!
//! The agents borrow each other's names, and Copilot mixes Claude Code's tool names with its own
//! argument names, so one vocabulary serves them all.

use termaxa_parse::{Call, Shell};

use super::json::{self, Object};
use crate::Agent;

const PATH_KEYS: &[&str] =
    &["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "dir_path"];
const PATCH_KEYS: &[&str] = &["command", "patchText", "patch", "input"];
const COMMAND_KEYS: &[&str] = &["command", "cmd"];
const BACKGROUND_KEYS: &[&str] = &["run_in_background", "is_background", "detach"];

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
    Mcp,
    /// A tool that we do not know, but which takes a command. It may be a new name for the shell,
    /// so it must not pass unnoticed.
    UnknownShell,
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
        let Some(kind) = kind_of(agent, tool, &fields) else {
            return Ok(None);
        };
        let Some(call) = read_call(kind, agent, tool, &fields) else {
            return Err(UnreadableTool(tool.into()));
        };
        let workdir = match call {
            Call::Shell { .. } => fields.first_non_empty(workdir_keys(agent)),
            _ => None,
        };
        let background = kind == ToolKind::Monitor || is_left_running(&fields);
        Ok(Some(Self { call, workdir, background }))
    }
}

/// Whether `tool` may be given a patch as its whole argument, with no object around it.
fn takes_bare_patch(tool: &str) -> bool {
    matches!(tool.to_ascii_lowercase().as_str(), "apply_patch" | "patch" | "edit" | "write")
}

/// `None` for a tool that does not act on the machine, such as a to-do list.
fn kind_of(agent: Agent, tool: &str, fields: &Object<'_>) -> Option<ToolKind> {
    let kind = match tool.to_ascii_lowercase().as_str() {
        "bash" | "shell" | "run_shell_command" | "exec_command" | "shell_command"
        | "local_shell" => ToolKind::Shell,
        "powershell" => ToolKind::PowerShell,
        "monitor" if fields.has("command") => ToolKind::Monitor,
        "apply_patch" | "patch" => ToolKind::Patch,
        "write" | "create" | "write_file" => ToolKind::Write,
        "edit" | "multiedit" | "notebookedit" | "replace" | "str_replace" | "strreplace" => {
            ToolKind::Edit
        }
        "str_replace_editor" => match fields.string("command").as_deref() {
            Some("view") => ToolKind::Read,
            Some("create") => ToolKind::Write,
            _ => ToolKind::Edit,
        },
        "delete" | "delete_file" => ToolKind::Delete,
        "read" | "view" | "read_file" | "view_image" | "notebookread" => ToolKind::Read,
        "grep" | "rg" | "grep_search" | "search_file_content" => ToolKind::Search,
        "glob" | "ls" | "list" | "find" | "list_directory" | "read_many_files" => ToolKind::Search,
        "webfetch" | "web_fetch" => ToolKind::Fetch,
        // These may have a `command`, but it is a prompt for the model and not for a shell.
        "task" | "skill" | "slashcommand" => return None,
        _ => return kind_of_unlisted(agent, tool, fields),
    };
    Some(kind)
}

fn kind_of_unlisted(agent: Agent, tool: &str, fields: &Object<'_>) -> Option<ToolKind> {
    if is_mcp(agent, tool) {
        Some(ToolKind::Mcp)
    } else if COMMAND_KEYS.iter().any(|key| fields.has(key)) {
        Some(ToolKind::UnknownShell)
    } else {
        None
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

/// `None` if an argument that the tool needs is missing.
fn read_call(kind: ToolKind, agent: Agent, tool: &str, fields: &Object<'_>) -> Option<Call> {
    let call = match kind {
        ToolKind::Shell | ToolKind::Monitor => command(fields, None)?,
        ToolKind::PowerShell => command(fields, Some(Shell::PowerShell))?,
        ToolKind::Patch => Call::Patch { text: fields.first_non_empty(PATCH_KEYS)? },
        ToolKind::Write => Call::Write { path: target(agent, fields)? },
        ToolKind::Edit => Call::Edit { path: target(agent, fields)? },
        ToolKind::Delete => Call::Delete { path: target(agent, fields)? },
        ToolKind::Read => Call::Read { path: target(agent, fields)? },
        ToolKind::Search => search(agent, fields),
        ToolKind::Fetch => Call::Fetch { url: url(fields).unwrap_or_default() },
        ToolKind::Mcp => Call::Mcp { name: tool.strip_prefix("MCP:").unwrap_or(tool).into() },
        ToolKind::UnknownShell => return None,
    };
    Some(call)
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

/// A search reads its one path, the working directory if it has none, or each of several.
fn search(agent: Agent, fields: &Object<'_>) -> Call {
    if let Some(path) = target(agent, fields).or_else(|| fields.non_empty("paths")) {
        return Call::Read { path };
    }
    let paths = fields.strings("paths").or_else(|| fields.strings("include")).unwrap_or_default();
    match paths.as_slice() {
        [] => Call::Read { path: ".".into() },
        [path] => Call::Read { path: path.clone() },
        // `Call::Read` holds one path, so several are put as the command that would read them.
        several => {
            let mut words = vec!["cat".to_owned(), "--".to_owned()];
            words.extend_from_slice(several);
            Call::argv(&words)
        }
    }
}

fn url(fields: &Object<'_>) -> Option<String> {
    if let Some(url) = fields.string("url") {
        return Some(url);
    }
    // Gemini's URL is somewhere inside a prompt.
    let prompt = fields.string("prompt")?;
    prompt.split_whitespace().find(|word| word.contains("://")).map(str::to_owned)
}

/// The path that a file tool opens. If a model gave several, the one that the agent reads counts.
fn target(agent: Agent, fields: &Object<'_>) -> Option<String> {
    let own_key = match agent {
        Agent::Copilot | Agent::Pi => "path",
        Agent::OpenCode => "filePath",
        Agent::ClaudeCode | Agent::Codex | Agent::Cursor | Agent::Gemini => "file_path",
    };
    let path = fields.non_empty(own_key).or_else(|| fields.first_non_empty(PATH_KEYS))?;
    // Pi drops the `@` that models copy from file mentions.
    if agent == Agent::Pi
        && let Some(mentioned) = path.strip_prefix('@')
    {
        return Some(mentioned.into());
    }
    Some(path)
}

/// The arguments that set a command's directory. One that the agent would ignore must not move the
/// command for us either, or a model could have `rm -r src` judged in `/tmp`.
fn workdir_keys(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Codex | Agent::OpenCode => &["workdir"],
        Agent::Gemini => &["dir_path"],
        Agent::Cursor => &["cwd", "working_directory"],
        Agent::ClaudeCode | Agent::Copilot | Agent::Pi => &[],
    }
}

fn is_left_running(fields: &Object<'_>) -> bool {
    BACKGROUND_KEYS.iter().any(|key| fields.is_true(key)) || fields.says("mode", "async")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_become_calls() {
        use Agent::*;
        for (agent, tool, arguments, expected) in [
            (ClaudeCode, "TodoWrite", r#"{"todos":[]}"#, "nothing"),
            (ClaudeCode, "Grep", r#"{"pattern":"x"}"#, "Read ."),
            (ClaudeCode, "Grep", r#"{"pattern":"x","path":"~/.ssh"}"#, "Read ~/.ssh"),
            (ClaudeCode, "mcp__db__run", r#"{"command":"x"}"#, "MCP mcp__db__run"),
            (Codex, "shell", r#"{"command":["bash","-lc","rm x"]}"#, "bash -lc 'rm x'"),
            (Codex, "exec_command", r#""{\"cmd\":\"ls\",\"workdir\":\"sub\"}""#, "ls in sub"),
            (Copilot, "github-get_issue", "{}", "MCP github-get_issue"),
            (Copilot, "str_replace_editor", r#"{"command":"create","path":"a"}"#, "Write a"),
            (Gemini, "read_many_files", r#"{"include":["a","b"]}"#, "cat -- a b"),
            (Pi, "write", r#"{"path":"@.env"}"#, "Write .env"),
            (Pi, "write", r#"{"file_path":"ignored","path":".env"}"#, "Write .env"),
            (Pi, "bash", r#"{"command":"rm -r src","workdir":"/tmp"}"#, "rm -r src"),
        ] {
            let found = match ToolUse::read(agent, tool, arguments).unwrap() {
                Some(ToolUse { call, workdir: Some(folder), .. }) => format!("{call} in {folder}"),
                Some(ToolUse { call, .. }) => call.to_string(),
                None => "nothing".into(),
            };
            assert_eq!(found, expected, "{agent} {tool}");
        }
    }
}
