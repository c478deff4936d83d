//! What the two sides say to each other.
//!
//! The agent's files are named by `OsString`, because serde refuses a `PathBuf` that is not UTF-8.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use termaxa_parse::Entry;

use super::account::own_user_id;
use crate::supervisor::PreviewLimits;
use crate::{Answer, GateRequest};

/// Raise it with any change to a message or to a type inside one, the store's and the preview's
/// included. Fields are sent by position, so the two sides must agree exactly.
pub(super) const VERSION: u32 = 3;

/// The client's first frame.
#[derive(Serialize, Deserialize)]
pub(super) enum Opening {
    /// Asks the supervisor about itself.
    Status,
    /// Asks for an answer. Only the client knows its account's home and temp folders.
    Request { request: Box<GateRequest>, home: Option<OsString>, temp: Vec<OsString> },
}

/// A frame from the supervisor.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// Ends the call: this account is not served.
    Refused(String),
    /// Ends the call that [`Opening::Status`] began.
    Status(Status),
    /// Ends the call that [`Opening::Request`] began.
    Answer(Answer),
    /// Names the project and the gate's own files, before any question. The reply is `()`.
    Places { project: Option<OsString>, gate: Vec<OsString> },
    /// Asks about one path. The reply is what that method of `World` returns.
    Path(OsString, PathQuestion),
    /// Asks for a preview. The reply is its summary, or what went wrong.
    Preview(PreviewLimits),
    /// Carries a question of the backup store. The reply is bytes too.
    Store(Vec<u8>),
}

/// One of the methods of `World`.
#[derive(Serialize, Deserialize)]
pub(super) enum PathQuestion {
    Entry,
    List,
    Read { limit: usize },
    IsIgnored,
    IsTracked,
    Content,
    Worktree,
    Branch,
    IsRevision(String),
}

/// What a supervisor says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// The user id that it runs as.
    pub operator: u32,
    /// The other user ids that it answers.
    pub agents: Vec<u32>,
    /// Its state folder.
    pub state: PathBuf,
    /// The projects whose policies it holds.
    pub projects: Vec<PathBuf>,
}

impl Status {
    /// The status of a supervisor that runs as this process's user.
    pub fn new(agents: Vec<u32>, state: PathBuf, projects: Vec<PathBuf>) -> Self {
        Self { operator: own_user_id(), agents, state, projects }
    }
}

/// An [`Entry`] as it is sent, with a link's target that need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub(super) enum SentEntry {
    File { len: u64 },
    Directory,
    Symlink(OsString),
    Special,
}

impl From<Entry> for SentEntry {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::File { len } => Self::File { len },
            Entry::Directory => Self::Directory,
            Entry::Symlink(target) => Self::Symlink(target.into()),
            _ => Self::Special,
        }
    }
}

impl From<SentEntry> for Entry {
    fn from(sent: SentEntry) -> Self {
        match sent {
            SentEntry::File { len } => Self::File { len },
            SentEntry::Directory => Self::Directory,
            SentEntry::Symlink(target) => Self::Symlink(target.into()),
            SentEntry::Special => Self::Special,
        }
    }
}
