//! Programs that run another program: `env`, `sudo`, `xargs`, `timeout`, `tmux` and their kin.

mod environment;
mod sudo;
mod terminals;
mod wrappers;
mod xargs;

pub(crate) use environment::{prints_settings, read_environment, steers_programs};

use super::table::Program;
use super::words::joined;
use crate::reader::Reader;
use crate::{Via, Word};

pub(super) const GROUPS: &[&[Program]] = &[
    environment::PROGRAMS,
    sudo::PROGRAMS,
    terminals::PROGRAMS,
    wrappers::PROGRAMS,
    xargs::PROGRAMS,
];

/// Reads words that a program joins with spaces and hands to a shell.
fn run_joined(reader: &mut Reader<'_>, words: &[Word], via: Via) {
    reader.run_shell(&joined(words), via);
}

/// Reads a command, or the shell that a launcher starts when it is given none.
fn run_or_start_shell(reader: &mut Reader<'_>, words: &[Word]) {
    if words.is_empty() {
        reader.run(&[Word::new("sh")]);
    } else {
        reader.run(words);
    }
}
