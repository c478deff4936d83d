//! The end of a turn: whatever changed that no call's backup explains is given an owner.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use termaxa_preview::Budget;

use super::runs::Runs;
use crate::backup::is_missing;
use crate::changes::{FileChange, KnownTargets, Losses};
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::{Intent, OutcomeDetail, Owner, Part, Snapshot, Time};
use crate::{Backup, BackupId, Origin, Store, part};

/// A formatter's hook, or the editor that a file tool works through, saves this soon after the tool's end.
const LATE_SAVE: Duration = Duration::from_secs(3);

impl Store {
    /// Takes the checkpoint that ends the stretch of a turn which began with the backup `id`.
    pub(super) fn close_turn(&self, id: BackupId, runs: &Runs, budget: &Budget) -> Result<()> {
        let objects = self.objects(budget.deadline)?;
        let Some(mut turn) = self.load_if_sound(id)? else { return Ok(()) };
        let snapshot: Snapshot = objects.value(turn.before)?;
        let (mut changes, added) = self.compare_with_disk(&snapshot.roots, &objects, budget)?;
        turn.stored += added;
        let is_tree_unchanged = changes.is_empty();

        let mut meanwhile = self.backups_after(id)?;
        meanwhile.retain(|backup| !backup.origin.is_a_turn());
        let is_ours =
            |backup: &&Backup| backup.origin == Origin::Command && backup.session == turn.session;
        let calls: Vec<&Backup> = meanwhile.iter().filter(is_ours).collect();
        self.note_databases_of_the_unfinished(&calls, &objects, budget)?;
        let touched = self.paths_touched_by(&calls, &objects)?;
        self.add_what_came_and_went(&mut changes, &touched, &snapshot, &objects)?;
        let passing = self.add_passing_work_trees(&mut changes, &turn, &calls, runs, &objects)?;
        // One of our calls with no known end explains nothing, so its changes stay with the turn.
        let explainers: Vec<&Backup> =
            meanwhile.iter().filter(|it| it.outcome.is_some() || !is_ours(it)).collect();
        let explained = self.changes_by(&explainers, &changes, &objects)?;
        let mut changes = explained.subtract_from(changes, id, &KnownTargets::default());
        changes.retain(|change| change.before.is_some() || change.after.is_some());
        let changes = self.split_changes_to_linked_files(changes, &meanwhile, &objects)?;

        let mut changes = self.hand_late_saves_to_their_tools(changes, &calls, &objects)?;
        let unfinished = self.unfinished_among(&calls, &objects)?;
        let worked_in: HashSet<&Path> = touched.keys().filter_map(|path| path.parent()).collect();
        for change in &mut changes {
            change.owner = owner_of(change, turn.time().into(), runs, &unfinished);
            if change.before.is_none()
                && change.owner == Owner::Call
                && worked_in.contains(change.path.as_path())
                && !unfinished.targets.covers(&change.path)
                && !passing.iter().any(|top| change.path.starts_with(top))
            {
                change.owner = self.maker_of_folder(&change.path, &turn, runs);
            }
        }
        give_contents_to_their_folders_movers(&mut changes, turn.time().into());
        give_departures_to_their_movers(&mut changes);
        self.disown_users_writes(&mut changes)?;
        self.mark_moved_in(&mut changes, &turn);
        let own_files = HashSet::new();
        let losses = Losses::new(self, &objects, &unfinished.targets, &own_files, budget.deadline)
            .mark(&mut changes, &[])?;

        let finished: Vec<&Backup> =
            meanwhile.iter().filter(|backup| backup.outcome.is_some()).collect();
        self.settle(&mut turn, &changes, losses.only_copies, &finished, &objects, budget)?;
        if turn.outcome.is_some_and(|outcome| outcome.other > 0) {
            let explained = calls_that_saw_git(&calls);
            match runs.owner_of_git_changes(turn.time().into(), self.git_times(), &explained) {
                Owner::Call => self.own_git_changes(&mut turn, &objects)?,
                Owner::Outside => self.leave_git_to_the_user(&mut turn, &mut changes, &objects)?,
                Owner::Unsure => {}
            }
        }
        turn.notes.clone_from(&runs.irreversible);
        if is_tree_unchanged && turn.changed_nothing() && calls.is_empty() && turn.notes.is_empty()
        {
            return self.drop_idle(id, &objects);
        }
        self.save(&turn, &objects)
    }

    /// Each path that one of the finished `calls` changed, and whether the first found anything there.
    fn paths_touched_by(
        &self,
        calls: &[&Backup],
        objects: &Objects<'_>,
    ) -> Result<HashMap<PathBuf, bool>> {
        let mut touched = HashMap::new();
        for call in calls.iter().filter(|call| call.outcome.is_some()) {
            for change in if_sound(self.file_changes(call, objects))?.unwrap_or_default() {
                touched.entry(change.path).or_insert(change.before.is_some());
            }
        }
        Ok(touched)
    }

