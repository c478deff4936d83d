//! Choosing what to revert: one backup's command, or the last command that is not undone yet.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{EditKind, Force, Obstacle, Request, Restore, Source};
use crate::backup::is_missing;
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::Reversal;
use crate::{Backup, BackupId, Below, Origin, Store, disk};

/// How many doubtful backups are worth mentioning.
const MENTIONED: usize = 5;

/// What to restore of a backup.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only these absolute paths and what is below them. Empty means no such limit.
    pub paths: Vec<PathBuf>,
    /// Overwrite later work too. It is insured first, like everything that a restore overwrites.
    pub force: bool,
    /// Not only what the command changed, but all that differs from the backup now.
    pub everything: bool,
    /// Only calls that were made in the work tree around this folder, or in repositories below it.
    pub folder: Option<PathBuf>,
    /// In a folder of repositories, what the same step takes back in the projects below this one.
    pub below: Below,
}

/// What `undo` would revert.
#[derive(Debug)]
#[non_exhaustive]
pub struct Undo<'a> {
    /// The command's backup, and the plan to revert it. `None` if there is nothing left to undo.
    pub next: Option<(Backup, Restore<'a>)>,
    /// Newer backups whose paths differ now, but whose commands seem to have been declined, or are
    /// not known to be the cause.
    pub passed_over: Vec<Backup>,
}

/// Which backups have been taken back, worked out while reading the store from its newest backup on.
#[derive(Default)]
pub(crate) struct Undone {
    /// For each backup, the paths that its restores were limited to. `None` stands for all.
    paths: HashMap<BackupId, Option<Vec<PathBuf>>>,
    /// The backups whose last whole restore had to leave something.
    left_in_part: HashSet<BackupId>,
    /// For each backup, the paths that were restored by themselves, with no conflict.
    settled: HashMap<BackupId, Vec<PathBuf>>,
}

impl Undone {
    /// What has been taken back among `backups`, which come oldest first.
    pub(crate) fn among(backups: &[Backup]) -> Self {
        let mut undone = Self::default();
        for backup in backups.iter().rev() {
            undone.note(backup);
        }
        undone
    }

    /// Notes what `backup` took back, unless it has been taken back itself.
    pub(crate) fn note(&mut self, backup: &Backup) {
        let Some(reversal) = backup.reversal() else { return };
        if self.covers(backup.id, &[]) {
            return;
        }
        let redone = self.paths.get(&backup.id).cloned().flatten().unwrap_or_default();
        // What is redone at some paths is the commands' work again, and so is still to be undone.
        if reversal.paths.is_empty() && !redone.is_empty() {
            return;
        }
        let mut settled: Vec<PathBuf> = reversal.paths.iter().map(PathBuf::from).collect();
        settled.retain(|path| {
            let is_redone = redone.iter().any(|it| it.starts_with(path) || path.starts_with(it));
            !is_redone && !reversal.has_conflicts
        });
        for id in reversal.reverts {
            let known = self.paths.entry(id).or_insert(Some(Vec::new()));
            if reversal.paths.is_empty() {
                if known.is_some() && reversal.has_conflicts {
                    self.left_in_part.insert(id);
                }
                *known = None;
            } else if let Some(paths) = known {
                paths.extend(reversal.paths.iter().map(PathBuf::from));
                self.settled.entry(id).or_default().extend_from_slice(&settled);
            }
        }
    }

    /// The paths at which a backup has been taken back by name.
    pub(crate) fn settled_paths(&self, id: BackupId) -> &[PathBuf] {
        self.settled.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Whether any of a backup has been taken back.
    pub(crate) fn has_touched(&self, id: BackupId) -> bool {
        self.paths.contains_key(&id)
    }

    /// Whether a backup counts as taken back, although a conflict kept some of its changes.
    pub(crate) fn is_left_in_part(&self, id: BackupId) -> bool {
        self.left_in_part.contains(&id)
    }

    /// Whether a backup has been taken back at all of `chosen`, or wholly if that is empty.
    pub(crate) fn covers(&self, id: BackupId, chosen: &[PathBuf]) -> bool {
        match self.paths.get(&id) {
            None => false,
            Some(None) => true,
            Some(Some(done)) => {
                !chosen.is_empty() && chosen.iter().all(|path| is_under_any(path, done))
            }
        }
    }
}

impl Source {
    /// Leaves out what has been taken back at `paths`, where any change since is the user's. What the
    /// backup never held stays, so that it is named again.
    pub(crate) fn skip_settled(&mut self, paths: &[PathBuf]) {
        self.changes.retain(|change| {
            let is_lost = change.before.as_ref().is_some_and(|node| node.omission().is_some());
            is_lost || !is_under_any(&change.path, paths)
        });
    }
}

impl Selection {
    pub(crate) fn request(&self, origin: Origin, command: String, sources: Vec<Source>) -> Request {
        let force = if self.force { Force::Always } else { Force::Never };
        let folder = self.folder.clone();
        Request {
            origin,
            command,
            sources,
            paths: self.paths.clone(),
            folder,
            force,
            pushes_back: true,
        }
    }
}

impl Store {
    /// Plans to revert what a backup's command changed, keeping later work.
    pub fn plan_rollback(&self, backup: &Backup, selection: &Selection) -> Result<Restore<'_>> {
        self.plan_rollback_except(&[], backup, selection)
    }

