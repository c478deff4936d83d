//! The end of a call: its changes are found, given owners, and stored with its backup.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use termaxa_preview::Budget;

use super::losses::Losses;
use super::{Changes, FileChange, KnownTargets, owners};
use crate::error::Result;
use crate::objects::Objects;
use crate::part;
use crate::stored::Part;
use crate::stored::{Owner, Snapshot, Time};
use crate::{Backup, BackupId, Store};

/// Allows for the time between a command's end and the hook that reports it.
const REPORTING_DELAY: Duration = Duration::from_secs(5);
/// How many earlier calls are looked at, for those that overlap this one or ran the same build.
const EARLIER_CALLS: usize = 8;

/// What the agent says of how a command ran.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Ending {
    /// It goes on, so it has no known end and is later compared with the present.
    pub background: bool,
    /// How long it ran, less any wait for approval. What changed during that wait is not its doing.
    pub ran_for: Option<Duration>,
}

/// What was found at the end of a command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Its backup.
    pub backup: Backup,
    /// Whether the backup was dropped, because nothing changed.
    pub dropped: bool,
    /// What it changed.
    pub changes: Changes,
    /// Files that it destroyed without being known to or asked about, whose content was not in git, not moved and
    /// not the session's own. The user should be told at once.
    pub lost: Vec<PathBuf>,
    /// What it deleted or cut short without being known to, and the backup does not hold.
    pub beyond_help: Vec<PathBuf>,
}

impl Store {
    /// Works out what the call with this key changed. Where it has no backup, this costs one `stat`.
    pub fn finish(&self, call: &str, ending: Ending, budget: &Budget) -> Result<Option<Finished>> {
        let Some(id) = self.claim_call(call)? else { return Ok(None) };
        let waited_until = ending.earliest_start();
        self.take_up_refresh(id, ending, budget)?;
        let objects = self.objects(budget.deadline)?;
        let Some(mut backup) = self.load(id)? else { return Ok(None) };
        backup.asked = false;
        backup.background = ending.background;
        let snapshot: Snapshot = objects.value(backup.before)?;
        let targets = KnownTargets::of(&snapshot, &self.project);

        let (mut changes, added) = self.compare_with_disk(&snapshot.roots, &objects, budget)?;
        backup.stored += added;
        self.add_unsaved_targets(&mut changes, &backup, &snapshot);
        let is_tree_unchanged = changes.is_empty();
        // A scan that ran out of time has not seen the command's end.
        let is_over = !ending.background && Instant::now() < budget.deadline;

        let is_alone = is_tree_unchanged && BackupId::last(&self.folder) == Some(id);
        let neighbours = if is_alone { Vec::new() } else { self.neighbours(id)? };
        let overlapping: Vec<_> =
            neighbours.iter().filter(|other| overlaps(other, &backup)).collect();
        let others = self.changes_by(&overlapping, &changes, &objects)?;
        let mut changes = others.subtract_from(changes, id, &targets);
        owners::disown_changes_during_wait(&mut changes, &backup, waited_until, &targets);
        self.disown_users_writes(&mut changes)?;
        self.mark_moved_in(&mut changes, &backup);

        let own_files = match &backup.session {
            Some(session) => self.credit(session, &changes, &targets, ending.background)?,
            None => HashSet::new(),
        };
        let earlier: Vec<_> = neighbours.iter().filter(|other| other.id < id).collect();
        let search = Losses::new(self, &objects, &targets, &own_files, budget.deadline);
        let mut losses = search.mark(&mut changes, &earlier)?;
        if backup.waved_through {
            losses.surprises.append(&mut losses.foreseen);
        }
        let mut other_changes = Vec::new();
        if is_over {
            other_changes = self.settle(
                &mut backup,
                &changes,
                losses.only_copies,
                &overlapping,
                &objects,
                budget,
            )?;
        }
        if let Some(started) = waited_until.filter(|started| *started > backup.time().into())
            && !other_changes.is_empty()
            && self.remote.is_none()
        {
            other_changes = self.disown_git_changes_until(started, &mut backup, &objects)?;
        }
        changes.retain(|change| change.owner != Owner::Outside);

        // A known target's backup is small, and stays in case the command is still at work.
        let holds_targets =
            (!targets.is_empty() && backup.files > 0) || backup.parts.iter().any(Part::is_targeted);
        let dropped = is_tree_unchanged && backup.changed_nothing() && !holds_targets;
        if dropped {
            self.drop_idle(id, &objects)?;
        } else {
            self.save(&backup, &objects)?;
        }
        let mut changes = Changes::new(&changes, other_changes, self);
        changes.against_present = !is_over;
        Ok(Some(Finished {
            backup,
            dropped,
            changes,
            lost: losses.surprises,
            beyond_help: losses.unsaved,
        }))
    }

    /// Gives a backup its outcome, and returns a line for each change to its parts.
    pub(crate) fn settle(
        &self,
        backup: &mut Backup,
        changes: &[FileChange],
        only_copies: usize,
        overlapping: &[&Backup],
        objects: &Objects<'_>,
        budget: &Budget,
    ) -> Result<Vec<String>> {
        let writer = objects.writer()?;
        let context =
            part::Context { project: &self.project, writer: &writer, deadline: budget.deadline };
        let finished = overlapping.iter().filter(|other| other.outcome.is_some());
        let mut meanwhile: Vec<&Part> = finished.flat_map(|other| &other.parts).collect();
        let mut readable = Vec::new();
        for part in &mut backup.parts {
            // A part that cannot be finished is compared with the present when it is needed.
            let is_finished = self.finish_part(part, &meanwhile, &context).is_ok();
            // A supervisor must not make that comparison, which opens the repository.
            if is_finished || self.remote.is_none() {
                readable.push(part.clone());
            }
            // Two work trees see the same change to what they share, and the first one owns it.
            meanwhile.push(part);
        }
        let mut outcome = self.outcome_of(changes, &writer)?;
        backup.stored += writer.commit()?;

        let lines = match part::changes(&readable, &self.project, objects) {
            Ok(lines) => lines,
            Err(error) => vec![error.to_string()],
        };
        outcome.other = lines.len() as u64;
        let parts_with_losses = backup.parts.iter().filter(|part| part.loses_work()).count();
        outcome.only_copies = (only_copies + parts_with_losses) as u64;
        backup.outcome = Some(outcome);
        let arrived: Vec<_> = changes.iter().flat_map(|change| &change.after).collect();
        self.release_links(backup.id, &arrived)?;
        Ok(lines)
    }

    /// The last few backups before `id`, and all after it. A turn's explain no call's changes.
    fn neighbours(&self, id: BackupId) -> Result<Vec<Backup>> {
        let mut ids = self.ids()?;
        let position = ids.partition_point(|other| *other < id);
        ids.drain(..position.saturating_sub(EARLIER_CALLS));
        ids.retain(|other| *other != id);
        let mut backups = self.load_all(ids)?;
        backups.retain(|backup| !backup.origin.is_a_turn());
        Ok(backups)
    }
}

impl Ending {
    /// The command surely had not started before this.
    pub(crate) fn earliest_start(self) -> Option<Time> {
        let start = SystemTime::now().checked_sub(self.ran_for? + REPORTING_DELAY)?;
        Some(start.into())
    }
}

/// Whether `other` is known to have been at work after `backup` was taken.
fn overlaps(other: &Backup, backup: &Backup) -> bool {
    other.id > backup.id || other.ended().is_some_and(|ended| ended > backup.time().into())
}
