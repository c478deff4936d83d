//! A call of a tool that is known only by its name and its arguments.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::call::{Call, Shell};

/// What the name and the arguments of a tool say that it does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tool {
    /// Its name, with its server where the agent gives one.
    pub name: String,
    /// Whether an MCP server provides it.
    pub is_mcp: bool,
    /// Where it works, if that is not the call's directory.
    pub directory: Option<String>,
    /// The other machine or the container that it works on.
    pub host: Option<String>,
    /// What it does.
    pub actions: Vec<ToolAction>,
}

/// One thing that a [`Tool`] does. Paths are absolute, relative or under `~`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ToolAction {
    /// It runs a command line.
    Command {
        /// Its text.
        text: String,
        /// Its language, if the tool says.
        shell: Option<Shell>,
    },
    /// It runs code, or types into a program that is running.
    Code {
        /// The code.
        text: String,
        /// The program that would run it, such as `python`, if the tool says.
        interpreter: Option<String>,
    },
    /// It runs SQL.
    Sql {
        /// The statements.
        text: String,
        /// The SQLite file that they run on, if the tool names one.
        file: Option<String>,
    },
    /// It runs a query that may be SQL, or may be in any other language.
    Query(String),
    /// It applies an `apply_patch` envelope or a unified diff.
    Patch(String),
    /// It uses a path.
    File(FileUse, String),
    /// It moves the first path to the second.
    Move(String, String),
    /// It copies the first path to the second.
    Copy(String, String),
    /// It destroys something that is not a local file. The text tells which.
    Destroy(String),
    /// It may change files that it does not name, so the project needs a checkpoint.
    MayWrite,
    /// It runs the task of VS Code's that has this id.
    EditorTask(String),
    /// What it writes names this setting, which can switch hooks off.
    Sets(String),
}

/// What a tool does with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FileUse {
    /// It lists names, and reads no content.
    List,
    /// It reads content.
    Read,
    /// It writes the whole file.
    Write,
    /// It changes a part.
    Edit,
    /// It changes a part. If nothing is at the path, it looks for a file whose path ends so.
    FindAndEdit,
    /// It deletes the file or the directory.
    Delete,
    /// It makes a directory.
    MakeDirectory,
}

impl Tool {
    /// A tool of the agent's own, that works here.
    pub fn new(name: impl Into<String>, actions: Vec<ToolAction>) -> Self {
        Self { name: name.into(), actions, ..Self::default() }
    }
}

/// The name, and whatever tells one call from another. It shows no file's content.
impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_mcp {
            f.write_str("MCP ")?;
        }
        f.write_str(&self.name)?;
        if let Some(host) = &self.host {
            write!(f, " on {host}")?;
        }
        if let Some(directory) = &self.directory {
            write!(f, " in {directory}")?;
        }
        let mut separator = ": ";
        for summary in self.actions.iter().filter_map(ToolAction::summary) {
            write!(f, "{separator}{summary}")?;
            separator = "; ";
        }
        Ok(())
    }
}

impl ToolAction {
    pub(super) fn runs_a_program(&self) -> bool {
        matches!(
            self,
            Self::Command { .. } | Self::Code { .. } | Self::EditorTask(_) | Self::MayWrite
        )
    }

    fn summary(&self) -> Option<String> {
        let summary = match self {
            Self::Command { text, .. } | Self::Code { text, .. } | Self::Sql { text, .. } => {
                text.clone()
            }
            Self::Query(text) => text.clone(),
            Self::Patch(text) => Call::Patch { text: text.clone() }.to_string(),
            Self::File(FileUse::FindAndEdit, path) => format!("Edit {path}"),
            Self::File(file_use, path) => format!("{file_use:?} {path}"),
            Self::Move(from, to) => format!("Move {from} to {to}"),
            Self::Copy(from, to) => format!("Copy {from} to {to}"),
            Self::Destroy(what) | Self::EditorTask(what) => what.clone(),
            Self::Sets(setting) => format!("sets {setting}"),
            Self::MayWrite => return None,
        };
        if summary.is_empty() { None } else { Some(summary) }
    }
}
