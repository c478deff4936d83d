//! Says what a program prints, which a later step of the command line may use.

use super::args::Args;
use crate::Word;
use crate::model::word::NAME_HOLE;
use crate::reader::{Reader, Stream};

/// What ends each item of a printed list.
#[derive(Clone, Copy)]
pub(super) enum LineEnd {
    Newline,
    Nul,
}

impl LineEnd {
    /// A NUL if one of these options is given, and otherwise a newline.
    pub(super) fn chosen_by(args: &Args, nul_options: &str) -> Self {
        if args.has(nul_options) { Self::Nul } else { Self::Newline }
    }
}

pub(super) fn print_lines(reader: &mut Reader<'_>, lines: &[Word], end: LineEnd) {
    let end = match end {
        LineEnd::Newline => '\n',
        LineEnd::Nul => '\0',
    };
    let mut text = String::new();
    for line in lines {
        text.push_str(line.text());
        text.push(end);
    }
    reader.stdout = Stream::text(&text);
}

/// Says that the program prints one unknown name, such as a date or a hash. A path that is built
/// from it stays in the directory that the command line gives.
pub(super) fn print_unknown_name(reader: &mut Reader<'_>) {
    print_lines(reader, &[Word::new(NAME_HOLE)], LineEnd::Newline);
}
