//! Checks that every backup could be restored.

use std::collections::HashSet;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::head::Head;
use crate::mark::Marks;
use crate::objects::{Address, Sweep};
use crate::{BackupId, Store, disk};

/// What [`Store::verify`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many backups are whole.
    pub whole: u64,
    /// Those with something missing, damaged, or encrypted under a key that is not here.
    pub damaged: Vec<BackupId>,
}

impl Store {
    /// Reads every object and checks it against its address. Damaged objects are forgotten, so the
    /// next backup of the same content stores it afresh, which also mends the older backups.
    pub fn verify(&self) -> Result<Verified> {
        let mut verified = Verified::default();
        let ids = self.ids()?;
        if ids.is_empty() {
            return Ok(verified);
        }
        let sweep = Sweep::begin(&self.folder, &self.key, disk::patiently())?;
        // These are read before the objects, since hooks may add to both meanwhile.
        let backups: Vec<_> = ids.into_iter().map(|id| (id, self.load(id))).collect();
        let head = Head::stored_roots(self)?;
        let mut checker = Checker { whole: sweep.check()?, marks: Marks::default() };
        for (id, backup) in backups {
            let is_whole = match backup {
                Ok(None) => continue,
                Ok(Some(backup)) => {
                    checker.is_whole(|marks| marks.add_backup(&backup, sweep.objects()))?
                }
                Err(Error::Damaged(_)) => false,
                Err(error) => return Err(error),
            };
            if is_whole {
                verified.whole += 1;
            } else {
                verified.damaged.push(id);
            }
        }
        let is_head_whole = checker.is_whole(|marks| marks.add_roots(&head, sweep.objects()))?;
        if !is_head_whole {
            disk::remove(&Head::path(self))?;
        }
        Ok(verified)
    }
}

struct Checker {
    /// The objects that could be read.
    whole: HashSet<Address>,
    /// What is known to be whole, with all that it leads to.
    marks: Marks,
}

impl Checker {
    /// Whether every object that `mark` reaches is whole.
    fn is_whole(&mut self, mark: impl FnOnce(&mut Marks) -> Result<()>) -> Result<bool> {
        let before = self.marks.position();
        let is_whole = match mark(&mut self.marks) {
            Ok(()) => {
                !self.marks.is_damaged
                    && self.marks.since(before).all(|address| self.whole.contains(address))
            }
            Err(Error::Undecryptable(_)) => false,
            Err(error) => return Err(error),
        };
        if !is_whole {
            // The next backup that shares the damage must come upon it too.
            self.marks.rewind(before);
        }
        Ok(is_whole)
    }
}
