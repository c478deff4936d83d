//! Programs that apply a diff.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::version_control::git;
use crate::programs::words::with_suffix;
use crate::reader::{Reader, tools};
use crate::{Cause, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("patch gpatch", Parsed(patch))
        .valued("-p -i -o -r -F -z -B -D -V --strip --input --output --reject-file --fuzz --suffix")
        .options(&[("-d --directory", Opt::Directory)]),
    program("apply_patch applypatch", Grammar(apply_patch)),
];

fn apply_patch(reader: &mut Reader<'_>, command: Command<'_>) {
    let input = reader.scope.stdin.text.clone();
    let text = command.args.first().map_or(&*input, Word::text);
    if text.starts_with(HOLE) {
        reader.unknown(Cause::Dynamic("a patch that is decided at run time".into()));
    } else {
        tools::read_patch(reader, text);
    }
}

fn patch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let diffs: Vec<_> = args.values("-i --input").chain(args.files_after(1)).cloned().collect();
    if args.has("--dry-run -C --check") {
        for file in &diffs {
            reader.read(file);
        }
    } else if let Some(output) = args.value("-o --output") {
        reader.write(output, None);
    } else if let Some(file) = args.operands.first() {
        if args.has("-b --backup") {
            let suffix = args.value("-z --suffix").map_or(".orig", Word::text);
            reader.copy(file, &with_suffix(file, suffix));
        }
        reader.edit(file);
    } else {
        let strip = args.value("-p --strip").and_then(|count| count.text().parse().ok());
        apply(reader, &diffs, strip, Direction::of(args));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::programs) enum Direction {
    Forward,
    Reverse,
}

impl Direction {
    pub(in crate::programs) fn of(args: &Args) -> Self {
        if args.has("-R --reverse") { Self::Reverse } else { Self::Forward }
    }
}

/// Reports what applying these diffs, or else the input, does to the files that they name.
/// `strip` is how many leading directories each name loses, if that is known.
pub(in crate::programs) fn apply(
    reader: &mut Reader<'_>,
    diffs: &[Word],
    strip: Option<usize>,
    direction: Direction,
) {
    let mut texts = Vec::new();
    for file in diffs {
        if file.text() != "-" {
            texts.push(reader.text_of(file).unwrap_or_else(|| HOLE.to_string().into()));
        }
    }
    if texts.is_empty() {
        texts.push(reader.scope.stdin.text.clone());
        // The work tree's own diff, backwards, undoes its edits.
        if direction == Direction::Reverse && git::has_just_run(reader, "diff") {
            reader.overwrite_within(&Word::new("."));
        }
    }
    // Renames, binary files and other formats have no `---` and `+++` lines, so a checkpoint covers those.
    reader.edit_within(&Word::new("."));
    let Some(strip) = strip else { return };
    for text in &texts {
        report_named_files(reader, text, strip, direction);
    }
}

fn report_named_files(reader: &mut Reader<'_>, diff: &str, strip: usize, direction: Direction) {
    for (line, next_line) in diff.lines().zip(diff.lines().skip(1)) {
        let Some(old) = line.strip_prefix("--- ") else { continue };
        let Some(new) = next_line.strip_prefix("+++ ") else { continue };
        let (before, after) = match direction {
            Direction::Forward => (old, new),
            Direction::Reverse => (new, old),
        };
        if let Some(file) = path_in_header(after, strip) {
            reader.edit(&file);
        } else if let Some(file) = path_in_header(before, strip) {
            reader.delete_tree(&file);
        }
    }
}

/// The path in a header such as `a/src/main.rs`, which a tab and a time may follow.
fn path_in_header(header: &str, strip: usize) -> Option<Word> {
    let name = header.split('\t').next()?;
    if name == "/dev/null" {
        return None;
    }
    name.splitn(strip.saturating_add(1), '/').last().map(Word::new)
}
