//! What a report learns from the store: what is gone, and which backups are still there.

use std::collections::HashSet;

use termaxa_audit::{Headline, Report};
use termaxa_cli::Failure;
use termaxa_insure::{Span, Turn};

use super::{Backups, timestamp};

/// The first of `projects` is the report's own, and any others are the repositories below it.
pub(crate) fn complete_report(report: &mut Report, projects: &[Backups]) -> Result<(), Failure> {
    for backups in projects {
        backups.add_losses(report, &projects[0])?;
    }
    let mut backups = projects[0].store.list()?;
    backups.retain(|backup| !backup.changed_nothing());
    let ids: HashSet<String> = backups.iter().map(|backup| backup.id.to_string()).collect();
    report.offer_backups(|id| ids.contains(id));
    Ok(())
}

impl Backups {
    /// Paths are given from the project `top`.
    fn add_losses(&self, report: &mut Report, top: &Self) -> Result<(), Failure> {
        let Some((start, _)) = report.period else { return Ok(()) };
        let mut turns = self.store.turns(None)?;
        match &report.session {
            Some(_) => turns.retain(|turn| turn.session == report.session),
            None => turns.retain(|turn| timestamp(turn.last_active()) >= start),
        }
        let listed: HashSet<String> = report.losses.iter().map(|loss| loss.what.clone()).collect();
        report.losses.extend(self.beyond_recall(&turns, top)?);
        for copy in self.store.only_copies(&turns.iter().collect::<Vec<_>>())? {
            let path = top.store.relative(&copy.path);
            if listed.contains(&path) {
                continue;
            }
            report.losses.push(Headline {
                way_back: Some(self.way_back_to(&copy)),
                backup: Some(copy.backup.to_string()),
                ..Headline::new(copy.fate(), path, "")
            });
        }
        Ok(())
    }

    /// What these turns did that no backup can take back.
    fn beyond_recall(&self, turns: &[Turn], top: &Self) -> Result<Vec<Headline>, Failure> {
        let mut headlines = Vec::new();
        for turn in turns {
            for change in self.store.changes_in(&Span::Turn(turn.id), turns)?.files {
                if let Some(why) = change.not_saved {
                    let note = format!("{}, and not in the backup: {why}", change.kind.as_str());
                    headlines.push(Headline::new("lost", top.store.relative(&change.path), &note));
                }
            }
            for what in turn.irreversible() {
                headlines.push(Headline::new(
                    "no undo",
                    what.clone(),
                    "no backup can take this back",
                ));
            }
        }
        Ok(headlines)
    }
}
