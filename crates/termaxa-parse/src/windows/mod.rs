//! PowerShell, cmd and Windows paths, by pure logic that runs on any system.

use crate::programs::table::Program;
use crate::reader::Reader;
use crate::{Cause, Location, Place, Shell, Word};

pub(crate) const GROUPS: &[&[Program]] = &[];

/// The language of a command line that came with none.
pub(crate) fn detect(_text: &str) -> Shell {
    Shell::Bash
}

pub(crate) fn powershell(reader: &mut Reader<'_>, _text: &str) {
    reader.unknown(Cause::Syntax("PowerShell".into()));
}

pub(crate) fn cmd(reader: &mut Reader<'_>, _text: &str) {
    reader.unknown(Cause::Syntax("cmd".into()));
}

/// Where a word leads, if it is a Windows path that this machine's own rules would misread.
pub(crate) fn locate(_reader: &Reader<'_>, _word: &Word) -> Option<(Location, Place)> {
    None
}

/// Reads a `.ps1`, `.bat` or `.cmd` file.
pub(crate) fn run_script(reader: &mut Reader<'_>, file: &Word, _args: &[Word]) {
    reader.run_code(file.text());
}
