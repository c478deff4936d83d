//! Shells, and the programs that launch other programs.

mod batches;
mod environment;
mod printing;
mod privilege;
mod scripts;
mod terminals;
mod wrappers;

pub(crate) use environment::{prints_settings, read_environment, steers_programs};
pub(crate) use printing::{located, printf};
pub(crate) use scripts::{report_download, run_file, script};

use super::table::Program;
use crate::reader::Reader;
use crate::{Via, Word};

pub(super) const GROUPS: &[&[Program]] = &[
    printing::PROGRAMS,
    scripts::PROGRAMS,
    environment::PROGRAMS,
    wrappers::PROGRAMS,
    privilege::PROGRAMS,
    batches::PROGRAMS,
    terminals::PROGRAMS,
];

/// Reads words that a program joins with spaces and hands to a shell.
fn run_joined(reader: &mut Reader<'_>, words: &[Word], via: Via) {
    let texts: Vec<_> = words.iter().map(Word::text).collect();
    reader.run_shell(&texts.join(" "), via);
}

/// Reads a command, or the shell that a launcher starts when it is given none.
fn run_or_prompt(reader: &mut Reader<'_>, words: &[Word]) {
    if words.is_empty() { reader.run(&[Word::new("sh")]) } else { reader.run(words) }
}
