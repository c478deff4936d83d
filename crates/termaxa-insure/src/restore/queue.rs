//! One restore at a time. A plan that is made while another restore is under way would take that
//! one's work for somebody's later edits.

use crate::backup::unhurried_budget;
use crate::disk::Lock;
use crate::error::Result;
use crate::{BackupId, Store};

/// Keeps other processes from planning or making a restore, until it is dropped.
#[derive(Debug)]
pub struct RestoreLock {
    _alone: Option<Lock>,
}

impl Store {
    /// Waits until no other process plans or makes a restore here. Do not hold the lock while a
    /// person thinks: let go, and compare [`Store::last_restore`] afterwards.
    pub fn lock_restores(&self) -> Result<RestoreLock> {
        if !self.manifests().exists() {
            return Ok(RestoreLock { _alone: None });
        }
        let lock = Lock::exclusive(&self.folder.join("plan.lock"), unhurried_budget().deadline)?;
        Ok(RestoreLock { _alone: Some(lock) })
    }

    /// The backup of the newest restore.
    pub fn last_restore(&self) -> Result<Option<BackupId>> {
        for id in self.ids()?.into_iter().rev() {
            if self.load_if_sound(id)?.is_some_and(|backup| backup.reversal().is_some()) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}
