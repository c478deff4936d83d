//! A backup's manifest. The backup exists from the moment that this is on disk.

use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};

use crate::BackupId;
use crate::objects::Blob;
use crate::part::Part;
use crate::stored::{Omission, Time};

/// How many paths a manifest lists by name.
pub(crate) const NAMED: usize = 20;

/// What was saved before one command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backup {
    /// Its id, which also gives its time.
    pub id: BackupId,
    /// Why it was taken.
    pub origin: Origin,
    /// The command, as the caller redacted it.
    pub command: String,
    /// The agent's session.
    pub session: Option<String>,
    /// Whether it holds the whole project, as opposed to the command's known targets alone.
    pub checkpoint: bool,
    /// The files and links that it holds.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
    /// What it added to the store, after compression and less what was there already.
    pub stored: u64,
    /// How many files and directories should have been saved and were not.
    pub missed: u64,
    /// The first few of those, known targets first.
    pub not_saved: Vec<NotSaved>,
    /// Other ways back, such as a commit that `git stash apply` takes.
    pub notes: Vec<String>,
    /// What the command did, if the agent reported its end.
    pub outcome: Option<Outcome>,
    /// Whether a supervisor took it from what the agent's side supplied.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub supplied: bool,
    pub(crate) asked: bool,
    /// The [`Snapshot`].
    pub(crate) before: Blob,
    pub(crate) parts: Vec<Part>,
    /// If this undoes a restore: what that does to parts, which its journal may need again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pending: Option<Blob>,
}

/// Why a backup was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// A command was about to run.
    Command,
    /// The project was set up.
    Baseline,
    /// A ripcord point was set.
    RipcordPoint,
    /// The ripcord was about to be pulled.
    RipcordPull,
    /// This backup was about to be rolled back.
    Rollback(BackupId),
    /// This backup's command was about to be undone, whole or in part.
    #[non_exhaustive]
    Undo {
        /// The backup.
        of: BackupId,
        /// Whether all of it was.
        whole: bool,
    },
}

/// Something that a backup does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NotSaved {
    /// Where it is.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// Why it is not held.
    pub why: Omission,
    /// Whether the command is known to change it, as opposed to its being part of a checkpoint.
    pub is_target: bool,
}

/// What a command did, in numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Entries that it created.
    pub created: u64,
    /// Entries whose content or attributes it changed.
    pub changed: u64,
    /// Entries that it deleted.
    pub deleted: u64,
    /// Changes to repositories and databases.
    pub other: u64,
    /// Files that it deleted or replaced, and whose content only this backup now holds.
    pub only_copies: u64,
    /// The same roots as in the snapshot, afterwards.
    pub(crate) after: Blob,
    /// The last backup that began while the command ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) overlapped_by: Option<BackupId>,
    /// Until when the command surely had not started, if that was after its backup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) waited_until: Option<Time>,
}

impl Backup {
    /// Whether everything that the command is known to change was saved.
    pub fn covers_targets(&self) -> bool {
        !self.not_saved.iter().any(|item| item.is_target)
    }

    /// What it holds: any of `checkpoint`, `files`, `git` and the kinds of database.
    pub fn kinds(&self) -> Vec<&'static str> {
        let parts = self.parts.iter().filter_map(Part::kind);
        let mut kinds: Vec<_> = parts.collect();
        if self.checkpoint {
            kinds.insert(0, "checkpoint");
        } else if self.files > 0 || kinds.is_empty() {
            kinds.insert(0, "files");
        }
        kinds.dedup();
        kinds.extend(self.supplied.then_some("agent-supplied"));
        kinds
    }
}

impl Outcome {
    /// Whether the command changed nothing.
    pub fn is_empty(&self) -> bool {
        self.created + self.changed + self.deleted + self.other == 0
    }
}

/// JSON has no spelling for a name that is not UTF-8. The snapshot has the exact one.
pub(crate) fn lossy<S: Serializer>(path: &std::path::Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}
