//! The end of a turn: whatever changed that no call's backup explains is given an owner.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, SystemTime};

use termaxa_preview::Budget;

use super::runs::Runs;
use crate::changes::{FileChange, KnownTargets, Losses};
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::{OutcomeDetail, Owner, Snapshot};
use crate::{Backup, BackupId, Origin, Store};

/// A formatter's hook, or the editor that a file tool works through, saves this soon after the tool's end.
const LATE_SAVE: Duration = Duration::from_secs(3);

impl Store {
    /// Takes the checkpoint that ends the stretch of a turn which began with the backup `id`.
    pub(super) fn close_turn(&self, id: BackupId, runs: &Runs, budget: &Budget) -> Result<()> {
        let objects = self.objects(budget.deadline)?;
        let Some(mut turn) = self.load_if_sound(id)? else { return Ok(()) };
        let snapshot: Snapshot = objects.value(turn.before)?;
        let (changes, added) = self.compare_with_disk(&snapshot.roots, &objects, budget)?;
        turn.stored += added;
        let is_tree_unchanged = changes.is_empty();

        let mut meanwhile = self.backups_after(id)?;
        meanwhile.retain(|backup| !backup.origin.is_a_turn());
        let is_ours =
            |backup: &&Backup| backup.origin == Origin::Command && backup.session == turn.session;
        let calls: Vec<&Backup> = meanwhile.iter().filter(is_ours).collect();
        // One of our calls with no known end explains nothing, so its changes stay with the turn.
        let explainers: Vec<&Backup> =
            meanwhile.iter().filter(|it| it.outcome.is_some() || !is_ours(it)).collect();
        let explained = self.changes_by(&explainers, &changes, &objects)?;
        let changes = explained.subtract_from(changes, id, &KnownTargets::default());

        let mut changes = self.hand_late_saves_to_their_tools(changes, &calls, &objects)?;
        let targets = self.targets_of_unfinished(&calls, &objects)?;
        for change in &mut changes {
            change.owner = owner_of(change, runs, &targets);
        }
        self.mark_moved_in(&mut changes, &turn);
        let own_files = HashSet::new();
        let losses = Losses::new(self, &objects, &targets, &own_files, budget.deadline)
            .mark(&mut changes, &[])?;

        let finished: Vec<&Backup> =
            meanwhile.iter().filter(|backup| backup.outcome.is_some()).collect();
        self.settle(&mut turn, &changes, losses.only_copies, &finished, &objects, budget)?;
        turn.notes.clone_from(&runs.irreversible);
        if is_tree_unchanged && turn.changed_nothing() && calls.is_empty() && turn.notes.is_empty()
        {
            return self.drop_idle(id, &objects);
        }
        self.save(&turn, &objects)
    }

    /// Adds each change that came just after a file tool's end, to the file that it named, to that
    /// tool's own backup. Returns the other changes.
    fn hand_late_saves_to_their_tools(
        &self,
        changes: Vec<FileChange>,
        calls: &[&Backup],
        objects: &Objects<'_>,
    ) -> Result<Vec<FileChange>> {
        let mut rest = Vec::new();
        let mut late_saves = BTreeMap::<usize, Vec<FileChange>>::new();
        for change in changes {
            match self.tool_that_saved_late(&change, calls, objects)? {
                Some(position) => late_saves.entry(position).or_default().push(change),
                None => rest.push(change),
            }
        }
        for (position, saves) in late_saves {
            let mut call = calls[position].clone();
            let mut changes = self.file_changes(&call, objects)?;
            for save in saves {
                match changes.iter_mut().rfind(|change| change.path == save.path) {
                    Some(change) => change.after = save.after,
                    None => changes.push(FileChange { follows: None, ..save }),
                }
            }
            changes.sort_by(|first, second| first.path.cmp(&second.path));
            let writer = objects.writer()?;
            let mut outcome = self.outcome_of(&changes, &writer)?;
            writer.commit()?;
            if let (Some(old), OutcomeDetail::Settled { ended, .. }) =
                (call.outcome, &mut outcome.detail)
            {
                *ended = call.ended().unwrap_or(*ended);
                outcome.only_copies = old.only_copies;
            }
            call.outcome = Some(outcome);
            self.save(&call, objects)?;
        }
        Ok(rest)
    }

    /// The position among `calls` of the file tool that named this file and had only just ended.
    fn tool_that_saved_late(
        &self,
        change: &FileChange,
        calls: &[&Backup],
        objects: &Objects<'_>,
    ) -> Result<Option<usize>> {
        let Some(after) = &change.after else { return Ok(None) };
        let changed = SystemTime::from(after.stat.changed);
        for (position, call) in calls.iter().enumerate().rev() {
            let (true, Some(ended)) = (call.is_file_tool, call.ended()) else { continue };
            let is_next_change = change.follows.is_none_or(|follows| follows <= call.id);
            if is_next_change
                && (call.time()..SystemTime::from(ended) + LATE_SAVE).contains(&changed)
            {
                let snapshot: Snapshot = objects.value(call.before)?;
                if KnownTargets::of(&snapshot, &self.project).covers(&change.path) {
                    return Ok(Some(position));
                }
            }
        }
        Ok(None)
    }

    /// What the calls that were sure to run, and whose end is not known, were read to change.
    fn targets_of_unfinished(
        &self,
        calls: &[&Backup],
        objects: &Objects<'_>,
    ) -> Result<KnownTargets> {
        let mut all = Snapshot::default();
        for call in calls.iter().filter(|call| call.outcome.is_none() && !call.asked) {
            all.targets.extend(
                if_sound(objects.value::<Snapshot>(call.before))?.unwrap_or_default().targets,
            );
        }
        Ok(KnownTargets::of(&all, &self.project))
    }
}

fn owner_of(change: &FileChange, runs: &Runs, targets: &KnownTargets) -> Owner {
    if targets.covers(&change.path) {
        return Owner::Call;
    }
    // A deletion leaves no time behind.
    let Some(after) = &change.after else { return Owner::Unsure };
    if runs.was_a_call_running(after.stat.changed) {
        Owner::Call
    } else if runs.may_a_call_have_been_running(after.stat.changed) {
        Owner::Unsure
    } else {
        Owner::Outside
    }
}
