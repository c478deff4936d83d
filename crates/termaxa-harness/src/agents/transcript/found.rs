//! What is found in a transcript.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use termaxa_parse::Call;

use crate::Agent;

/// A tool call that a transcript shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// What the agent asked for.
    pub call: Call,
    /// Where it would run.
    pub cwd: PathBuf,
    /// The session that it belongs to.
    pub session: Arc<Session>,
    /// The id that a hook was given for it, where the transcript has that.
    pub id: Option<String>,
    /// When, in milliseconds since 1970.
    pub at: Option<u64>,
    /// Its line in the file, counted from 1.
    pub line: u64,
    /// The branch that was checked out, where the transcript has that.
    pub(in crate::agents) branch: Option<String>,
    /// Whether an earlier transcript of the same replay had this very call.
    pub(in crate::agents) is_repeat: bool,
    /// The whole text that a file tool wrote.
    pub(in crate::agents) written: Option<String>,
    /// The id of the script that it is part of, in Codex's code mode.
    pub(super) script: Option<String>,
}

/// One run of an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Session {
    /// Which agent. `None` in a plain list of commands.
    pub agent: Option<Agent>,
    /// The id that its hooks were given.
    pub id: Option<String>,
    /// Its first directory, which stands for its project.
    pub directory: PathBuf,
    /// Its transcript.
    pub file: PathBuf,
}

/// What [`read`](super::read) finds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Found {
    /// A tool call.
    Call(Sighting),
    /// Something that could not be read, and may have held calls.
    Unread(Unread),
    /// This many more bytes have been read.
    Progress(u64),
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unread {
    /// The file.
    pub file: String,
    /// The line, unless it is the whole file.
    pub line: Option<u64>,
    /// Why. It never quotes the file.
    pub why: String,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.why),
            None => write!(f, "{}: {}", self.file, self.why),
        }
    }
}
