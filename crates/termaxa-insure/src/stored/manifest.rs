//! A backup's manifest. The backup exists from the moment that this is on disk.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize, Serializer};

use super::{Node, Omission, Part, Reach, Root, Time, Totals};
use crate::objects::Blob;
use crate::{BackupId, Span};

/// A command longer than this is cut short in its manifest.
const COMMAND_CHARACTERS: usize = 2000;

/// What was saved before one command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backup {
    /// Its id. Ids rise in the order in which backups begin.
    pub id: BackupId,
    /// What the clock said then. Format 1 had only the id to go by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) began: Option<Time>,
    /// Why it was taken.
    pub origin: Origin,
    /// The command, as the caller redacted it. A turn has its prompt here, and a checkpoint its name.
    pub command: String,
    /// The agent's session.
    pub session: Option<String>,
    /// The agent's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The first backup of its turn, unless it is that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<BackupId>,
    /// In a turn's own backup, the agent's id for the turn, or else its prompt's mark. It is the same in every project that the turn reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) turn_key: Option<String>,
    /// The top of the work tree that the call was made in, relative to the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) work_tree: Option<String>,
    /// Whether the call was one of an agent's tools that write a file, and not a command.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_file_tool: bool,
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
    /// How many files that did not fit were given a link in the store, which survives their deletion.
    #[serde(default)]
    pub linked: u64,
    /// How many entries of its checkpoints did not fit and have no link, less any that git is known to
    /// hold. Opaque code can delete these for good.
    #[serde(default)]
    pub unprotected: u64,
    /// Whether a checkpointed repository's `.git` was too large for a spare copy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_history: bool,
    /// What else a person should know about it, a sentence each.
    pub notes: Vec<String>,
    /// What the command did, if the agent reported its end.
    pub outcome: Option<Outcome>,
    /// Whether a supervisor took it from what the agent's side supplied.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub supplied: bool,
    /// Whether the command awaited a person's yes, and has not been heard of since.
    pub(crate) asked: bool,
    /// Whether the command would have been held, had the gate not only been observing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) waved_through: bool,
    /// Whether the command was left running, so that no end will be reported.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) background: bool,
    /// The [`Snapshot`](super::Snapshot).
    pub(crate) before: Blob,
    pub(crate) parts: Vec<Part>,
    /// If it was taken before a restore: what that does to parts, which the journal may need again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pending: Option<Blob>,
    /// If it was taken before a restore: what that took back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reversal: Option<Reversal>,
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
        /// The backup, or the newest of several.
        of: BackupId,
        /// Whether all of it was, as opposed to some paths.
        whole: bool,
    },
    /// Paths were about to be restored by name.
    Restore,
    /// A turn was about to make its first call, or to go on after it had ended.
    Turn,
    /// The same, for a session that has given no sign of turns.
    Session,
    /// The user asked for a checkpoint.
    Named,
}

impl Origin {
    /// Whether it is a checkpoint around a turn.
    pub fn is_a_turn(self) -> bool {
        matches!(self, Self::Turn | Self::Session)
    }
}

/// What a restore took back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reversal {
    /// The backups whose changes it reverted, oldest first.
    pub(crate) reverts: Vec<BackupId>,
    /// The paths that it was limited to, if any.
    pub(crate) paths: Vec<String>,
    /// Whether it left something that `--force` could still restore.
    pub(crate) has_conflicts: bool,
    /// The span that it was asked for, if it was not a single command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) span: Option<Span>,
    /// The backup of a restore in another project, if both were one step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) along_with: Option<BackupId>,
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
    /// Files, commits and databases that it destroyed, and that only this backup now holds.
    pub only_copies: u64,
    /// The files among those of which nothing at all is left.
    #[serde(default)]
    pub(crate) wiped: u64,
    #[serde(flatten)]
    pub(crate) detail: OutcomeDetail,
}

/// Where an outcome's changes to files are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum OutcomeDetail {
    Settled {
        /// When the command's end was reported.
        ended: Time,
        /// A list of [`StoredChange`](super::StoredChange), unless there were none.
        changes: Option<Blob>,
    },
    /// Version 1 stored a second snapshot, and what it takes to find each change's owner.
    VersionOne {
        /// The same roots as in the snapshot, afterwards.
        after: Blob,
        /// The last backup that began while the command ran.
        overlapped_by: Option<BackupId>,
        /// Until when the command surely had not started, if that was after its backup.
        waited_until: Option<Time>,
    },
}

