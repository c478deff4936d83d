//! What a restore tells the user: what it does, what it leaves, and why.

use std::fmt;
use std::path::Path;

use crate::{BackupId, Omission};

/// One thing that a restore does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// What happens.
    pub kind: EditKind,
    /// The path that it happens to, relative to the project if it is in it. For
    /// [`EditKind::Other`] it is a sentence.
    pub what: String,
}

/// What a restore does to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// It is missing, and comes back.
    BringBack,
    /// It was moved away, and is moved back.
    MoveBack,
    /// What is there gives way to what was.
    Overwrite,
    /// The command's lines go, and later edits to other lines stay.
    Merge,
    /// Its mode, owner, attributes or time are put back.
    Attributes,
    /// It is removed.
    Remove,
    /// Something happens to a repository or a database.
    Other,
}

/// Something that differs from the backup, and is left as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leftover {
    /// Its path, relative to the project if it is in it, or else a description.
    pub what: String,
    /// Why it is left.
    pub why: Obstacle,
}

/// Why something is not restored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// The backup does not hold it.
    NotSaved(Omission),
    /// Retention has removed the backups of these calls.
    Evicted,
    /// The backup did not look into this directory, so nobody knows what the command did there.
    Unchecked(Omission),
    /// It changed again after the command.
    LaterWork,
    /// It belongs with this other thing, which stays as it is.
    GoesWith(String),
    /// The command moved it here from a place that the backup does not cover.
    MovedIn,
    /// This process has it open.
    InUse(String),
    /// A link or a file stands where one of its directories was.
    Blocked,
    /// A directory with other files in it stands in its place.
    Displaced,
    /// The user may not change it, or the directory that it is in.
    NotWritable,
    /// What is there now cannot be saved first.
    Uninsurable(Omission),
    /// It changed between the plan and the restore.
    Overtaken,
    /// It was restored, and is not as it should be when it is read back.
    NotAsWanted,
    /// The description is the whole reason.
    Explained {
        /// Whether `--force` would restore it.
        can_be_forced: bool,
    },
    /// It was there at the time that was asked for, and no backup saw it before it changed again.
    Unseen,
    /// It may be somebody else's work.
    Unsure,
    /// It is known to be somebody else's work.
    Outside,
    /// It is a log that has only grown. A running program still writes to it, or git ignores it.
    GrowingLog,
    /// A build or an install makes it, so no backup has it or it has been made again since.
    Rebuildable,
}

/// How much a leftover matters, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// There is no way to get it back.
    Lost,
    /// It is in the backup, and something is in the way.
    Conflict,
    /// It is kept on purpose.
    Kept,
}

/// What a restore did, as read back from the disk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The backup of what it overwrote, which undoes it.
    pub safety: BackupId,
    /// What it planned and did not achieve.
    pub failures: Vec<Leftover>,
    /// Whether all that the commands took is back.
    pub is_complete: bool,
}

impl EditKind {
    /// The words that stand before its subject in a list.
    pub fn label(self) -> &'static str {
        match self {
            Self::BringBack => "bring back",
            Self::MoveBack => "move back",
            Self::Overwrite => "overwrite",
            Self::Merge => "merge",
            Self::Attributes => "attributes",
            Self::Remove => "remove",
            Self::Other => "also",
        }
    }
}

impl Severity {
    /// The word that stands before a leftover in a list.
    pub fn label(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Conflict => "conflict",
            Self::Kept => "keep",
        }
    }
}

impl Leftover {
    /// One that a sentence explains, and that `--force` would not restore.
    pub(super) fn explained(sentence: String) -> Self {
        Self { what: sentence, why: Obstacle::Explained { can_be_forced: false } }
    }
}

impl Obstacle {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        match self {
            Self::NotSaved(_) | Self::Evicted => Severity::Lost,
            Self::Unchecked(_)
            | Self::Unseen
            | Self::Unsure
            | Self::Outside
            | Self::GrowingLog
            | Self::Rebuildable => Severity::Kept,
            _ => Severity::Conflict,
        }
    }

    /// Whether something that the command took or did may still not be undone.
    pub(crate) fn is_a_failure(&self) -> bool {
        !matches!(self, Self::Outside | Self::GrowingLog | Self::Rebuildable)
    }

    /// Whether `--force` gets past it.
    pub(super) fn can_be_forced(&self) -> bool {
        matches!(
            self,
            Self::LaterWork
                | Self::MovedIn
                | Self::Unsure
                | Self::Explained { can_be_forced: true }
        )
    }

    /// Whether the same restore can succeed later, forced or once the user has cleared the way.
    pub(super) fn can_be_overcome(&self) -> bool {
        self.is_a_failure()
            && !matches!(
                self,
                Self::NotSaved(_) | Self::Evicted | Self::Unchecked(_) | Self::Unseen
            )
    }
}

impl fmt::Display for Leftover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;
        match &self.why {
            Obstacle::NotSaved(why) => write!(f, ": not in the backup: {why}"),
            Obstacle::Unchecked(why) => {
                write!(f, ": not known to be unchanged, and not in the backup: {why}")
            }
            Obstacle::Evicted => f.write_str(": no longer in the store, because of `retention`"),
            Obstacle::LaterWork => f.write_str(": changed again after the command"),
            Obstacle::GoesWith(other) => write!(f, ": goes with {other}, which stays as it is"),
            Obstacle::MovedIn => {
                f.write_str(": moved here from outside the backup, so this may be the only copy")
            }
            Obstacle::InUse(process) => write!(f, ": in use by {process}"),
            Obstacle::Blocked => f.write_str(": a link or a file stands where its directory was"),
            Obstacle::Displaced => {
                f.write_str(": a folder with other files stands there. Move it, and undo again")
            }
            Obstacle::NotWritable => f.write_str(": you may not change it or its directory"),
            Obstacle::Uninsurable(why) => {
                write!(f, ": what is there now cannot be saved first: {why}")
            }
            Obstacle::Overtaken => f.write_str(": changed just now, so left as it is"),
            Obstacle::NotAsWanted => f.write_str(": differs from the backup when it is read back"),
            Obstacle::Explained { .. } => Ok(()),
            Obstacle::Unseen => f.write_str(": it was there then, but no backup saw how"),
            Obstacle::Unsure => f.write_str(": may be later work"),
            Obstacle::Outside => f.write_str(": not the command's change"),
            Obstacle::GrowingLog => f.write_str(": a log, which has only grown"),
            Obstacle::Rebuildable => {
                f.write_str(": rebuildable, so left to your next build or install")
            }
        }
    }
}

/// What a person can do about `leftovers`.
pub(super) fn advice(leftovers: &[Leftover]) -> Option<&'static str> {
    let obstacles = || leftovers.iter().map(|leftover| &leftover.why);
    if obstacles().any(|why| matches!(why, Obstacle::InUse(_))) {
        Some("Stop that program, and run this again.")
    } else if obstacles().any(|why| *why == Obstacle::Unsure) {
        Some("To revert what is kept too, name its path or pass --force.")
    } else if obstacles().any(Obstacle::can_be_forced) {
        Some("Later work is kept. --force overwrites it, after backing it up.")
    } else {
        None
    }
}

/// A path relative to the project, if it is in it.
pub(crate) fn shown(path: &Path, project: &Path) -> String {
    match path.strip_prefix(project) {
        Ok(inside) if inside != Path::new("") => inside.display().to_string(),
        _ => path.display().to_string(),
    }
}