    /// What a call removed may have come only during the turn, which neither checkpoint shows. An
    /// empty change stands for it, and its arrival is what is left once the calls' changes are cut out.
    fn add_what_came_and_went(
        &self,
        changes: &mut Vec<FileChange>,
        touched: &HashMap<PathBuf, bool>,
        snapshot: &Snapshot,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let changed: HashSet<&PathBuf> = changes.iter().map(|change| &change.path).collect();
        let mut unseen = Vec::new();
        for (path, was_found) in touched {
            if *was_found
                && !changed.contains(path)
                && is_missing(path)
                && matches!(snapshot.find(path, &self.project, objects)?, Some(None))
            {
                unseen.push(FileChange::new(path.clone(), None, None));
            }
        }
        if !unseen.is_empty() {
            changes.append(&mut unseen);
            changes.sort_by(|first, second| first.path.cmp(&second.path));
        }
        Ok(())
    }

    /// A call's work in a new folder moves its change time, so only its birth tells who made it. One
    /// that is older than the turn was renamed, by nobody knows whom.
    fn maker_of_folder(&self, folder: &Path, turn: &Backup, runs: &Runs) -> Owner {
        let born = self.birth_of(folder).map_or(Time::NEVER, Time::from);
        if runs.was_a_call_running(born) {
            Owner::Call
        } else if born < turn.time().into() || runs.may_a_call_have_been_running(born) {
            Owner::Unsure
        } else {
            Owner::Outside
        }
    }

    /// If the turn's last call on a database reported no end, notes how that database is now. Rows
    /// that come later are then known to be somebody else's.
    fn note_databases_of_the_unfinished(
        &self,
        calls: &[&Backup],
        objects: &Objects<'_>,
        budget: &Budget,
    ) -> Result<()> {
        let last =
            calls.iter().rfind(|call| call.parts.iter().any(|it| it.as_database().is_some()));
        let Some(&call) = last.filter(|call| call.outcome.is_none() && !call.background) else {
            return Ok(());
        };
        let writer = objects.writer()?;
        let context =
            part::Context { project: &self.project, writer: &writer, deadline: budget.deadline };
        let mut parts = call.parts.clone();
        for part in &mut parts {
            // One that is unchanged stays open, since its call may still be waiting for a yes.
            if let Part::Database(database) = part
                && matches!(database.digests(objects), Ok((_, None)))
                && database.is_outdated(&self.project, objects, budget.deadline)
            {
                _ = database.finish(&context);
            }
        }
        writer.commit()?;
        // Its end may have been reported meanwhile.
        match self.load_if_sound(call.id)? {
            Some(mut call) if call.outcome.is_none() && call.parts != parts => {
                call.parts = parts;
                self.save(&call, objects)
            }
            _ => Ok(()),
        }
    }

    /// Takes the user's work in git out of a settled turn, with the files that it removed.
    fn leave_git_to_the_user(
        &self,
        turn: &mut Backup,
        changes: &mut [FileChange],
        objects: &Objects<'_>,
    ) -> Result<()> {
        let removed = self.disown_git_changes(turn, objects)?;
        let mut stays_filled = HashMap::<PathBuf, bool>::new();
        // Children come before their directory, which went with them if they are all the user's.
        for change in changes.iter_mut().rev().filter(|change| change.after.is_none()) {
            let is_emptied = stays_filled.get(&change.path) == Some(&false);
            if change.owner == Owner::Unsure && (is_emptied || removed.contains(&change.path)) {
                change.owner = Owner::Outside;
            }
            if let Some(parent) = change.path.parent() {
                *stays_filled.entry(parent.to_owned()).or_default() |=
                    change.owner != Owner::Outside;
            }
        }
        let writer = objects.writer()?;
        let mut outcome = self.outcome_of(changes, &writer)?;
        turn.stored += writer.commit()?;
        outcome.only_copies = turn.outcome.map_or(0, |old| old.only_copies);
        turn.outcome = Some(outcome);
        Ok(())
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
            let Some(ended) = call.ended() else { continue };
            let is_next_change = change.follows.is_none_or(|follows| follows <= call.id);
            if call.is_file_tool
                && is_next_change
                && (call.time()..SystemTime::from(ended) + LATE_SAVE).contains(&changed)
            {
                let snapshot: Snapshot = objects.value(call.before)?;
                // A folder that the tool made is a target too, and other files in it are not its work.
                if KnownTargets::of(&snapshot, &self.project).names(&change.path) {
                    return Ok(Some(position));
                }
            }
        }
        Ok(None)
    }

    /// The calls that the gate let through and whose end is not known, with what each was read to change.
    fn unfinished_among<'a>(
        &self,
        calls: &[&'a Backup],
        objects: &Objects<'_>,
    ) -> Result<Unfinished<'a>> {
        let mut each = Vec::new();
        let mut all = Snapshot::default();
        for &call in calls.iter().filter(|call| call.outcome.is_none() && !call.asked) {
            let snapshot = if_sound(objects.value::<Snapshot>(call.before))?.unwrap_or_default();
            each.push((call, KnownTargets::of(&snapshot, &self.project)));
            all.targets.extend(snapshot.targets);
        }
        Ok(Unfinished { each, targets: KnownTargets::of(&all, &self.project) })
    }
}

