//! Code in other languages than the shell. Reading it only adds the effects that it recognises.

use crate::Word;
use crate::reader::Reader;

/// Reads a script file that `interpreter`, as named by its `#!` line or by a launcher, would run.
pub(crate) fn read_file(reader: &mut Reader<'_>, _interpreter: &str, file: &Word, _args: &[Word]) {
    reader.run_code(file.text());
}

/// Reads code that is given in an argument, as by `bun -e`.
pub(crate) fn read_inline(reader: &mut Reader<'_>, interpreter: &str, _code: &Word, _args: &[Word]) {
    reader.through(crate::Via::Inline, |reader| reader.run_code(interpreter));
}
