//! Whose doing a change was. A snapshot shows all that happened while a call ran, and the user and
//! other calls are at work in the same folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{FileChange, KnownTargets};
use crate::backup::unhurried_budget;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::{COARSE_TICK, Node, Owner, Snapshot, Time};
use crate::{Backup, BackupId, Origin, Store};

/// The file system's clock runs up to a tick behind the system's.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A call that is let through has written its targets within this time, unless it is a long one.
const PROMPTLY: Duration = Duration::from_secs(5);

/// What other calls did to each path, oldest first.
#[derive(Default)]
pub(crate) struct OthersChanges(HashMap<PathBuf, Vec<(BackupId, FileChange)>>);

impl OthersChanges {
    fn add(&mut self, id: BackupId, change: FileChange) {
        let known = self.0.entry(change.path.clone()).or_default();
        let earlier =
            known.partition_point(|(other, it)| it.position(*other) <= change.position(id));
        known.insert(earlier, (id, change));
    }

    /// Cuts other calls' work out of `changes`, which span the backup `id`. If another call changed
    /// a file, what is left of the change is what happened before that call, and after it.
    pub(crate) fn subtract_from(
        &self,
        changes: Vec<FileChange>,
        id: BackupId,
        targets: &KnownTargets,
    ) -> Vec<FileChange> {
        let mut left = Vec::new();
        for change in changes {
            let Some(others) = self.0.get(&change.path) else {
                left.push(change);
                continue;
            };
            let mut rest = change.clone();
            let mut pieces = Vec::new();
            for (other_id, other) in others {
                let starts_here = same(&rest.before, &other.before);
                // An earlier call counts only if all of its change came after our snapshot.
                if *other_id < id && !starts_here {
                    continue;
                }
                if !starts_here {
                    pieces.push(FileChange { after: other.before.clone(), ..rest.clone() });
                }
                rest.before = other.after.clone();
                rest.follows = Some(other.follows.unwrap_or(*other_id));
            }
            if rest.follows.is_none() || !same(&rest.before, &rest.after) {
                pieces.push(rest);
            }
            // A call that only watched the folder cannot take a target from the call that named it.
            if pieces.is_empty() && targets.covers(&change.path) {
                pieces.push(change);
            }
            left.append(&mut pieces);
        }
        left
    }
}

impl FileChange {
    /// Whether it came too late to be put down to `call`, which named its path and reported no end.
    /// The user may have declined that call at the agent's own prompt, and then edited the file.
    pub(crate) fn is_too_late_for(&self, call: &Backup) -> bool {
        let Some(after) = &self.after else { return false };
        !call.background && after.stat.changed > (call.time() + PROMPTLY).into()
    }
}

fn same(first: &Option<Node>, second: &Option<Node>) -> bool {
    Node::same_content_or_both_absent(first.as_ref(), second.as_ref())
}

impl Store {
    /// What `others` did to the paths of `changes`. One that has not ended is taken to have made
    /// the changes to its known targets.
    pub(crate) fn changes_by(
        &self,
        others: &[&Backup],
        changes: &[FileChange],
        objects: &Objects<'_>,
    ) -> Result<OthersChanges> {
        let paths: HashSet<&Path> = changes.iter().map(|change| change.path.as_path()).collect();
        let mut found = OthersChanges::default();
        for other in others {
            let theirs = match other.outcome {
                Some(_) => self.file_changes(other, objects),
                None => self.changes_to_targets(other, changes, objects),
            };
            for change in if_sound(theirs)?.unwrap_or_default() {
                if change.owner == Owner::Call && paths.contains(change.path.as_path()) {
                    found.add(other.id, change);
                }
            }
        }
        Ok(found)
    }

    fn changes_to_targets(
        &self,
        running: &Backup,
        changes: &[FileChange],
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        let mut theirs = Vec::new();
        if running.asked {
            return Ok(theirs);
        }
        let snapshot: Snapshot = objects.value(running.before)?;
        let targets = KnownTargets::of(&snapshot, &self.project);
        for change in changes.iter().filter(|change| targets.covers(&change.path)) {
            if let Some(before) = snapshot.find(&change.path, &self.project, objects)? {
                let before = before.as_ref().map(Node::shallow);
                theirs.push(FileChange::new(change.path.clone(), before, change.after.clone()));
            }
        }
        Ok(theirs)
    }

    /// What has changed since a backup whose command's end is not known, less what later backups explain.
    pub(super) fn changes_of_unfinished(
        &self,
        backup: &Backup,
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        let changes = self.differences_from(backup, objects)?;
        if changes.is_empty() || backup.origin != Origin::Command {
            return Ok(changes);
        }
        let later = self.backups_after(backup.id)?;
        let finished: Vec<_> = later
            .iter()
            .filter(|other| other.outcome.is_some() && !other.origin.is_a_turn())
            .collect();
        let others = self.changes_by(&finished, &changes, objects)?;
        let mut changes = others.subtract_from(changes, backup.id, &KnownTargets::default());
        if !backup.background {
            self.stop_at_the_end_of_its_turn(&mut changes, backup, objects)?;
        }
        for change in &mut changes {
            let may_be_by_hand = backup.is_file_tool && change.is_too_late_for(backup);
            if change.follows.is_some() || may_be_by_hand {
                change.owner = Owner::Unsure;
            }
        }
        self.disown_users_writes(&mut changes)?;
        Ok(changes)
    }

