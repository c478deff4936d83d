//! Interpreters: where each finds its code. [`crate::languages::code`] reads it.

mod javascript;
pub(super) mod notebooks;
mod others;
mod python;

use super::table::{Command, Program};
use crate::Word;
use crate::languages::code;
use crate::reader::Reader;

pub(super) const GROUPS: &[&[Program]] =
    &[python::PROGRAMS, javascript::PROGRAMS, notebooks::PROGRAMS, others::PROGRAMS];

/// Reads the code that is given in options, or else the script that is the first operand, or else
/// standard input.
fn interpret<'a>(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    inline: impl Iterator<Item = &'a Word>,
    operands: &[Word],
) {
    let lines: Vec<_> = inline.map(Word::text).collect();
    if !lines.is_empty() {
        code::read_inline(reader, command.name, &Word::new(lines.join("\n")), operands);
    } else {
        run_script_or_stdin(reader, command, operands);
    }
}

fn run_script_or_stdin(reader: &mut Reader<'_>, command: Command<'_>, operands: &[Word]) {
    match operands.split_first() {
        Some((file, args)) => code::read_file(reader, command.name, file, args),
        None => code::read_stdin(reader, command.name, &[]),
    }
}
