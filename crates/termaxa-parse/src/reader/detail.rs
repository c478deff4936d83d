//! Looking costs time, and most commands only read. So a first reading does not walk a tree or open
//! a file just to learn what a program prints, and a second one does only where that could matter.

use super::Reader;
use crate::{Effect, Kind};

/// How closely a reading looks at the world.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Detail {
    /// It takes every short cut.
    #[default]
    Quick,
    /// It has taken one.
    Skipped,
    /// It takes none.
    Full,
}

impl Reader<'_> {
    /// Whether to look at the world to learn what a program prints or passes on. If not, the
    /// caller says the same with holes.
    pub(crate) fn looks_closely(&mut self) -> bool {
        if self.detail == Detail::Quick {
            self.detail = Detail::Skipped;
        }
        self.detail == Detail::Full
    }

    /// Whether a closer look could change what this reading found.
    pub(crate) fn needs_closer_look(&self) -> bool {
        let only_reads = |effect: &Effect| {
            matches!(
                effect.kind(),
                Kind::Nothing | Kind::Read | Kind::Network | Kind::RemoteRead | Kind::GitLocal
            )
        };
        self.detail == Detail::Skipped
            && !self.steps.iter().flat_map(|step| &step.effects).all(only_reads)
    }
}
