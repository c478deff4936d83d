//! The commands, code and queries that a tool runs.

use termaxa_parse::text::listed;
use termaxa_parse::{Call, Shell, ToolAction};

use super::{BROWSERS, Clues, Provider, SHELLS};
use crate::agents::json::Object;
use crate::agents::tool::arguments::{self, Role};
use crate::agents::tool::name::Verb;
use crate::agents::tool::query::looks_like_sql;

const DEBUGGERS: &str = "debug debugger debugging dap gdb lldb";
const SQL_ENGINES: &str = "sql postgres postgresql pg mysql mariadb sqlite mssql duckdb";
/// A query to these tools is words to find.
const LIBRARIES: &str = "doc docs documentation knowledge wiki web rag manual";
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

impl Clues {
    /// A nested command may be only a part of something that is being defined, such as a workflow.
    pub(super) fn commands(&self) -> Vec<ToolAction> {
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
        match (lines.as_mut_slice(), words.as_slice()) {
            (_, []) => {}
            ([], _) if self.are_arguments_a_command() => lines.push(Call::argv(&words).to_string()),
            // One text with spaces is the rest of a line, and a list is a vector of words.
            ([line], [rest]) => *line = format!("{line} {rest}"),
            ([line], _) => *line = format!("{line} {}", Call::argv(&words)),
            _ => {}
        }
        lines.into_iter().map(|text| ToolAction::Command { text, shell: self.shell() }).collect()
    }

    /// Whether a list of arguments that comes with no command starts with the program itself.
    fn are_arguments_a_command(&self) -> bool {
        let is_whole_vector = self.all(Role::CommandArguments).any(|word| word.key == "argv")
            || self.name.has("shell terminal exec spawn");
        is_whole_vector && self.runs_things() && self.first(Role::Code).is_none()
    }

    fn runs_things(&self) -> bool {
        self.verb == Some(Verb::Run)
            || self.name.has("run exec execute")
            || self.name.mentions(SHELLS)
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

    /// Looks for code under other keys, if the usual ones hold nothing to run.
    pub(super) fn find_code(&mut self, fields: &Object<'_>) {
        let mut usual = self.arguments.iter().map(|argument| argument.role);
        if usual.any(|role| matches!(role, Role::Code | Role::Command)) || !self.runs_code() {
            return;
        }
        let is_about_code = self.name.has("code script snippet") || self.interpreter().is_some();
        let code = arguments::possible_code(fields, is_about_code && self.verb == Some(Verb::Run));
        self.arguments.retain(|argument| code.iter().all(|found| found.key != argument.key));
        self.arguments.extend(code);
    }

    fn runs_code(&self) -> bool {
        let is_interpreter = self.verb.is_none() && self.interpreter().is_some();
        (self.runs_things() || is_interpreter)
            && !self.only_looks()
            && !self.name.mentions(BROWSERS)
    }

    pub(super) fn code(&self) -> Vec<ToolAction> {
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

    pub(super) fn queries(&self) -> Vec<ToolAction> {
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

    pub(super) fn editor_task(&self) -> Option<ToolAction> {
        let runs_task = self.name.has("run") && self.name.has("task");
        if self.provider != Provider::Agent || !runs_task {
            return None;
        }
        Some(ToolAction::EditorTask(self.first(Role::Identifier)?.to_owned()))
    }
}
