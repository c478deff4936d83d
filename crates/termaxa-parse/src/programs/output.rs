//! Says what a program prints, which a later step of the command line may use.

use crate::Word;
use crate::reader::{Reader, Stream};

/// Says that the program prints these words, each ended by a newline or a NUL.
pub(super) fn print_lines(reader: &mut Reader<'_>, lines: &[Word], ends_in_nul: bool) {
    let end = if ends_in_nul { "\0" } else { "\n" };
    let text: String = lines.iter().flat_map(|line| [line.text(), end]).collect();
    reader.stdout = Stream::text(&text);
}
