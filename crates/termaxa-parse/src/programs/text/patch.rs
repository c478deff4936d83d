//! Programs that apply a diff.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::version_control::git;
use crate::reader::{Reader, tools};
use crate::{Cause, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("patch gpatch", Parsed(patch))
        .valued("-p -i -o -r -F -z -B -D -V --strip --input --output --reject-file --fuzz")
        .options(&[("-d --directory", Opt::Directory)]),
    program("apply_patch applypatch", Grammar(apply_patch)),
];

fn apply_patch(reader: &mut Reader<'_>, command: Command<'_>) {
    let input = reader.scope.stdin.text.clone();
    match command.args.first().map_or(&*input, Word::text) {
        text if text.starts_with(HOLE) => {
            reader.unknown(Cause::Dynamic("a patch that is decided at run time".into()));
        }
        text => tools::read_patch(reader, text),
    }
}

fn patch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let diffs: Vec<_> = args.values("-i --input").chain(args.files(1)).cloned().collect();
    if args.has("--dry-run -C --check") {
        diffs.iter().for_each(|file| reader.read(file));
    } else if let Some(output) = args.value("-o --output") {
        reader.write(output, None);
    } else if let Some(file) = args.operands.first() {
        reader.edit(file);
    } else {
        let strip = args.value("-p --strip").and_then(|count| count.text().parse().ok());
        apply(reader, &diffs, strip, args.has("-R --reverse"));
    }
}

/// Reports what applying these diffs, or else the input, does to the files that they name.
pub(in crate::programs) fn apply(
    reader: &mut Reader<'_>,
    diffs: &[Word],
    strip: Option<usize>,
    reverse: bool,
) {
    let mut texts: Vec<_> = diffs
        .iter()
        .filter(|file| file.text() != "-")
        .map(|file| reader.text_of(file).unwrap_or_else(|| HOLE.to_string().into()))
        .collect();
    if texts.is_empty() {
        texts.push(reader.scope.stdin.text.clone());
        // The work tree's own diff, backwards, undoes its edits.
        if reverse && git::has_just_run(reader, "diff") {
            reader.overwrite_within(&Word::new("."));
        }
    }
    // Renames, binary files and other formats have no such headers, so a checkpoint covers the rest.
    reader.edit_within(&Word::new("."));
    let Some(strip) = strip else { return };
    let path = |header: &str| {
        let name = header.split('\t').next().filter(|name| *name != "/dev/null")?;
        name.splitn(strip + 1, '/').last().map(Word::new)
    };
    for text in &texts {
        for (first, second) in text.lines().zip(text.lines().skip(1)) {
            let Some((old, new)) = first.strip_prefix("--- ").zip(second.strip_prefix("+++ "))
            else {
                continue;
            };
            match if reverse { (path(new), path(old)) } else { (path(old), path(new)) } {
                (_, Some(file)) => reader.edit(&file),
                (Some(file), None) => reader.delete_tree(&file),
                (None, None) => {}
            }
        }
    }
}
