//! A file with several names changes under all of them, and a call's backup has only those that
//! the call named. Under the others, a turn's checkpoints see one change in place of several.

use std::collections::HashMap;

use crate::changes::FileChange;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::Node;
use crate::{Backup, Origin, Store};

impl Store {
    /// Cuts each change to such a file at the states in which `backups` saw it, so that each piece
    /// can get an owner of its own.
    pub(super) fn split_changes_to_linked_files(
        &self,
        changes: Vec<FileChange>,
        backups: &[Backup],
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        let mut seen = HashMap::<u64, Vec<Node>>::new();
        for inode in changes.iter().filter_map(linked_inode) {
            seen.insert(inode, Vec::new());
        }
        if seen.is_empty() {
            return Ok(changes);
        }
        for call in backups.iter().filter(|it| it.origin == Origin::Command && it.outcome.is_some())
        {
            for change in if_sound(self.file_changes(call, objects))?.unwrap_or_default() {
                for node in change.before.into_iter().chain(change.after) {
                    if let Some(states) = seen.get_mut(&node.stat.inode) {
                        states.push(node);
                    }
                }
            }
        }
        for states in seen.values_mut() {
            states.sort_by_key(|node| node.stat.changed);
        }

        let mut pieces = Vec::new();
        for change in changes {
            match linked_inode(&change) {
                Some(inode) => split(change, &seen[&inode], &mut pieces),
                None => pieces.push(change),
            }
        }
        Ok(pieces)
    }
}

/// The inode of a file that was changed where it stands, and had another name.
fn linked_inode(change: &FileChange) -> Option<u64> {
    let before = change.before.as_ref()?.stat;
    let after = change.after.as_ref()?.stat;
    let is_linked = (before.linked || after.linked) && !after.is_directory();
    if is_linked && before.inode == after.inode { Some(after.inode) } else { None }
}

/// `states` come oldest first.
fn split(mut rest: FileChange, states: &[Node], pieces: &mut Vec<FileChange>) {
    for state in states {
        let (Some(before), Some(after)) = (&rest.before, &rest.after) else { break };
        let is_on_the_way =
            before.stat.changed < state.stat.changed && state.stat.changed <= after.stat.changed;
        if is_on_the_way && !before.same(state) {
            pieces.push(FileChange { after: Some(state.clone()), ..rest.clone() });
            rest.before = Some(state.clone());
        }
    }
    if !Node::same_or_both_absent(rest.before.as_ref(), rest.after.as_ref()) {
        pieces.push(rest);
    }
}
