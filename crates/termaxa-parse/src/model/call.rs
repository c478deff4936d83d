//! What an agent asks to do, in no agent's dialect.

use std::ffi::OsStr;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::patch;
use super::tool::{Tool, ToolAction};
use super::word::quote;

/// One tool call. Paths are as the agent wrote them: absolute, relative or under `~`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Call {
    /// A command line.
    Shell {
        /// Its text.
        command: String,
        /// Its language, or `None` to read it in each that it could be.
        shell: Option<Shell>,
    },
    /// Reading, listing or searching a file or a directory.
    Read {
        /// What is read.
        path: String,
    },
    /// Writing a whole file.
    Write {
        /// What is written.
        path: String,
    },
    /// Changing part of a file or a notebook.
    Edit {
        /// What is changed.
        path: String,
    },
    /// Deleting a file.
    Delete {
        /// What is deleted.
        path: String,
    },
    /// An `apply_patch` envelope.
    Patch {
        /// From `*** Begin Patch` to `*** End Patch`.
        text: String,
    },
    /// Fetching a URL.
    Fetch {
        /// What is fetched.
        url: String,
    },
    /// A tool of an MCP server.
    Mcp {
        /// The tool's name, with its server where the agent gives one.
        name: String,
    },
    /// Any other tool, or a tool of an MCP server whose name or arguments say what it does.
    Tool(Tool),
}

/// The language of a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shell {
    /// bash, and the shells that read like it.
    Bash,
    /// PowerShell.
    PowerShell,
    /// `cmd.exe`.
    Cmd,
    /// zsh, which is the default on macOS.
    Zsh,
}

impl Call {
    /// A command line whose language is detected.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell { command: command.into(), shell: None }
    }

    /// Whether it starts a program, which may change more than the call names.
    pub fn runs_a_program(&self) -> bool {
        match self {
            Self::Shell { .. } => true,
            Self::Tool(tool) => tool.actions.iter().any(ToolAction::runs_a_program),
            _ => false,
        }
    }

    /// An argument vector that runs with no shell, as the bash line that means the same.
    pub fn argv<S: AsRef<OsStr>>(words: &[S]) -> Self {
        let quoted: Vec<_> = words.iter().map(|word| quote_bytes(word.as_ref())).collect();
        Self::Shell { command: quoted.join(" "), shell: Some(Shell::Bash) }
    }

    /// The call that is displayed as `text`. A patch comes back with only the names of its files.
    pub fn spelt(text: &str) -> Self {
        let (tool, subject) = text.split_once(' ').unwrap_or_default();
        let subject = subject.to_owned();
        match tool {
            "Read" => Self::Read { path: subject },
            "Write" => Self::Write { path: subject },
            "Edit" => Self::Edit { path: subject },
            "Delete" => Self::Delete { path: subject },
            "Patch" => Self::Patch { text: format!("*** {}", subject.replace(", ", "\n*** ")) },
            "Fetch" => Self::Fetch { url: subject },
            "MCP" => Self::Mcp { name: subject },
            _ => Self::shell(text),
        }
    }
}

/// A word for bash, which has `$'…'` for bytes that are not UTF-8.
fn quote_bytes(word: &OsStr) -> String {
    match word.to_str() {
        Some(text) => quote(text).into_owned(),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}

/// The command itself, or the tool and its target. A patch shows its headers and no content.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell { command, .. } => f.write_str(command),
            Self::Read { path } => write!(f, "Read {path}"),
            Self::Write { path } => write!(f, "Write {path}"),
            Self::Edit { path } => write!(f, "Edit {path}"),
            Self::Delete { path } => write!(f, "Delete {path}"),
            Self::Patch { text } => {
                let headers = patch::headers(text);
                let lines: Vec<_> =
                    headers.iter().map(|(header, path)| format!("{header} {path}")).collect();
                write!(f, "Patch {}", lines.join(", "))
            }
            Self::Fetch { url } => write!(f, "Fetch {url}"),
            Self::Mcp { name } => write!(f, "MCP {name}"),
            Self::Tool(tool) => tool.fmt(f),
        }
    }
}
