//! What a tool that we do not know does, going by its name and its arguments.
//!
//! A tool's arguments are named for a model to understand, so the same few words recur in all of
//! them. A wrong guess should cost a checkpoint, and seldom a question.

use termaxa_parse::text::listed;
use termaxa_parse::{Call, FileUse, Shell, Tool, ToolAction};

use super::arguments::{self, Argument, Role};
use super::git;
use super::name::{Name, Verb};
use super::paths::without_file_scheme;
use super::query::looks_like_sql;
use crate::agents::json::Object;

const SHELLS: &str = "shell terminal bash sh zsh powershell pwsh cmd command commands process cli \
    tmux ssh repl";
const DEBUGGERS: &str = "debug debugger debugging dap gdb lldb";
const FILES: &str = "file files directory directories dir folder path fs filesystem notebook";
const FOLDERS: &str = "directory directories dir folder mkdir";
/// What a tool may delete from a file, and leave the file there.
const PARTS_OF_FILES: &str = "line lines cell cells symbol text block row rows column columns \
    range page pages sheet worksheet paragraph section import imports";
const SQL_ENGINES: &str = "sql postgres postgresql pg mysql mariadb sqlite mssql duckdb";
/// A query to these tools is words to find.
const LIBRARIES: &str = "doc docs documentation knowledge wiki web rag manual";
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
/// The keys that give a file's new text.
const CONTENT_KEYS: &[&str] = &["content", "contents", "file_text"];
/// Each interpreter, and the words by which a tool names its language.
const INTERPRETERS: &[(&str, &str)] = &[
    ("ipython", "ipython jupyter notebook kernel"),
    ("python", "python python3 py"),
    ("node", "javascript js node nodejs"),
    ("tsx", "typescript ts deno bun"),
    ("ruby", "ruby"),
    ("perl", "perl"),
    ("php", "php"),
    ("Rscript", "r"),
    ("osascript", "applescript osascript"),
];
/// A longer attachment is the content itself.
const MOST_PATH_BYTES: usize = 256;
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

    /// Looks for code under other keys, if the usual ones hold nothing to run.
    fn find_code(&mut self, fields: &Object<'_>) {
        let mut usual = self.arguments.iter().map(|argument| argument.role);
        if usual.any(|role| matches!(role, Role::Code | Role::Command)) || !self.runs_code() {
            return;
        }
        let is_about_code = self.name.has("code script snippet") || self.interpreter().is_some();
        let code = arguments::possible_code(fields, is_about_code && self.verb == Some(Verb::Run));
        self.arguments.retain(|argument| code.iter().all(|found| found.key != argument.key));
        self.arguments.extend(code);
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

    /// The arguments that may say where the tool works, and that are not plainly paths.
    fn possible_directories(&self) -> Vec<ToolAction> {
        let mut actions = Vec::new();
        for argument in &self.arguments {
            let may_be_one = match argument.role {
                Role::Directory => argument.is_nested,
                Role::Path => self.path_in(argument).is_none(),
                _ => false,
            };
            if may_be_one && !argument.value.is_empty() && !argument.value.contains("://") {
                actions.push(ToolAction::File(FileUse::List, argument.value.clone()));
            }
        }
        actions
    }

    fn editor_task(&self) -> Option<ToolAction> {
        let runs_task = self.name.has("run") && self.name.has("task");
        if self.provider != Provider::Agent || !runs_task {
            return None;
        }
        Some(ToolAction::EditorTask(self.first(Role::Identifier)?.to_owned()))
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

    fn runs_things(&self) -> bool {
        self.verb == Some(Verb::Run)
            || self.name.has("run exec execute")
            || self.name.mentions(SHELLS)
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

    /// A nested command may be only a part of something that is being defined, such as a workflow.
    fn commands(&self) -> Vec<ToolAction> {
        let mut lines = Vec::new();
        for argument in self.all(Role::Command) {
            if !argument.is_nested || self.runs_things() {
                lines.push(argument.value.clone());
            }
        }
        // A debugger's `program` is a file of the project's.
        if lines.is_empty() && self.runs_things() && !self.name.mentions(DEBUGGERS) {
            lines.extend(self.all(Role::Program).map(|program| program.value.clone()));
        }
        let words: Vec<_> = self.all(Role::CommandArguments).map(|word| &word.value).collect();
        let is_whole_vector = self.all(Role::CommandArguments).any(|word| word.key == "argv")
            || self.name.has("shell terminal exec spawn");
        if lines.is_empty() && !words.is_empty() && is_whole_vector && self.runs_things() {
            if self.first(Role::Code).is_none() {
                lines.push(Call::argv(&words).to_string());
            }
        } else if let [line] = lines.as_mut_slice()
            && !words.is_empty()
        {
            // One text with spaces is the rest of a line, and a list is a vector of words.
            let rest =
                if let [text] = words[..] { text.clone() } else { Call::argv(&words).to_string() };
            *line = format!("{line} {rest}");
        }
        lines.into_iter().map(|text| ToolAction::Command { text, shell: self.shell() }).collect()
    }

    fn shell(&self) -> Option<Shell> {
        let language = self.first(Role::Language).unwrap_or_default().to_ascii_lowercase();
        let language = language.trim_end_matches(".exe");
        if listed("powershell pwsh", language) || self.name.has("powershell pwsh") {
            Some(Shell::PowerShell)
        } else if language == "cmd" {
            Some(Shell::Cmd)
        } else {
            None
        }
    }

    fn runs_code(&self) -> bool {
        let is_interpreter = self.verb.is_none() && self.interpreter().is_some();
        (self.runs_things() || is_interpreter)
            && !self.only_looks()
            && !self.name.mentions(BROWSERS)
    }

    fn code(&self) -> Vec<ToolAction> {
        if !self.runs_code() {
            return Vec::new();
        }
        let language = self.first(Role::Language).unwrap_or_default().to_ascii_lowercase();
        let is_for_a_shell = listed(SHELLS, &language)
            || (language.is_empty() && self.name.has("shell bash sh zsh powershell pwsh"));
        let mut actions = Vec::new();
        for argument in self.all(Role::Code) {
            let text = argument.value.clone();
            if is_for_a_shell {
                actions.push(ToolAction::Command { text, shell: self.shell() });
            } else {
                actions.push(ToolAction::Code { text, interpreter: self.interpreter() });
            }
        }
        // Beside a path, the text is that file's content.
        if self.name.mentions(SHELLS) && self.first(Role::Path).is_none() {
            for keys in self.all(Role::Keys) {
                actions.push(ToolAction::Code { text: keys.value.clone(), interpreter: None });
            }
        }
        actions
    }

    fn interpreter(&self) -> Option<String> {
        let language = self.first(Role::Language).map(str::to_ascii_lowercase);
        for word in language.as_deref().into_iter().chain(self.name.words()) {
            if let Some((program, _)) = INTERPRETERS.iter().find(|(_, names)| listed(names, word)) {
                return Some((*program).to_owned());
            }
        }
        None
    }

    fn queries(&self) -> Vec<ToolAction> {
        // These tools talk about a query, or keep it for later.
        let is_about_a_query = self.name.has("validate format lint save saved");
        if self.verb == Some(Verb::Search) || is_about_a_query {
            return Vec::new();
        }
        let file = self.first(Role::DatabaseFile).map(str::to_owned);
        let mut actions = Vec::new();
        for argument in self.all(Role::Sql).chain(self.all(Role::Query)) {
            let text = argument.value.clone();
            if argument.role == Role::Sql || file.is_some() || self.name.mentions(SQL_ENGINES) {
                actions.push(ToolAction::Sql { text, file: file.clone() });
            } else if !self.name.has(LIBRARIES) && looks_like_sql(&text) {
                actions.push(ToolAction::Query(text));
            }
        }
        actions
    }

    /// A unified diff is not read in full, since it can change files that its headers do not name.
    fn has_patch_envelope(&self) -> bool {
        self.all(Role::Patch).chain(self.all(Role::Keys)).any(|text| is_envelope(&text.value))
    }

    fn patches(&self) -> Vec<ToolAction> {
        // Other tools are given a diff to review or to explain.
        let is_applied =
            self.name.has("apply") || matches!(self.verb, Some(Verb::Edit | Verb::Write));
        let applies_diffs = is_applied && !self.only_looks() && !self.works_elsewhere();
        let mut actions = Vec::new();
        for argument in self.all(Role::Patch).chain(self.all(Role::Keys)) {
            let is_diff = argument.role == Role::Patch && is_unified_diff(&argument.value);
            if is_envelope(&argument.value) || (is_diff && applies_diffs) {
                actions.push(ToolAction::Patch(argument.value.clone()));
            }
        }
        actions
    }

    fn file_actions(&self) -> Vec<ToolAction> {
        if let Some(transfer) = self.transfer() {
            return vec![transfer];
        }
        let has_output = self.all(Role::Output).any(|output| self.path_in(output).is_some());
        let mut actions = Vec::new();
        for argument in &self.arguments {
            let file_use = match argument.role {
                Role::Output => Some(FileUse::Write),
                Role::Attachment => Some(FileUse::Read),
                Role::LocalPath | Role::Path if self.works_elsewhere() => {
                    self.use_beside_a_service(argument)
                }
                Role::LocalPath | Role::Path if has_output => Some(FileUse::Read),
                Role::LocalPath | Role::Path => Some(self.use_of_paths()),
                Role::Destination if self.verb == Some(Verb::Write) => Some(FileUse::Write),
                _ => None,
            };
            if let Some(file_use) = file_use
                && let Some(path) = self.path_in(argument)
            {
                actions.push(ToolAction::File(file_use, path));
            }
        }
        actions
    }

    fn transfer(&self) -> Option<ToolAction> {
        if self.works_elsewhere() {
            return None;
        }
        let from = self.path_in(self.all(Role::Source).chain(self.all(Role::Path)).next()?)?;
        let to = without_file_scheme(self.first(Role::Destination)?);
        match self.verb {
            Some(Verb::Move) if !self.name.has(PARTS_OF_FILES) => Some(ToolAction::Move(from, to)),
            Some(Verb::Copy) if !self.name.has(PARTS_OF_FILES) => Some(ToolAction::Copy(from, to)),
            _ => None,
        }
    }

    /// A tool that works on a service touches a local file only to upload or to download it.
    fn use_beside_a_service(&self, argument: &Argument) -> Option<FileUse> {
        let is_local = argument.role == Role::LocalPath;
        if is_local && self.name.has("download export save get fetch pull") {
            Some(FileUse::Write)
        } else if is_local || self.verb == Some(Verb::Send) {
            Some(FileUse::Read)
        } else {
            None
        }
    }

    fn use_of_paths(&self) -> FileUse {
        let is_about_a_part = self.name.has(PARTS_OF_FILES);
        match self.verb {
            Some(Verb::List) => FileUse::List,
            Some(Verb::Create) if self.name.has(FOLDERS) => FileUse::MakeDirectory,
            Some(Verb::Create | Verb::Write | Verb::Destroy) if is_about_a_part => FileUse::Edit,
            Some(Verb::Create) if self.has_content || self.name.has(FILES) => FileUse::Write,
            Some(Verb::Write) => FileUse::Write,
            Some(Verb::Edit) => FileUse::Edit,
            Some(Verb::Destroy) if self.name.has("clear empty truncate reset discard") => {
                FileUse::Write
            }
            Some(Verb::Destroy) if self.deletes_its_paths() => FileUse::Delete,
            Some(Verb::Change) | None if self.has_content => FileUse::Write,
            _ if self.name.has("screenshot") => FileUse::Write,
            _ => FileUse::Read,
        }
    }

    /// In `delete_branch(path, name)` the path only says where the branch is.
    fn deletes_its_paths(&self) -> bool {
        self.name.has(FILES) || self.all(Role::Identifier).next().is_none()
    }

    /// The path in an argument, unless it seems to be a route, a URL or a plain word.
    fn path_in(&self, argument: &Argument) -> Option<String> {
        let path = without_file_scheme(&argument.value);
        if path.is_empty() || path.contains("://") || path.contains('\n') {
            return None;
        }
        let last_name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        let looks_like_a_file =
            last_name.contains('.') || path.starts_with('~') || path.contains("/.");
        let is_said_to_be_one = argument.key.contains("file")
            || argument.key.contains("dir")
            || argument.role == Role::LocalPath
            || (argument.role == Role::Attachment
                && path.starts_with('/')
                && path.len() < MOST_PATH_BYTES)
            || (argument.role != Role::Output && self.name.mentions(FILES));
        if looks_like_a_file || is_said_to_be_one { Some(path) } else { None }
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

    fn may_write_unnamed_files(&self, actions: &[ToolAction]) -> bool {
        let stays_away = self.works_elsewhere() || self.name.mentions(BROWSERS);
        if stays_away || self.only_looks() || self.verb == Some(Verb::Send) {
            return false;
        }
        // An agent has many tools that only talk, and their names have no verb of ours.
        if self.provider == Provider::Agent && self.verb.is_none() {
            return false;
        }
        actions.is_empty() || !actions.iter().all(is_an_exact_change)
    }
}

fn is_envelope(text: &str) -> bool {
    text.starts_with("*** Begin Patch")
}

fn is_unified_diff(text: &str) -> bool {
    text.contains("\n+++ ") || text.contains("\nrename to ")
}

/// A server may take a relative path from a folder of its own, so only a full one is exact.
fn is_an_exact_change(action: &ToolAction) -> bool {
    match action {
        ToolAction::File(FileUse::List | FileUse::Read, _) => false,
        ToolAction::File(_, path) | ToolAction::Move(_, path) | ToolAction::Copy(_, path) => {
            std::path::Path::new(path).has_root()
        }
        _ => false,
    }
}
