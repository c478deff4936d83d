//! Linked work trees outside the project that a turn both added and removed.
//!
//! No backup sees such a work tree arrive. Going by its removal alone, an undo would bring it back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::runs::Runs;
use crate::backup::is_missing;
use crate::changes::FileChange;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::Node;
use crate::{Backup, Store};

impl Store {
    /// Adds an empty change for each of their paths, as for whatever else came and went. Returns
    /// their folders.
    pub(super) fn add_passing_work_trees(
        &self,
        changes: &mut Vec<FileChange>,
        turn: &Backup,
        calls: &[&Backup],
        runs: &Runs,
        objects: &Objects<'_>,
    ) -> Result<Vec<PathBuf>> {
        let mut tops = Vec::new();
        for top in work_trees_added_since(turn, calls, objects)? {
            let is_seen = changes.iter().any(|change| change.path.starts_with(&top));
            if is_seen || top.starts_with(&self.project) || !is_missing(&top) {
                continue;
            }
            for path in self.paths_made_by_calls(&top, calls, runs, objects)? {
                changes.push(FileChange::new(path, None, None));
            }
            changes.sort_by(|first, second| first.path.cmp(&second.path));
            tops.push(top);
        }
        Ok(tops)
    }

    /// The paths under `top` that the calls changed. There are none if one of the files held
    /// somebody else's work, since the whole work tree should then come back with it.
    fn paths_made_by_calls(
        &self,
        top: &Path,
        calls: &[&Backup],
        runs: &Runs,
        objects: &Objects<'_>,
    ) -> Result<BTreeSet<PathBuf>> {
        let is_by_a_call = |node: &Node| {
            runs.was_a_call_running(node.stat.modified)
                && runs.was_a_call_running(node.stat.changed)
        };
        let mut paths = BTreeSet::new();
        for call in calls.iter().filter(|call| call.outcome.is_some()) {
            let changes = if_sound(self.file_changes(call, objects))?.unwrap_or_default();
            for change in changes.into_iter().filter(|change| change.path.starts_with(top)) {
                if !change.before.as_ref().is_none_or(is_by_a_call) {
                    return Ok(BTreeSet::new());
                }
                paths.insert(change.path);
            }
        }
        Ok(paths)
    }
}

/// The folders of the work trees that one of `calls` found, and the turn's checkpoint did not.
fn work_trees_added_since(
    turn: &Backup,
    calls: &[&Backup],
    objects: &Objects<'_>,
) -> Result<BTreeSet<PathBuf>> {
    let mut added = BTreeSet::new();
    for first in turn.parts.iter().filter_map(|part| part.as_git()) {
        let known = if_sound(first.linked_work_trees(objects))?.flatten();
        let Some(known) = known else { continue };
        let all = calls.iter().flat_map(|call| &call.parts).filter_map(|part| part.as_git());
        for later in all.filter(|later| later.work_tree() == first.work_tree()) {
            let found = if_sound(later.linked_work_trees(objects))?.flatten();
            for (name, top) in found.unwrap_or_default() {
                if !known.contains_key(&name) {
                    added.insert(top);
                }
            }
        }
    }
    Ok(added)
}