/// The calls of a turn that may have run and reported no end.
struct Unfinished<'a> {
    each: Vec<(&'a Backup, KnownTargets)>,
    /// The targets of them all.
    targets: KnownTargets,
}

/// When each call began whose own backup tells what it did to a repository.
fn calls_that_saw_git(calls: &[&Backup]) -> Vec<Time> {
    let mut times = Vec::new();
    for call in calls {
        if call.outcome.is_some() && call.parts.iter().any(|part| part.as_git().is_some()) {
            times.push(call.time().into());
        }
    }
    times
}

fn owner_of(change: &FileChange, began: Time, runs: &Runs, unfinished: &Unfinished<'_>) -> Owner {
    for (call, targets) in &unfinished.each {
        // A file tool puts nothing but its own file in a folder that it makes.
        let only_writes = call.is_file_tool && !targets.has_any(Intent::Move);
        let is_its_path = if only_writes && change.before.is_none() {
            targets.names(&change.path)
        } else {
            targets.covers(&change.path)
        };
        if is_its_path && !change.is_too_late_for(call) {
            return Owner::Call;
        }
    }
    // A deletion leaves no time behind.
    let Some(after) = &change.after else { return Owner::Unsure };
    if runs.was_a_call_running(after.stat.changed) {
        if !was_written_between_calls(change, began, runs) {
            return Owner::Call;
        }
        // Giving a file another name, or taking one away, moves its change time too.
        let is_linked = change.before.iter().chain([after]).any(|node| node.stat.linked);
        if is_linked { Owner::Outside } else { Owner::Unsure }
    } else if runs.may_a_call_have_been_running(after.stat.changed)
        || unfinished.targets.covers(&change.path)
    {
        Owner::Unsure
    } else {
        Owner::Outside
    }
}

/// Whether a file got its content while the turn was open and no call ran.
fn was_written_between_calls(change: &FileChange, began: Time, runs: &Runs) -> bool {
    let Some(after) = change.after.as_ref().filter(|after| !after.is_directory()) else {
        return false;
    };
    let written = after.stat.modified;
    !change.before.as_ref().is_some_and(|before| before.same_content(after))
        && (began..after.stat.changed).contains(&written)
        && !runs.was_a_call_running(written)
}

/// A file that went from one name and came under another was renamed, and its arrival has a time.
/// So the departure belongs to whoever made the arrival.
fn give_departures_to_their_movers(changes: &mut [FileChange]) {
    let mut arrivals = HashMap::new();
    let mut new_folders = HashSet::new();
    for change in changes.iter() {
        let Some(after) = &change.after else { continue };
        let is_in_a_new_folder = change.path.parent().is_some_and(|it| new_folders.contains(it));
        arrivals.insert(after.stat.inode, (after.stat, change.owner, is_in_a_new_folder));
        if after.is_directory() && change.before.is_none() {
            new_folders.insert(change.path.as_path());
        }
    }
    for change in changes {
        let (Some(before), None, Owner::Unsure) = (&change.before, &change.after, change.owner)
        else {
            continue;
        };
        // An old change time tells nothing, but a file in a renamed folder has that folder's owner.
        if let Some((arrived, owner, is_in_a_new_folder)) = arrivals.get(&before.stat.inode)
            && arrived.is_still(&before.stat)
            && (arrived.changed > before.stat.changed || *is_in_a_new_folder)
        {
            change.owner = *owner;
        }
    }
}

/// A file in a renamed folder keeps its old change time, so it takes the owner of that folder.
fn give_contents_to_their_folders_movers(changes: &mut [FileChange], began: Time) {
    let mut departed = HashMap::new();
    for change in changes.iter() {
        if let (Some(before), None) = (&change.before, &change.after) {
            departed.insert(before.stat.inode, before.stat.changed);
        }
    }
    let mut folders = HashMap::<PathBuf, Owner>::new();
    for change in changes {
        let Some(after) = &change.after else { continue };
        let folders_owner = change.path.parent().and_then(|parent| folders.get(parent));
        let was_carried = after.stat.changed < began
            || departed.get(&after.stat.inode) == Some(&after.stat.changed);
        if let Some(owner) = folders_owner
            && was_carried
        {
            change.owner = *owner;
        }
        if after.is_directory() && change.before.is_none() {
            folders.insert(change.path.clone(), change.owner);
        }
    }
}
