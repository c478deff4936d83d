//! A restore, from showing its plan to recording it.

use std::process::ExitCode;

use termaxa_audit::{Decision, Source, redact};
use termaxa_cli::Failure;
use termaxa_insure::{Leftover, Restore, Restored, Severity};
use termaxa_preview::counted;

use super::{AGAINST_PRESENT, Backups, Consent, Queue};
use crate::exit::Exit;
use crate::out::{BAD, DIM, GOOD, WARN, confirm, note, printable, say};
use crate::progress::spinning;

/// How many lines of one kind are shown before a question. `--dry-run` shows them all.
const SHOWN: usize = 30;

/// A restore, and the project that it is in.
pub(crate) struct Planned<'a> {
    pub(crate) backups: &'a Backups,
    pub(crate) restore: Restore<'a>,
}

/// Shows the restores, asks once, applies them and records them. It exits 1 if that is declined or
/// incomplete. `command` is the subcommand, for the record.
pub(crate) fn carry_out(
    plans: Vec<Planned<'_>>,
    mut queue: Queue<'_>,
    command: &str,
    consent: &Consent,
) -> Exit {
    if consent.dry_run {
        // A long list may wait in a pager.
        queue.leave();
    }
    for Planned { backups, restore } in &plans {
        if plans.len() > 1 || backups.is_elsewhere() {
            say!("{DIM}in {}{DIM:#}", backups.display_root());
        }
        preview(restore, if consent.dry_run { usize::MAX } else { SHOWN });
    }
    let edits: usize = plans.iter().map(|plan| plan.restore.edits().len()).sum();
    let mut is_complete = plans.iter().all(|plan| plan.restore.is_complete());
    if edits == 0 {
        return say_that_nothing_changes(plans, is_complete, consent);
    }
    if consent.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    let question = format!("Make {}?", counted(edits as u64, "change"));
    if !consent.yes && !queue.step_aside_for(|| confirm(&question))? {
        note!("Nothing was restored. Answer y, or pass --yes.");
        return Ok(ExitCode::FAILURE);
    }

    let mut ways_back = Vec::new();
    let mut first = None;
    let mut failures = 0;
    for mut plan in plans {
        if plan.restore.is_empty() {
            plan.restore.note_the_attempt()?;
            continue;
        }
        if let Some(first) = first {
            plan.restore.go_along_with(first);
        }
        let restored = plan.apply_and_record(command)?;
        first.get_or_insert(restored.safety);
        list(restored.failures.iter().map(leftover_line), SHOWN);
        is_complete &= restored.is_complete;
        failures += restored.failures.len();
        ways_back.push(format!("termaxa rollback {}", restored.safety));
    }
    let way_back = format!("To take this back: {}", ways_back.join("; "));
    if is_complete {
        say!("{GOOD}✓{GOOD:#} Restored. {way_back}");
        Ok(ExitCode::SUCCESS)
    } else {
        let result = if failures < edits { "Partly restored" } else { "Not restored" };
        say!("{WARN}{result}{WARN:#}. {way_back}");
        Ok(ExitCode::FAILURE)
    }
}

impl Planned<'_> {
    fn apply_and_record(self, command: &str) -> Result<Restored, Failure> {
        let Self { backups, restore } = self;
        let mut record = backups.state.event(Source::Restore, Decision::Restored, command);
        record.restored = restore.newest_reverted().map(|id| id.to_string());
        record.reason = counted(restore.edits().len() as u64, "change");
        for edit in restore.edits() {
            record
                .changes
                .push(termaxa_audit::Change::new(edit.kind.label(), printable(&edit.what)));
        }
        let was_deleted = backups.state.root().is_some_and(|root| !root.exists());
        let restored = spinning("restoring", || restore.apply())?;
        if was_deleted {
            backups.context.home()?.reclaim(&backups.state)?;
        }
        if !restored.is_complete {
            record.reason += ", and some left out";
        }
        record.backup = Some(restored.safety.to_string());
        backups.state.log().append(record)?;
        Ok(restored)
    }
}

fn say_that_nothing_changes(plans: Vec<Planned<'_>>, is_complete: bool, consent: &Consent) -> Exit {
    if is_complete {
        say!("There is nothing to restore.");
        return Ok(ExitCode::SUCCESS);
    }
    if consent.dry_run || !plans.iter().all(|plan| plan.restore.is_an_undo()) {
        say!("Nothing was restored.");
        return Ok(ExitCode::FAILURE);
    }
    for plan in plans {
        plan.restore.note_the_attempt()?;
    }
    say!("Nothing was restored. The next undo goes further back.");
    Ok(ExitCode::FAILURE)
}

fn preview(restore: &Restore<'_>, limit: usize) {
    if restore.is_against_present() {
        say!("{WARN}{AGAINST_PRESENT}{WARN:#}");
    }
    let edits = restore.edits().iter();
    list(
        edits.map(|edit| format!("{:<10} {}", edit.kind.label(), printable(&redact(&edit.what)))),
        limit,
    );
    list(restore.leftovers().iter().map(leftover_line), limit);
    for remark in restore.remarks() {
        say!("  {WARN}{:<10}{WARN:#} {}", "note", printable(&redact(remark)));
    }
    if let Some(advice) = restore.advice() {
        say!("{advice}");
    }
}

fn leftover_line(leftover: &Leftover) -> String {
    let severity = leftover.why.severity();
    let style = match severity {
        Severity::Lost => BAD,
        Severity::Conflict => WARN,
        Severity::Kept => DIM,
    };
    format!(
        "{style}{:<10}{style:#} {}",
        severity.label(),
        printable(&redact(&leftover.to_string()))
    )
}

fn list(lines: impl ExactSizeIterator<Item = String>, limit: usize) {
    let more = lines.len().saturating_sub(limit);
    for line in lines.take(limit) {
        say!("  {line}");
    }
    if more > 0 {
        say!("  {DIM}and {more} more, which --dry-run lists{DIM:#}");
    }
}
