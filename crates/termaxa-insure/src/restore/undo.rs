//! Finds the last command that changed something and has not been undone.

use std::collections::HashSet;

use super::{EditKind, Restore, Selection};
use crate::error::Result;
use crate::{Backup, Origin, Store};

/// How many doubtful backups are worth mentioning.
const MENTIONED: usize = 5;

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

impl Store {
    /// Plans to undo the newest command that changed any of the selection. A rollback and a pull of
    /// the ripcord are commands too. An undo is not, so that repeating it goes further back.
    pub fn plan_undo(&self, selection: &Selection) -> Result<Undo<'_>> {
        let (mut undone, mut passed_over) = (HashSet::new(), Vec::new());
        for id in self.ids()?.into_iter().rev() {
            let Some(backup) = self.load(id)?.filter(|_| !undone.contains(&id)) else { continue };
            match backup.origin {
                Origin::Baseline | Origin::RipcordPoint => continue,
                Origin::Undo { of, whole } => {
                    undone.extend(whole.then_some(of));
                    continue;
                }
                _ if backup.outcome.is_some_and(|outcome| outcome.is_empty()) => continue,
                _ => {}
            }
            let mut restore = self.plan_rollback(&backup, selection)?;
            if restore.is_empty() && restore.is_complete() {
                if !restore.skipped().is_empty() && passed_over.len() < MENTIONED {
                    passed_over.push(backup);
                }
                continue;
            }
            if self.seems_declined(&backup, &restore) {
                passed_over.push(backup);
                continue;
            }
            restore.origin = Origin::Undo { of: id, whole: selection.paths.is_empty() };
            return Ok(Undo { next: Some((backup, restore)), passed_over });
        }
        Ok(Undo { next: None, passed_over })
    }

    /// No agent reports a refusal. But if this one reports the ends of other commands and not of
    /// this, and nothing has gone missing, then what differs is someone else's work.
    fn seems_declined(&self, backup: &Backup, restore: &Restore<'_>) -> bool {
        backup.asked
            && backup.session.as_deref().is_some_and(|session| self.reports_ends(session))
            && !restore.edits().any(|edit| edit.kind == EditKind::Recreate)
    }
}
