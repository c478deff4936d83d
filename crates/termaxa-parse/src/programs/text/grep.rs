//! Programs that search the text of files. Their patterns are not paths.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::output::print_lines;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Opt, Program, program};
use crate::reader::{Reader, Source};
use crate::{Entry, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "grep egrep fgrep ggrep zgrep zegrep bzgrep xzgrep pcregrep pcre2grep ugrep",
        Parsed(grep),
    )
    .valued(
        "-e -m -A -B -C -d -D --regexp --max-count --after-context --before-context --include \
             --exclude --exclude-dir --label --directories --devices --binary-files",
    )
    .options(&[("-f --file", Opt::Reads)]),
    program("rg rga", Parsed(ripgrep))
        .valued(
            "-e -m -A -B -C -d -E -g -j -M -r -t -T --regexp --max-count --after-context \
             --before-context --context --glob --iglob --type --type-not --type-add --replace \
             --max-depth --max-columns --max-filesize --sort --sortr --color --colors --encoding \
             --engine --threads --ignore-file --pre --pre-glob --hostname-bin",
        )
        .options(&[("-f --file", Opt::Reads)]),
    program("ag ack", Parsed(grep))
        .valued("-m -A -B -C -G --ignore --ignore-dir --depth")
        .options(&[("--pager", Opt::Runs)]),
];

fn grep(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_recursive = args.has("-r -R --recursive --dereference-recursive")
        || matches!(command.name, "ag" | "ack") && reader.scope.stdin.source == Source::None;
    let lists = args.has("-l -L --files-with-matches --files-without-match");
    search(reader, args, is_recursive, lists, "-Z -0 --null --print0");
}

fn ripgrep(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for program in args.values("--pre --hostname-bin").filter(|word| !word.text().is_empty()) {
        reader.run(&[program.clone(), Word::new(format!("./{HOLE}"))]);
    }
    let is_recursive = reader.scope.stdin.source == Source::None || args.has("--files");
    let lists = args.has("-l --files --files-with-matches --files-without-match");
    search(reader, args, is_recursive, lists, "-0 --null");
}

fn search(reader: &mut Reader<'_>, args: &Args, is_recursive: bool, lists: bool, nul: &str) {
    let has_pattern = !args.has("-e -f --regexp --file --files");
    let mut paths: Vec<_> = args.files(usize::from(has_pattern)).cloned().collect();
    if paths.is_empty() && is_recursive {
        paths.push(Word::new("."));
    }
    for path in &paths {
        if args.has("--files") {
            reader.list(path);
        } else if args.has("-R --recursive --hidden") || args.has("-r") && is_recursive {
            read_recursively(reader, path);
        } else {
            reader.read(path);
        }
    }
    if lists && !paths.is_empty() {
        let found = |path: &Word| match reader.entry(path) {
            Some(Entry::File { .. }) => path.clone(),
            _ => path.join(&HOLE.to_string()),
        };
        let found: Vec<_> = paths.iter().map(found).collect();
        print_lines(reader, &found, args.has(nul));
    } else if paths.is_empty() && !args.has(CHANGES_LINES) {
        reader.stdout = reader.scope.stdin.clone();
    }
}

/// A search of a whole home directory reaches its keys. One of a single folder is taken at its word.
fn read_recursively(reader: &mut Reader<'_>, path: &Word) {
    let holds_home = |top| reader.world.layout().home.iter().any(|home| home.starts_with(&top));
    if reader.path(path).is_some_and(holds_home) {
        reader.read_tree(path)
    } else {
        reader.read(path)
    }
}

const CHANGES_LINES: &str = "-o -c -n -b -H -l -L -r --only-matching --count --line-number \
    --byte-offset --with-filename --replace --json";