    /// Where a call's turn saw a file changed, what has been written to it since is later work.
    fn stop_at_the_end_of_its_turn(
        &self,
        changes: &mut [FileChange],
        call: &Backup,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let Some(stretch) = self.stretch_around(call)? else { return Ok(()) };
        let Some(ended) = stretch.ended() else { return Ok(()) };
        let seen = if_sound(self.file_changes(&stretch, objects))?.unwrap_or_default();
        let mut first_seen = HashMap::new();
        for change in &seen {
            first_seen.entry(&change.path).or_insert(change);
        }
        for change in changes.iter_mut().filter(|change| change.owner == Owner::Call) {
            let is_late = change.after.as_ref().is_some_and(|node| node.stat.changed > ended);
            let Some(then) = first_seen.get(&change.path).filter(|_| is_late) else { continue };
            if then.owner == Owner::Call {
                change.after.clone_from(&then.after);
            } else if !same(&change.after, &then.after) {
                change.owner = Owner::Unsure;
            }
        }
        Ok(())
    }

    /// The checkpoint of its turn that was open when `call` began.
    fn stretch_around(&self, call: &Backup) -> Result<Option<Backup>> {
        let Some(turn) = call.turn else { return Ok(None) };
        for id in self.ids()?.into_iter().rev().filter(|id| (turn..call.id).contains(id)) {
            if let Some(backup) = self.load_if_sound(id)?
                && backup.origin.is_a_turn()
                && backup.session == call.session
            {
                return Ok(Some(backup));
            }
        }
        Ok(None)
    }

    /// All that differs from a backup now. A change is surely its command's only if it took or
    /// altered a known target.
    pub(crate) fn differences_from(
        &self,
        backup: &Backup,
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        let snapshot: Snapshot = objects.value(backup.before)?;
        let (mut changes, _) =
            self.compare_with_disk(&snapshot.roots, objects, &unhurried_budget())?;
        let targets = KnownTargets::of(&snapshot, &self.project);
        for change in &mut changes {
            if !targets.covers(&change.path) || change.before.is_none() {
                change.owner = Owner::Unsure;
            }
        }
        if !backup.asked {
            self.add_unsaved_targets(&mut changes, backup, &snapshot);
        }
        Ok(changes)
    }

    /// All that version 1 knew of other calls: the targets of those that began up to `last`.
    pub(super) fn disown_targets_of_later_calls(
        &self,
        changes: &mut [FileChange],
        id: BackupId,
        last: Option<BackupId>,
        targets: &KnownTargets,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let Some(last) = last else { return Ok(()) };
        for other in self.backups_after(id)? {
            if other.id > last || other.asked {
                continue;
            }
            let snapshot = if_sound(objects.value::<Snapshot>(other.before))?.unwrap_or_default();
            let their_targets = KnownTargets::of(&snapshot, &self.project);
            for change in changes.iter_mut() {
                if their_targets.covers(&change.path) && !targets.covers(&change.path) {
                    change.owner = Owner::Outside;
                }
            }
        }
        Ok(())
    }

    /// Marks the files that are older than `backup`, and yet came from none of its paths.
    pub(crate) fn mark_moved_in(&self, changes: &mut [FileChange], backup: &Backup) {
        let departed: HashSet<u64> =
            changes.iter().flat_map(|change| &change.before).map(|node| node.stat.inode).collect();
        let began = backup.time() - CLOCK_TICK;
        for change in changes {
            let Some(after) = &change.after else { continue };
            if after.is_directory() || departed.contains(&after.stat.inode) {
                continue;
            }
            change.is_moved_in = match self.birth_of(&change.path) {
                Ok(born) => born < began,
                Err(_) if after.stat.modified.1 == 0 => {
                    after.stat.modified < (began - COARSE_TICK).into()
                }
                Err(_) => after.stat.modified < began.into(),
            };
        }
    }
}

/// What changed between `backup` and the command's real start is not the command's doing.
pub(super) fn disown_changes_during_wait(
    changes: &mut [FileChange],
    backup: &Backup,
    waited_until: Option<Time>,
    targets: &KnownTargets,
) {
    let Some(waited_until) = waited_until else { return };
    let wait = Time::from(backup.time())..waited_until;
    for change in changes {
        let is_early = change.after.as_ref().is_some_and(|node| wait.contains(&node.stat.changed));
        if is_early && !targets.covers(&change.path) {
            change.owner = Owner::Outside;
        }
    }
}
