//! What a restore is about to do, written down so that a crash cannot leave it half done.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Node, StoredPath};
use crate::BackupId;

/// One restore's changes to files. Its other parts are in the safety backup's `pending`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    /// The backup of what the restore overwrites.
    pub(crate) safety: BackupId,
    pub(crate) phase: Phase,
    /// Parents come first.
    pub(crate) steps: Vec<Step>,
    /// The directories that hold a staging folder, each on the file system of the steps that use it.
    pub(crate) anchors: Vec<StoredPath>,
    /// For the position of each step that stages something, the position of its anchor. A step
    /// below a staged directory has none, since it waits inside that directory.
    pub(crate) anchor_of: HashMap<usize, usize>,
    /// Read-only directories that are made writable for the time being, with their modes.
    pub(crate) unlocked: Vec<(StoredPath, u32)>,
}

/// How far a restore has got.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    /// Nothing of the user's has changed. After a crash, the restore is abandoned.
    Staging,
    /// All data is staged. After a crash, the restore is finished.
    Committing,
    /// A step failed. After a crash, what was changed is put back.
    Reverting,
}

/// One change to one entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) path: StoredPath,
    pub(crate) action: Action,
    pub(crate) wanted: Option<Node>,
    /// What was there when the restore was planned. Anything else is never overwritten.
    pub(crate) found: Option<Node>,
}

/// How a step gets from what it found to what it wants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action {
    Remove,
    /// Move a staged entry into place, or make a directory.
    Place,
    /// Write into the file that is there, because it has other names.
    Refill,
    /// Set only the mode, owner, attributes and time.
    Retouch,
    /// Rename the entry at this other path, of which no backup has a copy.
    MoveFrom(StoredPath),
}

impl Step {
    pub(crate) fn wants_directory(&self) -> bool {
        self.wanted.as_ref().is_some_and(Node::is_directory)
    }

    pub(crate) fn removes_directory(&self) -> bool {
        self.action != Action::Retouch && self.found.as_ref().is_some_and(Node::is_directory)
    }

    /// Whether it changes a file where it stands, and so under all of the file's names.
    pub(crate) fn mends_a_file(&self) -> bool {
        matches!(self.action, Action::Refill | Action::Retouch) && !self.wants_directory()
    }

    /// Whether it makes a directory where there is none.
    pub(crate) fn makes_directory(&self) -> bool {
        self.action == Action::Place && self.wants_directory()
    }

    /// The file or link that is written to a staging folder for it.
    pub(crate) fn staged_node(&self) -> Option<&Node> {
        match self.action {
            Action::Place | Action::Refill if !self.wants_directory() => self.wanted.as_ref(),
            _ => None,
        }
    }
}
