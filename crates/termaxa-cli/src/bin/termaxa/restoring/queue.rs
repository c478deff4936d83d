//! Restores that are started at once take their turns, so that each plans from the other's result.

use termaxa_cli::Failure;
use termaxa_insure::{BackupId, RestoreLock};

use super::Backups;
use crate::progress::spinning;

/// The right to plan and make a restore in some projects.
pub(crate) struct Queue<'a> {
    projects: Vec<&'a Backups>,
    locks: Vec<RestoreLock>,
}

impl<'a> Queue<'a> {
    /// Waits for the restores that are under way. Call it before planning.
    pub(crate) fn join(projects: &'a [Backups]) -> Result<Self, Failure> {
        let mut projects: Vec<&Backups> = projects.iter().collect();
        // Every process locks in the same order, so that no two wait for each other.
        projects.sort_by(|first, second| first.state.id().cmp(second.state.id()));
        projects.dedup_by(|later, first| later.state.id() == first.state.id());
        let mut queue = Self { projects, locks: Vec::new() };
        queue.lock()?;
        Ok(queue)
    }

    /// Lets other restores go first while a person thinks. It fails if one did, and the answer is yes.
    pub(super) fn step_aside_for(&mut self, ask: impl FnOnce() -> bool) -> Result<bool, Failure> {
        let before = self.last_restores()?;
        self.leave();
        if !ask() {
            return Ok(false);
        }
        self.lock()?;
        if self.last_restores()? != before {
            return Err(Failure::usage(
                "another restore ran while this one waited for your answer, so nothing was changed",
                "Run it again.",
            ));
        }
        Ok(true)
    }

    pub(super) fn leave(&mut self) {
        self.locks.clear();
    }

    fn lock(&mut self) -> Result<(), Failure> {
        for backups in &self.projects {
            let lock = spinning("waiting for another restore", || backups.store.lock_restores())?;
            self.locks.push(lock);
        }
        Ok(())
    }

    fn last_restores(&self) -> Result<Vec<Option<BackupId>>, Failure> {
        let mut ids = Vec::new();
        for backups in &self.projects {
            ids.push(backups.store.last_restore()?);
        }
        Ok(ids)
    }
}
