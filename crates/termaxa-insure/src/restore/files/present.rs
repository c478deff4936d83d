//! What is at each of a plan's paths now.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{FilePlan, Item};
use crate::backup::is_missing;
use crate::error::Result;
use crate::names::Listings;
use crate::objects::Objects;
use crate::restore::Obstacle;
use crate::restore::ancestry::{Ancestry, Gap};
use crate::restore::decide::Fate;
use crate::restore::mercurial;
use crate::restore::moves::Move;
use crate::stored::{Action, Node, Owner, Stat, StoredPath};
use crate::tree::{Request, Scan};
use crate::{Store, sys};

impl FilePlan<'_> {
    /// Plans a rename for whatever was moved and is not in the backup, such as a file past the budget
    /// or a `node_modules`. Returns the paths that those renames empty.
    pub(super) fn move_back_what_has_no_copy(&mut self) -> HashSet<PathBuf> {
        let mut emptied = HashSet::new();
        let mut ancestry = Ancestry::default();
        for Move { from, to } in &self.moves {
            let Some(item) = self.items.get_mut(from) else { continue };
            let Some(before) = item.history.before().filter(|before| before.omission().is_some())
            else {
                continue;
            };
            let Ok(stat) = sys::stat(to) else { continue };
            let is_free = item.may_receive(from, &stat, &mut ancestry);
            let is_taken = item.is_changed() || to.ancestors().any(|above| emptied.contains(above));
            if stat.inode != before.stat.inode
                || !is_free
                || is_taken
                || ancestry.first_gap(to).is_some()
            {
                continue;
            }
            item.fate = Fate::Change {
                action: Action::MoveFrom(StoredPath::new(to, self.project)),
                wanted: Some(Node { stat, ..before.clone() }),
                is_merged: false,
                stopped_by: None,
            };
            emptied.insert(to.clone());
        }
        emptied
    }

    /// Plans a rename for each lost file that is not in the backup and has a link in the store.
    pub(super) fn bring_back_from_links(&mut self, store: &Store) {
        let mut ancestry = Ancestry::default();
        let mut taken = HashSet::new();
        for (path, item) in &mut self.items {
            let Some(before) = item.history.before() else { continue };
            let is_lost = item.history.after().is_none_or(|after| !after.same_content(before));
            if item.is_changed() || !is_lost {
                continue;
            }
            let Some(link) = store.linked_copy(before) else { continue };
            let Ok(stat) = sys::stat(&link) else { continue };
            let is_own_change = item.history.runs.iter().all(|run| run.owner == Owner::Call);
            let is_free =
                (is_own_change || is_missing(path)) && item.may_receive(path, &stat, &mut ancestry);
            if !is_free || taken.contains(&link) {
                continue;
            }
            item.fate = Fate::Change {
                action: Action::MoveFrom(StoredPath::new(&link, self.project)),
                wanted: Some(Node { stat, ..before.clone() }),
                is_merged: false,
                stopped_by: None,
            };
            taken.insert(link);
        }
    }

    /// Saves each entry as it is now, which is also the data of the backup that undoes the restore.
    pub(super) fn read_the_present(
        &mut self,
        emptied: &HashSet<PathBuf>,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let mut absent = emptied.clone();
        let mut listings = Listings::default();
        let mut ancestry = Ancestry::default();
        let mut requests = Vec::new();
        for (path, item) in &mut self.items {
            if path.ancestors().any(|above| absent.contains(above)) {
                continue;
            }
            let came_or_went = item.history.before().is_none() || item.history.after().is_none();
            match ancestry.first_gap(path) {
                Some(Gap::Occupied(blocker)) => item.blocker = Some(blocker.to_owned()),
                Some(Gap::Missing(_)) => {}
                // After a rename of its case alone, the old name would still open the file.
                None if came_or_went && !listings.has(path) => _ = absent.insert(path.clone()),
                // No stat cache is trusted here: this is the only copy of what will be overwritten.
                None => requests.push(Request::entry(path.clone(), None)),
            }
        }
        let writer = objects.writer()?;
        let roots = Scan::pooled(&requests, || Scan::new(store, &writer, None).run(&requests))?;
        writer.commit()?;
        for (request, root) in requests.into_iter().zip(roots) {
            if let Some(item) = self.items.get_mut(&request.path) {
                item.now = root.node;
                if request.path.ends_with(".hg/dirstate") {
                    item.overlook_refreshed_dirstate(objects);
                }
                if item.is_changed() && item.now.is_some() && !item.is_as_left() {
                    item.fate = Fate::Left(Obstacle::LaterWork);
                }
            }
        }
        Ok(())
    }
}

impl Item {
    /// Whether it still holds what the commands left in it.
    pub(super) fn is_as_left(&self) -> bool {
        Node::same_content_or_both_absent(self.history.after(), self.now.as_ref())
    }

    /// Takes a dirstate that Mercurial has only refreshed for the one that the commands left.
    fn overlook_refreshed_dirstate(&mut self, objects: &Objects<'_>) {
        if let Some(run) = self.history.runs.last_mut()
            && let (Some(after), Some(now)) = (&run.after, &self.now)
            && mercurial::say_the_same(after, now, objects)
        {
            run.after = Some(now.clone());
        }
    }

    /// Whether an entry with this stat may be renamed to the item's `path`.
    fn may_receive(&self, path: &Path, stat: &Stat, ancestry: &mut Ancestry) -> bool {
        // A file can be renamed over another, if that turns out to be as the command left it.
        let is_replaceable =
            !stat.is_directory() && self.history.after().is_some_and(|after| !after.is_directory());
        (is_missing(path) || is_replaceable)
            && !matches!(ancestry.first_gap(path), Some(Gap::Occupied(_)))
    }
}
