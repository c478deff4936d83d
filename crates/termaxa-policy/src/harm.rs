//! What an effect costs, whatever any rule says about it.

use std::fmt;

use enumset::{EnumSet, enum_set};
use serde::Serialize;
use termaxa_parse::{Act, Content, Database, Effect, Kind, Manner, Place, Step, Target, Via};

pub(crate) const CHANGES: EnumSet<Kind> =
    enum_set!(Kind::Create | Kind::Edit | Kind::Replace | Kind::Move | Kind::Delete | Kind::Chmod);
pub(crate) const READS: EnumSet<Kind> =
    enum_set!(Kind::Nothing | Kind::Read | Kind::Network | Kind::RemoteRead | Kind::SqlRead);

/// The path that gives an effect its place: a file, a repository or a SQLite database.
pub(crate) fn target_of(effect: &Effect) -> Option<&Target> {
    match &effect.act {
        Act::File { target, .. } => Some(target),
        Act::Git(change) if effect.kind() != Kind::Push => Some(&change.directory),
        Act::Sql(statement) => match &statement.database {
            Database::Sqlite { file, .. } => Some(file),
            _ => None,
        },
        _ => None,
    }
}

pub(crate) fn place_of(effect: &Effect) -> Option<Place> {
    target_of(effect).map(|target| target.place)
}

pub(crate) fn is_scratch(effect: &Effect) -> bool {
    matches!(place_of(effect), Some(Place::Temp | Place::Rebuildable))
}

/// Whether something goes that somebody may want back.
pub(crate) fn destroys(effect: &Effect) -> bool {
    let content = effect.target().and_then(|target| target.content);
    !is_scratch(effect)
        && match effect.kind() {
            Kind::Delete => content != Some(Content::Created),
            Kind::Replace => {
                !matches!(content, Some(Content::Created | Content::Rewritten | Content::Committed))
            }
            Kind::Chmod | Kind::GitRewrite => effect.manner.contains(Manner::Unbounded),
            Kind::Push => {
                !effect.manner.is_disjoint(Manner::Forced | Manner::Leased | Manner::Deleting)
            }
            Kind::GitDiscard | Kind::GitDeleteRef | Kind::GitPrune => true,
            Kind::SqlDelete | Kind::SqlDrop | Kind::RemoteDestroy | Kind::Wipe => true,
            _ => false,
        }
}

/// What a destructive attempt is after, across spellings and shells. The circuit breaker counts these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Intent {
    /// A recursive, forced or wholesale delete.
    FileDelete,
    /// Replacing a file's only copy.
    FileOverwrite,
    /// Discarding git work, or forcing a push.
    GitDestructive,
    /// Dropping or emptying tables.
    DbDestroy,
    /// Destroying remote resources.
    InfraDestroy,
}

impl Intent {
    pub(crate) fn of(step: &Step, effect: &Effect) -> Option<Self> {
        let is_wholesale = || {
            !effect.manner.is_disjoint(Manner::Recursive | Manner::Forced | Manner::Sweeping)
                || effect.via.contains(Via::Wrapper)
                || matches!(step.program.as_deref(), Some("unlink" | "shred"))
        };
        match (&effect.act, effect.kind()) {
            _ if !destroys(effect) => None,
            (_, Kind::Delete) => is_wholesale().then_some(Self::FileDelete),
            (_, Kind::Replace) => Some(Self::FileOverwrite),
            (Act::Git(_), _) => Some(Self::GitDestructive),
            (Act::Sql(_), _) => Some(Self::DbDestroy),
            (Act::Resource { .. }, _) => Some(Self::InfraDestroy),
            _ => None,
        }
    }

    /// Its name in the record, as `file-delete`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::FileDelete => "file-delete",
            Self::FileOverwrite => "file-overwrite",
            Self::GitDestructive => "git-destructive",
            Self::DbDestroy => "db-destroy",
            Self::InfraDestroy => "infra-destroy",
        }
    }
}

impl fmt::Display for Intent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
