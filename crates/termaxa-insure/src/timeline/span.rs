//! Many calls at once: a turn, a session, or all since some time.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Below, Entry, Turn};
use crate::changes::FileChange;
use crate::error::Result;
use crate::objects::Objects;
use crate::restore::{Force, Source, Undone};
use crate::stored::{Node, Owner, Part};
use crate::{Backup, BackupId, Origin, Restore, Selection, Store, disk};

/// Which calls are meant. What has been taken back already is never among them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Span {
    /// Those of the turn with this id.
    Turn(BackupId),
    /// Those of the session with exactly this id.
    Session(String),
    /// Those since this time, of any session.
    Since(SystemTime),
}

/// What a span's backups have to take back.
pub(super) struct Sources {
    /// Oldest first.
    pub(super) list: Vec<Source>,
    /// The turns' checkpoints that also have changes from before the span.
    cut_short: Vec<BackupId>,
}

impl Span {
    fn holds(&self, turn: BackupId, session: Option<&str>, time: SystemTime) -> bool {
        match self {
            Self::Turn(id) => turn == *id,
            Self::Session(wanted) => session == Some(wanted),
            Self::Since(start) => time >= *start,
        }
    }

    /// The span's backups among those of `turn`, less those that have been taken back.
    fn backups_in<'a>(&self, turn: &'a Turn) -> impl Iterator<Item = &'a Backup> {
        self.all_backups_in(turn).filter(|backup| !turn.undone.contains(&backup.id))
    }

    pub(super) fn all_backups_in<'a>(&self, turn: &'a Turn) -> impl Iterator<Item = &'a Backup> {
        turn.backups.iter().filter(|backup| {
            let mut time = backup.time();
            // A turn's own changes may have come at any time up to its end, and are sorted out by their own times.
            if backup.origin.is_a_turn() {
                time = backup.ended().map_or(time, SystemTime::from);
            }
            self.holds(turn.id, turn.session.as_deref(), time)
        })
    }
}

impl Store {
    /// The turns made in the work tree around `folder`, oldest first. Open ones get their closing
    /// checkpoint first, so that all their changes are known.
    pub fn turns(&self, folder: Option<&Path>) -> Result<Vec<Turn>> {
        Ok(self.turns_and_restores(folder)?.0)
    }

    /// The same, and the backups of the restores that were made there.
    pub fn turns_and_restores(&self, folder: Option<&Path>) -> Result<(Vec<Turn>, Vec<Backup>)> {
        self.end_open_turns()?;
        let mut turns = Vec::new();
        let mut restores = Vec::new();
        for entry in self.timeline(folder)? {
            match entry {
                Entry::Turn(turn) => turns.push(*turn),
                Entry::Restore(backup) => restores.push(*backup),
                Entry::Checkpoint(_) => {}
            }
        }
        Ok((turns, restores))
    }

    /// The turn that `undo --turn` means: the latest that changed some of the selection and is not
    /// undone yet. If the last undo left a conflict in a turn that can now be finished, it is that one.
    pub fn last_turn(&self, selection: &Selection) -> Result<Option<Turn>> {
        let mut turns = self.turns(selection.folder.as_deref())?;
        let unfinished =
            self.unfinished_undo()?.map(|(_, reversal)| reversal.reverts).unwrap_or_default();
        turns.sort_by_key(|turn| turn.backups.last().map(|backup| backup.id));
        while let Some(turn) = turns.pop() {
            let is_unfinished = turn.backups.iter().any(|backup| unfinished.contains(&backup.id));
            if !is_unfinished && !turn.awaits_an_undo() {
                continue;
            }
            let Some(restore) = self.plan_span(&Span::Turn(turn.id), selection)? else { continue };
            if !restore.is_empty()
                || (!restore.is_complete() && (selection.force || !is_unfinished))
            {
                return Ok(Some(turn));
            }
        }
        Ok(None)
    }

    /// Plans to take back all of a span in one step, or returns `None` if it has no calls. Pushes
    /// and other remote changes are listed, and left.
    pub fn plan_span(&self, span: &Span, selection: &Selection) -> Result<Option<Restore<'_>>> {
        let turns = self.turns(selection.folder.as_deref())?;
        // What an undo could not finish is tried again, and what it merged stays merged.
        let mut unfinished =
            self.unfinished_undo()?.map(|(_, reversal)| reversal.reverts).unwrap_or_default();
        unfinished.extend(turns.iter().flat_map(|turn| &turn.left_in_part));
        let objects = self.objects(disk::patiently())?;
        let Sources { list: mut sources, cut_short } =
            self.sources_of(span, &turns, &selection.below, &objects)?;
        for (id, paths) in turns.iter().flat_map(|turn| &turn.settled_paths) {
            if let Ok(position) = sources.binary_search_by_key(id, |source| source.id) {
                sources[position].skip_settled(paths);
            }
        }
        let evicted = self.evicted_from(span)?;
        let newest = sources.last().map(|source| source.id);
        let Some(newest) = newest.or(evicted.last().copied()) else { return Ok(None) };
        let is_a_retry = sources.iter().any(|source| unfinished.contains(&source.id));

