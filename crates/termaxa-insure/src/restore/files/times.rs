//! The time that a missing file comes back with.
//!
//! That is its own, unless other content has stood in its place since. A build may have used that
//! content, and would take an older file for one that it has already seen.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{FilePlan, Item};
use crate::Store;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::restore::decide::Fate;
use crate::stored::{Action, Node, Time};

impl FilePlan<'_> {
    /// Gives the present time to each missing file whose stand-in a later command or restore removed.
    pub(super) fn freshen_replaced_files(
        &mut self,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let missing = self.items.values().filter(|item| item.file_to_bring_back().is_some());
        let Some(oldest) = missing.map(|item| item.history.snapshot.0).min() else { return Ok(()) };
        let mut replaced: HashSet<PathBuf> = HashSet::new();
        for backup in store.backups_after(oldest)? {
            if backup.outcome.is_none_or(|outcome| outcome.deleted == 0) {
                continue;
            }
            for change in if_sound(store.file_changes(&backup, objects))?.unwrap_or_default() {
                let wanted = self.items.get(&change.path).and_then(Item::file_to_bring_back);
                if let (Some(wanted), Some(stand_in)) = (wanted, &change.before)
                    && !wanted.same_content(stand_in)
                {
                    replaced.insert(change.path);
                }
            }
        }
        let now = Time::now();
        for path in replaced {
            if let Some(item) = self.items.get_mut(&path)
                && let Fate::Change { wanted: Some(wanted), .. } = &mut item.fate
            {
                wanted.stat.modified = now;
            }
        }
        Ok(())
    }
}

impl Item {
    fn file_to_bring_back(&self) -> Option<&Node> {
        let Fate::Change { action: Action::Place, wanted: Some(wanted), .. } = &self.fate else {
            return None;
        };
        // A new time would also reach the other names of a hard link.
        let is_plain_file = wanted.content().is_some() && !wanted.stat.linked;
        if self.now.is_none() && is_plain_file { Some(wanted) } else { None }
    }
}
