//! What a store asks its supplier, and what the answers are made of.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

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
    /// `Vec<String>`: what git's state is before it loses something. Its objects join the dumps.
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