    fn plan_rollback_except(
        &self,
        settled: &[PathBuf],
        backup: &Backup,
        selection: &Selection,
    ) -> Result<Restore<'_>> {
        let objects = self.objects(disk::patiently())?;
        let mut source = self.source(backup, selection, &objects)?;
        source.skip_settled(settled);
        let command = format!("termaxa rollback {}", backup.id);
        let request = selection.request(Origin::Rollback(backup.id), command, vec![source]);
        let mut restore = Restore::plan(self, objects, request)?;
        // A restore's own backup has only the names that it touched, and a file may have others.
        for id in backup.reversal().unwrap_or_default().reverts {
            restore.snapshots.extend(self.load_if_sound(id)?.map(|reverted| reverted.before));
        }
        Ok(restore)
    }

    /// Plans to undo the newest command that changed any of the selection. A rollback and a pull of
    /// the ripcord are commands too. An undo is not, so that repeating it goes further back, even
    /// after a conflict. But straight after a conflict, it finishes that same undo if it is forced or
    /// if the way has been cleared.
    pub fn plan_undo(&self, selection: &Selection) -> Result<Undo<'_>> {
        let mut undo = Undo { next: None, passed_over: Vec::new() };
        if let Some((last, reversal)) = self.unfinished_undo()? {
            undo.next = self.plan_rest_of(last, reversal, selection)?;
        }
        if undo.next.is_some() {
            return Ok(undo);
        }
        let vicinity = self.vicinity(selection.folder.as_deref());
        let mut undone = Undone::default();
        for id in self.ids()?.into_iter().rev() {
            let Some(backup) = self.load(id)? else { continue };
            undone.note(&backup);
            let is_a_command = matches!(
                backup.origin,
                Origin::Command | Origin::Rollback(_) | Origin::RipcordPull | Origin::Restore
            );
            if !is_a_command || backup.changed_nothing() || undone.covers(id, &selection.paths) {
                continue;
            }
            if !self.is_in(&vicinity, &backup, &self.objects(disk::patiently())?)? {
                continue;
            }
            let mut restore =
                self.plan_rollback_except(undone.settled_paths(id), &backup, selection)?;
            if restore.is_empty() && restore.is_complete() {
                continue;
            }
            if self.is_in_doubt(&backup, &restore) {
                if undo.passed_over.len() < MENTIONED {
                    undo.passed_over.push(backup);
                }
                continue;
            }
            restore.origin = Origin::Undo { of: id, whole: selection.paths.is_empty() };
            restore.command = "termaxa undo".to_owned();
            undo.next = Some((backup, restore));
            break;
        }
        Ok(undo)
    }

    /// Plans to take back the last restore that has not been taken back, and returns its backup too.
    /// Straight after a conflict, it finishes that same redo if it is forced or the way has been cleared.
    pub fn plan_redo(&self, selection: &Selection) -> Result<Option<(Backup, Restore<'_>)>> {
        if let Some((last, reversal)) = self.unfinished_restore()?
            && let Origin::Rollback(of) = last.origin
            && self.load_if_sound(of)?.is_some_and(|it| it.reversal().is_some())
            && let Some(rest) = self.plan_rest_of(last, reversal, selection)?
        {
            return Ok(Some(rest));
        }
        let objects = self.objects(disk::patiently())?;
        let vicinity = self.vicinity(selection.folder.as_deref());
        let mut undone = Undone::default();
        for id in self.ids()?.into_iter().rev() {
            let Some(backup) = self.load(id)? else { continue };
            undone.note(&backup);
            let is_a_restore = match backup.origin {
                Origin::Undo { .. } | Origin::RipcordPull | Origin::Restore => true,
                // Rolling a restore back is a redo itself.
                Origin::Rollback(of) => {
                    self.load_if_sound(of)?.is_none_or(|it| it.reversal().is_none())
                }
                _ => false,
            };
            if !is_a_restore || backup.changed_nothing() || undone.covers(id, &selection.paths) {
                continue;
            }
            if !self.is_in(&vicinity, &backup, &objects)? {
                continue;
            }
            let mut restore =
                self.plan_rollback_except(undone.settled_paths(id), &backup, selection)?;
            let is_about_other_paths =
                !selection.paths.is_empty() && restore.is_empty() && restore.is_complete();
            if !is_about_other_paths {
                restore.command = "termaxa redo".to_owned();
                return Ok(Some((backup, restore)));
            }
        }
        Ok(None)
    }

    /// Plans what the restore that has the backup `last` had to leave.
    fn plan_rest_of(
        &self,
        last: Backup,
        reversal: Reversal,
        selection: &Selection,
    ) -> Result<Option<(Backup, Restore<'_>)>> {
        let Some(&newest) = reversal.reverts.last() else { return Ok(None) };
        let Some(backup) = self.load_if_sound(newest)? else { return Ok(None) };
        let objects = self.objects(disk::patiently())?;
        if !self.is_in(&self.vicinity(selection.folder.as_deref()), &last, &objects)? {
            return Ok(None);
        }
        let mut selection = selection.clone();
        if selection.paths.is_empty() {
            selection.paths = reversal.paths.into_iter().map(PathBuf::from).collect();
        }
        let restore = match reversal.span {
            Some(span) => self.plan_span(&span, &selection)?,
            None => {
                let mut sources = vec![self.source(&backup, &selection, &objects)?];
                self.skip_what_came_back(&mut sources, &objects)?;
                let mut request = selection.request(last.origin, last.command, sources);
                if selection.force {
                    request.force = Force::OnConflict;
                }
                Some(Restore::plan(self, objects, request)?)
            }
        };
        // What force cannot get past is named again, since going further back would be a surprise.
        let is_worth_it = |restore: &Restore<'_>| {
            !restore.is_empty() || (selection.force && !restore.is_complete())
        };
        Ok(restore.filter(is_worth_it).map(|restore| (backup, restore)))
    }

    /// The last thing that happened here, if that was an undo that left a conflict.
    pub(crate) fn unfinished_undo(&self) -> Result<Option<(Backup, Reversal)>> {
        let unfinished = self.unfinished_restore()?;
        Ok(unfinished.filter(|(backup, _)| matches!(backup.origin, Origin::Undo { .. })))
    }

    /// The same, for any restore.
    fn unfinished_restore(&self) -> Result<Option<(Backup, Reversal)>> {
        for id in self.ids()?.into_iter().rev() {
            let Some(backup) = self.load_if_sound(id)? else { continue };
            if let Some(reversal) = backup.reversal() {
                return Ok(if reversal.has_conflicts { Some((backup, reversal)) } else { None });
            }
            if backup.outcome.is_some() && !backup.changed_nothing() && !backup.origin.is_a_turn() {
                break;
            }
        }
        Ok(None)
    }

    /// One backup's changes, as the pipeline takes them.
    pub(crate) fn source(
        &self,
        backup: &Backup,
        selection: &Selection,
        objects: &Objects<'_>,
    ) -> Result<Source> {
        let is_project_gone = backup.checkpoint && is_missing(&self.project);
        let wants_everything = selection.everything || is_project_gone;
        let changes = if wants_everything {
            self.differences_from(backup, objects)?
        } else {
            self.file_changes(backup, objects)?
        };
        let mut parts = backup.parts.clone();
        if backup.outcome.is_some_and(|outcome| outcome.other == 0) {
            parts.retain(|part| part.as_git().is_none());
        }
        let is_against_present = wants_everything || backup.outcome.is_none();
        // Git keeps no time with a change, so one that no call of a turn was seen to make may be the user's.
        let has_unsure_parts = is_against_present || backup.origin.is_a_turn();
        Ok(Source {
            parts,
            is_against_present,
            has_unsure_parts,
            ..Source::of_files(backup, changes)
        })
    }

    /// Whether what differs from a backup is likelier to be somebody else's work than its command's.
    fn is_in_doubt(&self, backup: &Backup, restore: &Restore<'_>) -> bool {
        if backup.outcome.is_some()
            || restore.edits.iter().any(|edit| edit.kind == EditKind::BringBack)
        {
            return false;
        }
        let reports_ends =
            backup.session.as_deref().is_some_and(|session| self.reports_ends(session));
        // No agent reports a refusal, but one that reports other commands would have reported this.
        if backup.asked && reports_ends {
            return true;
        }
        let was_interrupted = reports_ends && !backup.background;
        let is_all_unsure =
            restore.leftovers.iter().all(|it| it.why == Obstacle::Unsure || !it.why.is_a_failure());
        restore.is_empty() && is_all_unsure && !was_interrupted
    }
}

pub(super) fn is_under_any(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}
