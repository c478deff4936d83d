//! Programs that search the text of files. Their patterns are not paths.

use crate::programs::args::Args;
use crate::programs::manuals::inspectors;
use crate::programs::output::{LineEnd, print_lines};
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::{any_path_here, any_path_in};
use crate::reader::{Reader, Source};
use crate::text::listed;
use crate::{Entry, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "grep egrep fgrep ggrep zgrep zegrep bzgrep xzgrep pcregrep pcre2grep ugrep",
        Parsed(grep),
    )
    .manual(&inspectors::GREP)
    .options(&[("-f --file", Opt::Reads)]),
    program("rg rga", Parsed(ripgrep))
        .manual(&inspectors::RG)
        .options(&[("-f --file", Opt::Reads)]),
    program("ag ack", Parsed(grep))
        .valued("-m -A -B -C -G --ignore --ignore-dir --depth")
        .options(&[("--pager", Opt::Runs)]),
];

/// With these options, the output is no longer a selection of the input's lines.
const CHANGES_LINES: &str = "-o -c -n -b -H -l -L -r --only-matching --count --line-number \
    --byte-offset --with-filename --replace --json";

/// What the searchers spell differently, or do differently by default.
struct Mode {
    is_recursive: bool,
    prints_file_names: bool,
    name_end: LineEnd,
}

fn grep(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let recurses_by_default =
        listed("ag ack", command.name) && reader.scope.stdin.source == Source::None;
    let mode = Mode {
        is_recursive: recurses_by_default || args.has("-r -R --recursive --dereference-recursive"),
        prints_file_names: args.has("-l -L --files-with-matches --files-without-match"),
        name_end: LineEnd::chosen_by(args, "-Z -0 --null --print0"),
    };
    search(reader, args, &mode);
}

fn ripgrep(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for program in args.values("--pre --hostname-bin") {
        if !program.text().is_empty() {
            reader.run(&[program.clone(), any_path_here()]);
        }
    }
    let mode = Mode {
        is_recursive: reader.scope.stdin.source == Source::None || args.has("--files"),
        prints_file_names: args.has("-l --files --files-with-matches --files-without-match"),
        name_end: LineEnd::chosen_by(args, "-0 --null"),
    };
    search(reader, args, &mode);
}

fn search(reader: &mut Reader<'_>, args: &Args, mode: &Mode) {
    let has_pattern_operand = !args.has("-e -f --regexp --file --files");
    let first_file = if has_pattern_operand { 1 } else { 0 };
    let mut paths: Vec<_> = args.files_after(first_file).cloned().collect();
    if paths.is_empty() && mode.is_recursive {
        paths.push(Word::new("."));
    }
    for path in &paths {
        if args.has("--files") {
            reader.list(path);
        } else if args.has("-R --recursive --hidden") || (args.has("-r") && mode.is_recursive) {
            read_recursively(reader, path);
        } else {
            reader.read(path);
        }
    }
    if mode.prints_file_names && !paths.is_empty() {
        let found: Vec<_> = paths.iter().map(|path| possible_match(reader, path)).collect();
        print_lines(reader, &found, mode.name_end);
    } else if paths.is_empty() && !args.has(CHANGES_LINES) {
        reader.stdout = reader.scope.stdin.clone();
    }
}

/// The name of a file that a search of `path` may find.
fn possible_match(reader: &Reader<'_>, path: &Word) -> Word {
    match reader.entry(path) {
        Some(Entry::File { .. }) => path.clone(),
        _ => any_path_in(path),
    }
}

/// A search of a whole home directory reaches its keys. A search of any other folder counts as a
/// read of that folder alone.
fn read_recursively(reader: &mut Reader<'_>, path: &Word) {
    if let Some(top) = reader.path(path)
        && reader.world.layout().home.iter().any(|home| home.starts_with(&top))
    {
        reader.read_tree(path);
    } else {
        reader.read(path);
    }
}
