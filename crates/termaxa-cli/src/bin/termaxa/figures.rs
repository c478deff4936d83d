//! What `log`, `report` and `stats` share: the record's figures, and news of a broken chain.

use std::process::ExitCode;

use termaxa_audit::{Integrity, Log, ReportRow, ReportSection};

use crate::out::{BAD, BOLD, DIM, note, one_line, printable, say};

/// How many days the totals over all sessions cover, unless `--days` says otherwise.
pub(crate) const DEFAULT_DAYS: u32 = 30;
const RULE_CHARS: usize = 42;

pub(crate) fn show_title(title: &str) {
    say!("\n{BOLD}{title}{BOLD:#}\n{DIM}{}{DIM:#}", "─".repeat(RULE_CHARS));
}

pub(crate) fn show(sections: &[ReportSection]) {
    for section in sections {
        show_title(&section.title);
        for ReportRow { label, count, note, .. } in &section.rows {
            if section.quotes {
                say!("{count:>5}  {}", one_line(label));
            } else if note.is_empty() {
                say!("{label:<20} {count:>5}");
            } else {
                say!("{label:<20} {count:>5}  {DIM}{note}{DIM:#}");
            }
        }
    }
}

/// Tells of a broken chain on stderr, and returns the exit status that this calls for.
pub(crate) fn report_chain(integrity: &Integrity, log: &Log) -> ExitCode {
    if integrity.is_intact() {
        return ExitCode::SUCCESS;
    }
    for fault in &integrity.faults {
        note!("{BAD}✗ the chain is broken:{BAD:#} {fault}");
    }
    note!(
        "Find out who could write to {}. Moving that folder aside starts a new record.",
        printable(&log.folder().to_string_lossy())
    );
    ExitCode::FAILURE
}
