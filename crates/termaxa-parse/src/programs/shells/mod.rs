//! Shells, and the programs that launch other programs.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];

/// Reads a program that is named by its path and is not known by name.
pub(crate) fn run_file(
    reader: &mut crate::reader::Reader<'_>,
    file: &crate::Word,
    _args: &[crate::Word],
) {
    reader.run_code(file.text());
}
