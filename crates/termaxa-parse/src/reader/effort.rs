//! How long and how closely to read. A hook that answers late is ignored, so every reading must end
//! soon, whatever it is given.

use super::Reader;
use crate::{Cause, Kind, Limit, limits};

/// How closely a pass looks at the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// It takes every short cut, and has met none yet.
    Quick,
    /// It takes every short cut, and has taken one.
    Skipped,
    /// It takes none.
    Full,
}

/// How much of the limits a reading has used.
#[derive(Default)]
pub(super) struct Budget {
    depth: usize,
    work: usize,
    is_exhausted: bool,
}

impl Reader<'_> {
    /// Whether to look at the world to learn what a program prints or passes on. If not, the
    /// caller says the same with holes, and the short cut is noted.
    pub(crate) fn looks_closely(&mut self) -> bool {
        if self.detail == Detail::Quick {
            self.detail = Detail::Skipped;
        }
        self.detail == Detail::Full
    }

    /// Whether a closer look could change the verdict on what this pass found.
    pub(crate) fn needs_closer_look(&self) -> bool {
        let harmless =
            Kind::Nothing | Kind::Read | Kind::Network | Kind::RemoteRead | Kind::GitLocal;
        let mut effects = self.steps.iter().flat_map(|step| &step.effects);
        self.detail == Detail::Skipped && effects.any(|effect| !harmless.contains(effect.kind()))
    }

    /// Whether a limit has ended the reading. Loops check this to stop early.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.budget.is_exhausted
    }

    /// Takes `work` from the budget of [`limits::WORK`], and tells whether reading may go on.
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        self.budget.work = self.budget.work.saturating_add(work);
        if self.budget.work > limits::WORK && !self.is_exhausted() {
            self.give_up(Limit::Time);
        }
        !self.is_exhausted()
    }

    /// Ends the reading, with an effect that names the limit, so that the rest cannot pass unseen.
    pub(super) fn give_up(&mut self, limit: Limit) {
        self.unknown(Cause::Limit(limit));
        self.budget.is_exhausted = true;
    }

    /// Reads one level further in, unless that is past the limit.
    pub(crate) fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        if self.descend() {
            read(self);
            self.ascend();
        }
    }

    /// The first half of [`Self::deeper`]. If it gives `true`, the caller must [`Self::ascend`].
    pub(crate) fn descend(&mut self) -> bool {
        if self.budget.depth >= limits::NESTING {
            self.unknown(Cause::Limit(Limit::Nesting));
            return false;
        }
        self.budget.depth += 1;
        true
    }

    pub(crate) fn ascend(&mut self) {
        self.budget.depth -= 1;
    }
}
