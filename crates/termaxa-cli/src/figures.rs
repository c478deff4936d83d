//! Showing what the record holds.

use std::process::ExitCode;

use termaxa_audit::{Integrity, Log, Row, Section};

use crate::failure::Failure;
use crate::out::{BAD, BOLD, DIM, note, printable, say, shortened};
use crate::site::Site;

const LINE_CHARS: usize = 160;

/// The record of the project here, which is empty if the gate has never seen it.
pub(crate) fn log_of(site: &Site) -> Result<Log, Failure> {
    Ok(match site.known_state()? {
        Some(state) => state.log(),
        None => Log::at(site.home()?.path().join("no-record")),
    })
}

/// The beginning of a command or a reason, escaped to fill one line.
pub(crate) fn one_line(text: &str) -> String {
    shortened(text, LINE_CHARS)
}

pub(crate) fn show(sections: &[Section]) {
    for section in sections {
        say!("\n{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}", section.title, "─".repeat(42));
        for Row { label, count, note, .. } in &section.rows {
            match note.as_str() {
                _ if section.quotes => say!("{count:>5}  {}", one_line(label)),
                "" => say!("{label:<20} {count:>5}"),
                note => say!("{label:<20} {count:>5}  {DIM}{note}{DIM:#}"),
            }
        }
    }
}

/// Tells of a broken chain on stderr, and fails if there is one.
pub(crate) fn chain_status(integrity: &Integrity, log: &Log) -> ExitCode {
    if integrity.is_intact() {
        return ExitCode::SUCCESS;
    }
    for fault in &integrity.faults {
        note!("{BAD}✗ the chain is broken:{BAD:#} {fault}");
    }
    let folder = log.folder().to_string_lossy();
    note!(
        "Find out who could write to {}. Moving that folder aside starts a new record.",
        printable(&folder)
    );
    ExitCode::FAILURE
}