impl Backup {
    /// The manifest of `roots`, whose snapshot is `before`, with nothing else filled in.
    pub(crate) fn new(
        id: BackupId,
        origin: Origin,
        command: &str,
        roots: &[Root],
        before: Blob,
    ) -> Self {
        let work = roots.iter().filter(|root| !matches!(root.reach, Reach::History(_)));
        let totals: Totals = work.flat_map(|root| &root.node).map(Node::totals).sum();
        Self {
            id,
            origin,
            command: command.chars().take(COMMAND_CHARACTERS).collect(),
            session: None,
            agent: None,
            turn: None,
            turn_key: None,
            work_tree: None,
            is_file_tool: false,
            checkpoint: roots.iter().any(|root| root.reach == Reach::Checkpoint),
            files: totals.files,
            bytes: totals.bytes,
            stored: 0,
            missed: totals.missed,
            linked: 0,
            unprotected: 0,
            lacks_history: false,
            began: Some(Time::now()),
            not_saved: Vec::new(),
            notes: Vec::new(),
            outcome: None,
            supplied: false,
            asked: false,
            waved_through: false,
            background: false,
            before,
            parts: Vec::new(),
            pending: None,
            reversal: None,
        }
    }

    /// When it began.
    pub fn time(&self) -> SystemTime {
        self.began.map_or(self.id.time(), SystemTime::from)
    }

    /// Whether everything that the command is known to change was saved.
    pub fn covers_targets(&self) -> bool {
        let lacks_objects =
            self.parts.iter().any(|it| matches!(it, Part::Git(git) if git.incomplete));
        !lacks_objects && !self.not_saved.iter().any(|item| item.is_target)
    }

    /// Whether it is worth a line in a list of backups. A turn's checkpoints belong to the timeline,
    /// and an undo that could restore nothing leaves a backup only to say that it was tried.
    pub fn is_listed(&self) -> bool {
        let is_an_attempt = matches!(self.origin, Origin::Undo { .. }) && self.changed_nothing();
        !is_an_attempt && !self.origin.is_a_turn()
    }

    /// What it holds: any of `checkpoint`, `files`, `git` and the kinds of database.
    pub fn kinds(&self) -> Vec<&'static str> {
        let mut kinds: Vec<_> = self.parts.iter().filter_map(Part::kind).collect();
        if self.checkpoint {
            kinds.insert(0, "checkpoint");
        } else if self.files > 0 || kinds.is_empty() {
            kinds.insert(0, "files");
        }
        kinds.dedup();
        if self.supplied {
            kinds.push("agent-supplied");
        }
        kinds
    }

    /// Whether its command is known to have ended without changing anything.
    pub fn changed_nothing(&self) -> bool {
        self.outcome.is_some_and(|outcome| outcome.is_empty())
    }

    /// When its command's end was reported, if that is known.
    pub(crate) fn ended(&self) -> Option<Time> {
        match self.outcome?.detail {
            OutcomeDetail::Settled { ended, .. } => Some(ended),
            OutcomeDetail::VersionOne { .. } => None,
        }
    }

    /// Equal for the backups of restores in several projects that were one step.
    pub fn step(&self) -> BackupId {
        self.reversal.as_ref().and_then(|reversal| reversal.along_with).unwrap_or(self.id)
    }

    /// What the restore that it was taken for took back. Version 1 told that by the origin alone.
    pub(crate) fn reversal(&self) -> Option<Reversal> {
        match (&self.reversal, self.origin) {
            (Some(reversal), _) => Some(reversal.clone()),
            (None, Origin::Rollback(of) | Origin::Undo { of, whole: true }) => {
                Some(Reversal { reverts: vec![of], ..Reversal::default() })
            }
            (None, _) => None,
        }
    }
}

impl Outcome {
    /// Whether the command changed nothing.
    pub fn is_empty(&self) -> bool {
        self.created + self.changed + self.deleted + self.other == 0
    }
}

/// JSON has no spelling for a name that is not UTF-8. The snapshot has the exact one.
pub(crate) fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
