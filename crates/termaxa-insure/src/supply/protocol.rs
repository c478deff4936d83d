//! What a store asks its supplier, and what the answers are made of.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::stored::git::GitRecord;
use crate::stored::{Intent, Reach, Stat};

/// Each is answered with a `Result<_, SupplyError>` of the type that is named here.
#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    /// `()`: keep this ledger of the session's own files.
    Ledger(Vec<u8>),
    /// [`Wanted`]
    Order,
    /// [`SeenEntry`]
    Entry(OsString),
    /// `Vec<(OsString, SeenEntry)>`
    List(OsString),
    /// `(Stat, Xattrs)`, and the file is what `Read` reads.
    Open(OsString),
    /// `Vec<u8>`, empty at the end.
    Read,
    /// `Xattrs`
    Attributes(OsString),
    /// `[u8; 32]`
    Address(OsString),
    /// `SystemTime`
    Born(OsString),
    /// `bool`: whether git holds this content.
    InGit(Vec<u8>),
    /// `(Vec<SeenRepository>, Vec<String>)`: the repositories of these checkpoints, and those that the
    /// previewed command names if `of_command`, with notes for the user.
    GitStates { checkpoints: Vec<OsString>, of_command: bool },
    /// `GitRecord`: this one, with what its command has changed in the repository at this place.
    GitEnd(OsString, Box<GitRecord>),
    /// `bool`: whether there is a pack of what the repository at this place loses. `Read` reads it.
    GitPack(OsString),
    /// `Vec<String>`: where things were that no restore may put back. Their objects join the dumps.
    GitLosses,
    /// `Option<String>`: the name of the nth dump, which is then what `Read` reads.
    Dump(usize),
}

#[derive(Serialize, Deserialize)]
pub(super) enum SupplyError {
    Absent,
    Other(String),
}

/// What the previewed command needs saved.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Wanted {
    pub(super) checkpoints: Vec<OsString>,
    pub(super) targets: Vec<(OsString, Reach, Intent)>,
    pub(super) refused: Vec<OsString>,
    pub(super) has_parts: bool,
    pub(super) irreversible: Vec<String>,
}

/// One entry, as the agent sees it.
#[derive(Serialize, Deserialize)]
pub(super) struct SeenEntry {
    pub(super) stat: Stat,
    pub(super) link: Option<OsString>,
    pub(super) is_rebuildable: bool,
}

/// One repository, as the agent sees it.
#[derive(Serialize, Deserialize)]
pub(super) struct SeenRepository {
    pub(super) location: OsString,
    pub(super) record: GitRecord,
    pub(super) targeted: bool,
    pub(super) incomplete: bool,
}