        if is_a_retry {
            self.skip_what_came_back(&mut sources, &objects)?;
        }

        let origin = Origin::Undo { of: newest, whole: selection.paths.is_empty() };
        let command = match span {
            Span::Turn(_) => "termaxa undo --turn",
            Span::Session(_) => "termaxa undo --session",
            Span::Since(_) => "termaxa undo --since",
        };
        let mut reverted: Vec<BackupId> = sources.iter().map(|source| source.id).collect();
        reverted.retain(|id| !cut_short.contains(id));
        let mut request = selection.request(origin, command.to_owned(), sources);
        request.pushes_back = false;
        if selection.force && is_a_retry {
            request.force = Force::OnConflict;
        }
        let mut restore = Restore::plan(self, objects, request)?;
        for turn in turns.iter().filter(|turn| span.backups_in(turn).next().is_some()) {
            for what in turn.irreversible() {
                restore.add_remark(format!("cannot be undone from here: {what}"));
            }
        }
        restore.set_reverted(reverted);
        restore.set_span(span.clone(), evicted.len());
        Ok(Some(restore))
    }

    /// How many of a span's calls retention has removed the backups of.
    pub fn count_evicted(&self, span: &Span) -> Result<usize> {
        Ok(self.evicted_from(span)?.len())
    }

    pub(crate) fn evicted_from(&self, span: &Span) -> Result<Vec<BackupId>> {
        let mut evictions = self.evictions()?;
        evictions
            .retain(|evicted| span.holds(evicted.turn, evicted.session.as_deref(), evicted.time));
        if evictions.is_empty() {
            return Ok(Vec::new());
        }
        let undone = Undone::among(&self.list()?);
        Ok(evictions
            .iter()
            .map(|evicted| evicted.id)
            .filter(|id| !undone.covers(*id, &[]))
            .collect())
    }

    pub(super) fn sources_of(
        &self,
        span: &Span,
        turns: &[Turn],
        below: &Below,
        objects: &Objects<'_>,
    ) -> Result<Sources> {
        let mut sources = Vec::new();
        let mut cut_short = Vec::new();
        for turn in turns {
            for backup in span.backups_in(turn).filter(|backup| !backup.changed_nothing()) {
                let mut source = self.source(backup, &Selection::default(), objects)?;
                if backup.origin.is_a_turn() {
                    below.take_out_of(&mut source, &self.project, objects);
                    let all = source.changes.len();
                    trim_turn(&mut source, span);
                    if source.changes.len() < all {
                        cut_short.push(backup.id);
                    }
                } else if backup.outcome.is_none()
                    && let Some(stretch) = closed_stretch_around(backup, turn)
                {
                    let seen = self.file_changes(stretch, objects)?;
                    self.trim_unfinished_call(&mut source, backup, &seen, objects);
                }
                sources.push(source);
            }
        }
        sources.sort_by_key(|source| source.id);
        Ok(Sources { list: sources, cut_short })
    }

    /// The turn's closing checkpoint has `seen` what an unfinished call did in the project, and none
    /// of the work since. So the call's own backup is left with what it was known to do elsewhere,
    /// and with what it may have destroyed later, if it went on in the background.
    fn trim_unfinished_call(
        &self,
        source: &mut Source,
        call: &Backup,
        seen: &[FileChange],
        objects: &Objects<'_>,
    ) {
        let may_have_been_declined = call.asked;
        let seen: HashSet<&Path> = seen.iter().map(|change| change.path.as_path()).collect();
        source.changes.retain_mut(|change| {
            if !change.path.starts_with(&self.project) {
                return change.after.is_none() || !may_have_been_declined;
            }
            let is_destroyed = change.after.is_none() || change.owner == Owner::Call;
            change.owner = Owner::Unsure;
            call.background && is_destroyed && !seen.contains(change.path.as_path())
        });
        source.parts.retain(Part::is_targeted);
        if may_have_been_declined
            && call.session.as_deref().is_some_and(|session| self.reports_ends(session))
        {
            // The turn's end has given a digest to each database that had changed by then.
            source.parts.retain(|part| {
                part.as_database().is_some_and(|it| matches!(it.digests(objects), Ok((_, Some(_)))))
            });
            source.may_not_have_run = true;
        }
        source.is_against_present = !source.changes.is_empty() || !source.parts.is_empty();
    }
}

/// Leaves out what a turn did before the span began.
fn trim_turn(source: &mut Source, span: &Span) {
    if let Span::Since(start) = span {
        let is_early = |node: &Node| SystemTime::from(node.stat.changed) < *start;
        source.changes.retain(|change| {
            change.owner == Owner::Outside || !change.after.as_ref().is_some_and(is_early)
        });
    }
}

/// The turn's checkpoint that was open when `call` began, if it has been closed since.
fn closed_stretch_around<'a>(call: &Backup, turn: &'a Turn) -> Option<&'a Backup> {
    let stretch =
        turn.backups.iter().rfind(|backup| backup.origin.is_a_turn() && backup.id < call.id);
    stretch.filter(|stretch| stretch.outcome.is_some())
}
