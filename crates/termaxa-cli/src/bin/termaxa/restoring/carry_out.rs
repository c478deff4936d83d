//! A restore, from showing its plan to recording it.

use std::process::ExitCode;

use termaxa_audit::{Decision, Source};
use termaxa_insure::{BackupId, Leftover, Restore, Severity};
use termaxa_preview::counted;

use super::{Backups, Consent, say_against_present};
use crate::exit::Exit;
use crate::out::{BAD, DIM, GOOD, WARN, confirm, note, printable, say};

/// How many lines of one kind are shown before a question. `--dry-run` shows them all.
const SHOWN: usize = 30;

impl Backups {
    /// Shows a restore, asks, applies it and records it. It exits 1 if it is declined or incomplete.
    pub(crate) fn carry_out(
        &self,
        restore: Restore<'_>,
        of: BackupId,
        command: &str,
        consent: &Consent,
    ) -> Exit {
        preview(&restore, if consent.dry_run { usize::MAX } else { SHOWN });
        if restore.is_empty() && restore.is_complete() {
            say!("There is nothing to restore.");
            return Ok(ExitCode::SUCCESS);
        }
        if restore.is_empty() {
            if restore.is_an_undo() && !consent.dry_run {
                restore.note_the_attempt()?;
                say!("Nothing was restored. The next undo goes further back.");
            } else {
                say!("Nothing was restored.");
            }
            return Ok(ExitCode::FAILURE);
        }
        if consent.dry_run {
            return Ok(ExitCode::SUCCESS);
        }
        let amount = counted(restore.edits().len() as u64, "change");
        if !consent.yes && !confirm(&format!("Make {amount}?")) {
            note!("Nothing was restored. Answer y, or pass --yes.");
            return Ok(ExitCode::FAILURE);
        }

        let mut record = self.state.event(Source::Restore, Decision::Restored, command);
        for edit in restore.edits() {
            record
                .changes
                .push(termaxa_audit::Change::new(edit.kind.label(), printable(&edit.what)));
        }
        let was_deleted = self.state.root().is_some_and(|root| !root.exists());
        let restored = restore.apply()?;
        if was_deleted {
            self.context.home()?.reclaim(&self.state)?;
        }
        list(restored.failures.iter().map(leftover_line), SHOWN);
        let way_back = format!("To take this back: termaxa rollback {}", restored.safety);
        if restored.is_complete {
            say!("{GOOD}✓{GOOD:#} Restored. {way_back}");
            record.reason = amount;
        } else {
            say!("{WARN}Partly restored{WARN:#}. {way_back}");
            record.reason = format!("{amount}, and some left out");
        }
        record.restored = Some(of.to_string());
        record.backup = Some(restored.safety.to_string());
        self.state.log().append(record)?;
        Ok(if restored.is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn preview(restore: &Restore<'_>, limit: usize) {
    if restore.is_against_present() {
        say_against_present();
    }
    let edits = restore.edits().iter();
    list(edits.map(|edit| format!("{:<10} {}", edit.kind.label(), printable(&edit.what))), limit);
    list(restore.leftovers().iter().map(leftover_line), limit);
    for remark in restore.remarks() {
        say!("  {WARN}{:<10}{WARN:#} {}", "note", printable(remark));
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
    format!("{style}{:<10}{style:#} {}", severity.label(), printable(&leftover.to_string()))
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
