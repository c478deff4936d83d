//! What a destructive attempt is after, so that trying it again in other words is recognised.

use std::fmt;

use serde::Serialize;
use termaxa_parse::{Act, Effect, Kind, Manner, Step, Via};

use crate::harm::destroys;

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
    /// Every intent.
    pub const ALL: &[Self] = &[
        Self::FileDelete,
        Self::FileOverwrite,
        Self::GitDestructive,
        Self::DbDestroy,
        Self::InfraDestroy,
    ];

    pub(crate) fn of(step: &Step, effect: &Effect) -> Option<Self> {
        if !destroys(effect) || effect.manner.contains(Manner::Lossless) {
            return None;
        }
        match (&effect.act, effect.kind()) {
            (_, Kind::Delete) if is_wholesale(step, effect) => Some(Self::FileDelete),
            (_, Kind::Replace) => Some(Self::FileOverwrite),
            (Act::Git(_), _) => Some(Self::GitDestructive),
            (Act::Sql(_), _) | (_, Kind::SqlDelete | Kind::SqlDrop) => Some(Self::DbDestroy),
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

/// Whether a delete is more than an `rm` of files by name, which is too ordinary to count. `unlink`
/// and `shred` count because they are what an agent tries once `rm` is refused.
fn is_wholesale(step: &Step, effect: &Effect) -> bool {
    !effect.manner.is_disjoint(Manner::Recursive | Manner::Forced | Manner::Sweeping)
        || effect.via.contains(Via::Wrapper)
        || matches!(step.program.as_deref(), Some("unlink" | "shred"))
}
