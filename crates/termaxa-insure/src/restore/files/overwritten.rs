//! Which files a forced restore takes from somebody other than the calls that it reverts.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{FilePlan, Item};
use crate::changes::is_small_file;
use crate::committed::Committed;
use crate::error::{Result, if_sound};
use crate::objects::{Blob, Objects};
use crate::restore::decide::Fate;
use crate::restore::units::UnitKind;
use crate::stored::{Node, Owner};
use crate::{BackupId, Store};

impl FilePlan<'_> {
    /// The files whose present content will exist only in the restore's own backup.
    pub(in crate::restore) fn find_overwritten_work(
        &self,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<HashSet<PathBuf>> {
        let mut arriving = HashSet::new();
        let mut candidates = Vec::new();
        for (path, item) in &self.items {
            let Fate::Change { wanted, .. } = &item.fate else { continue };
            arriving.extend(wanted.as_ref().and_then(Node::content));
            let is_in_a_folder_unit =
                self.units.iter().any(|unit| unit.kind != UnitKind::Sqlite && unit.contains(path));
            let keeps_later_work =
                !Node::same_content_or_both_absent(wanted.as_ref(), item.history.before());
            if let Some(now) = &item.now
                && let Some(content) = now.content()
                && now.stat.size > 0
                && !is_in_a_folder_unit
                && !keeps_later_work
            {
                candidates.push((path, item, now, content));
            }
        }
        candidates.retain(|(.., content)| !arriving.contains(content));

        let mut found = HashSet::new();
        let oldest = candidates.iter().map(|(_, item, ..)| item.history.snapshot.0).min();
        let Some(oldest) = oldest else { return Ok(found) };
        let by_calls = contents_left_since(oldest, store, objects)?;
        let git = Committed::open(&store.project);
        for (path, item, now, content) in candidates {
            if item.has_only_its_calls_work() && by_calls.contains(&content) {
                continue;
            }
            let is_in_git = git.as_ref().is_some_and(|git| {
                is_small_file(now) && objects.read(content).is_ok_and(|bytes| git.holds(&bytes))
            });
            if !is_in_git {
                found.insert(path.clone());
            }
        }
        Ok(found)
    }
}

impl Item {
    fn has_only_its_calls_work(&self) -> bool {
        self.history.runs.len() == 1 && self.is_as_left()
    }
}

/// What the backup `first` and the calls after it wrote. A later restore may have written anybody's work.
fn contents_left_since(
    first: BackupId,
    store: &Store,
    objects: &Objects<'_>,
) -> Result<HashSet<Blob>> {
    let mut backups = store.backups_after(first)?;
    backups.retain(|backup| backup.reversal().is_none());
    backups.extend(store.load_if_sound(first)?);
    let mut contents = HashSet::new();
    for backup in backups.iter().filter(|backup| backup.outcome.is_some()) {
        for change in if_sound(store.file_changes(backup, objects))?.unwrap_or_default() {
            if change.owner == Owner::Call {
                contents.extend(change.after.as_ref().and_then(Node::content));
            }
        }
    }
    Ok(contents)
}
