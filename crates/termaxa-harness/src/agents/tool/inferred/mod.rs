//! What a tool that we do not know does, going by its name and its arguments.
//!
//! A tool's arguments are named for a model to understand, so the same few words recur in all of
//! them. A wrong guess should cost a checkpoint, and seldom a question.

mod files;
mod running;

use termaxa_parse::{Call, FileUse, Shell, Tool, ToolAction};

use super::arguments::{self, Argument, Role};
use super::name::{Name, Verb};
use super::paths::without_file_scheme;
use super::{CONTENT_KEYS, git};
use crate::agents::json::Object;

const SHELLS: &str = "shell terminal bash sh zsh powershell pwsh cmd command commands process cli \
    tmux ssh repl";
/// Code and clicks in these tools stay inside a web page.
const BROWSERS: &str = "browser playwright puppeteer chrome devtools selenium";
/// Paths in these tools are the service's own.
const SERVICES: &str = "github gitlab bitbucket s3 gdrive dropbox onedrive sharepoint notion slack \
    jira confluence linear ssh sftp projects";
/// These work on this machine, whatever else their arguments name.
const LOCAL_SERVERS: &str = "filesystem fs desktop local";
/// What an agent's own tools keep for themselves.
const BOOKKEEPING: &str = "todo todos plan cron team goal agent subagent skill skills question \
    intent topic memory trigger worktree workflow";
/// The most identifiers by which the object of a destructive call is shown.
const MOST_IDENTIFIERS: usize = 8;

/// Who provides a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Provider {
    Agent,
    McpServer,
}

/// `None` for one of the agent's own tools that has nothing to judge, such as a to-do list.
pub(super) fn read(tool: &str, provider: Provider, fields: &Object<'_>) -> Option<Call> {
    let clues = Clues::new(tool, provider, fields);
    let actions = clues.actions();
    let tool = tool.strip_prefix("MCP:").unwrap_or(tool);
    if actions.is_empty() {
        return match provider {
            Provider::Agent => None,
            Provider::McpServer => Some(Call::Mcp { name: tool.into() }),
        };
    }
    let mut tool = Tool::new(tool, actions);
    tool.is_mcp = provider == Provider::McpServer;
    tool.directory = clues.first(Role::Directory).map(without_file_scheme);
    tool.host = clues.host().map(str::to_owned);
    Some(Call::Tool(tool))
}

/// All that is known of one call.
struct Clues {
    name: Name,
    verb: Option<Verb>,
    provider: Provider,
    arguments: Vec<Argument>,
    has_content: bool,
    /// The git command that the tool stands for.
    git_command: Option<String>,
}

impl Clues {
    fn new(tool: &str, provider: Provider, fields: &Object<'_>) -> Self {
        let has_joined_name =
            provider == Provider::McpServer && !tool.contains("__") && !tool.starts_with("MCP:");
        let mut name = if has_joined_name { Name::of_joined(tool) } else { Name::of(tool) };
        let mut arguments = arguments::collect(fields);
        let runs_things = name.mentions(SHELLS) || name.verb() == Some(Verb::Run);
        let is_an_editor = name.has("editor tool");
        let mut chosen_verb = None;
        for argument in arguments.iter_mut().filter(|argument| !argument.is_nested) {
            // An editor's `"command": "view"` chooses what it does, and is not for a shell.
            let is_one_word = !argument.value.contains(char::is_whitespace);
            if argument.role == Role::Command && is_one_word && !runs_things && !fields.has("args")
            {
                argument.role = Role::Action;
            }
            if argument.role == Role::Action {
                name.add_action(&argument.value);
                chosen_verb = chosen_verb.max(Name::of(&argument.value).verb());
            }
        }
        let has_content = CONTENT_KEYS.iter().any(|key| fields.has(key));
        // `str_replace_editor` is named for one of the things that it does, and can also only look.
        let only_views = is_an_editor && chosen_verb == Some(Verb::Read) && !has_content;
        let verb = if only_views { chosen_verb } else { name.verb() };
        let git_command = git::command(&name, fields);
        let mut clues = Self { verb, name, provider, arguments, has_content, git_command };
        clues.find_code(fields);
        clues
    }

    fn actions(&self) -> Vec<ToolAction> {
        if self.is_bookkeeping() {
            return self.commands();
        }
        let mut actions = self.commands();
        actions.extend(self.code());
        actions.extend(self.queries());
        actions.extend(self.editor_task());
        let is_read_in_full = !actions.is_empty() || self.has_patch_envelope();
        actions.extend(self.patches());
        let may_work_in_a_folder = !actions.is_empty() || self.git_command.is_some();
        actions.extend(self.file_actions());

        if self.destroys_something_else(&actions) {
            actions.push(ToolAction::Destroy(self.identifiers()));
        }
        if !is_read_in_full && self.may_write_unnamed_files(&actions) {
            actions.push(ToolAction::MayWrite);
        }
        // This is a guess at the server's ways, so it only adds to what the name says.
        if let Some(text) = self.git_command.clone() {
            actions.push(ToolAction::Command { text, shell: Some(Shell::Bash) });
        }
        if may_work_in_a_folder && !self.works_elsewhere() {
            actions.extend(self.possible_directories());
        }
        actions
    }

    fn all(&self, role: Role) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(move |argument| argument.role == role)
    }

    fn first(&self, role: Role) -> Option<&str> {
        let argument = self.all(role).find(|argument| !argument.is_nested)?;
        Some(&argument.value)
    }

    fn is_bookkeeping(&self) -> bool {
        let is_about_tasks = self.name.has("task tasks") && !self.name.has("run");
        let ends_own_shell = self.name.has("kill stop") && self.name.has(SHELLS);
        self.provider == Provider::Agent
            && !self.name.has("file files")
            && (self.name.has(BOOKKEEPING) || is_about_tasks || ends_own_shell)
    }

    fn only_looks(&self) -> bool {
        matches!(self.verb, Some(Verb::Search | Verb::List | Verb::Read))
    }

    fn host(&self) -> Option<&str> {
        if self.name.mentions(LOCAL_SERVERS) {
            return None;
        }
        match self.first(Role::Host) {
            Some("localhost" | "127.0.0.1") => None,
            None if self.name.mentions("ssh") => Some("ssh"),
            host => host,
        }
    }

    fn works_elsewhere(&self) -> bool {
        let names_a_service =
            self.first(Role::Service).is_some_and(|place| !place.starts_with('/'));
        let is_service = names_a_service || self.name.mentions(SERVICES) || self.host().is_some();
        is_service && !self.name.mentions(LOCAL_SERVERS)
    }

    /// Whether the name is destructive, and no command, query or path says what is lost.
    fn destroys_something_else(&self, actions: &[ToolAction]) -> bool {
        let only_reads = |action: &ToolAction| matches!(action, ToolAction::File(FileUse::Read, _));
        self.verb == Some(Verb::Destroy)
            && !self.name.mentions(BROWSERS)
            && actions.iter().all(only_reads)
    }

    /// These go into the call's text, so that a yes to one deletion is no yes to another.
    fn identifiers(&self) -> String {
        let mut shown = Vec::new();
        for Argument { role, key, value, .. } in &self.arguments {
            if matches!(role, Role::Action | Role::Service | Role::Identifier | Role::Path) {
                shown.push(format!("{key}={value:.80}"));
            }
        }
        shown.truncate(MOST_IDENTIFIERS);
        shown.join(" ")
    }
}
