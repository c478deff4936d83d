//! Programs that list files and their sizes, and never show their content.

use crate::programs::args::Args;
use crate::programs::manuals::inspectors;
use crate::programs::output::{LineEnd, print_lines};
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::programs::words::base_name;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Word, limits};

const LISTS: Does = Parsed(list);

pub(super) const PROGRAMS: &[Program] = &[
    program("ls gls vdir", Parsed(ls)).manual(&inspectors::LS),
    program("eza exa lsd", Parsed(ls)).valued("-I -w --ignore --hide --ignore-glob"),
    program("tree", Parsed(tree)).manual(&inspectors::TREE).options(&[("-o", Opt::Writes)]),
    program("stat gstat", LISTS).manual(&inspectors::STAT),
    program("du gdu", LISTS).manual(&inspectors::DU),
    program("file", Parsed(file)).manual(&inspectors::FILE),
    program("dust df duf namei lsattr getfacl getfattr getcap mdls pathchk", LISTS),
];

pub(super) fn list(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for file in args.files() {
        reader.list(file);
    }
}

/// With `-R`, tree leaves a `00Tree.html` in the directories at its last level.
fn tree(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    list(reader, command, args);
    if args.has("-R") {
        let here = [Word::new(".")];
        let tops = if args.operands.is_empty() { &here } else { &args.operands[..] };
        for top in tops {
            reader.edit_within(top);
        }
    }
}

/// With `-C`, file compiles its patterns into the working directory.
fn file(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    list(reader, command, args);
    if args.has("-C --compile") {
        let patterns = args.value("-m --magic-file").map_or("magic", base_name);
        reader.write(&Word::new(format!("{patterns}.mgc")), None);
    }
}

fn ls(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let here = [Word::new(".")];
    let paths = if args.operands.is_empty() { &here } else { &args.operands[..] };
    for path in paths {
        reader.list(path);
    }
    let prints_only_names = args.names().all(|name| listed("-1 -a -A -d -t -r -S -U -v", name));
    if command.name != "ls" || !prints_only_names {
        return;
    }
    let mut lines = Vec::new();
    for path in paths {
        lines.extend(printed_names(reader, args, path));
    }
    if lines.len() <= limits::EXPANSION {
        print_lines(reader, &lines, LineEnd::Newline);
    }
}

/// What `ls` prints for one operand.
fn printed_names(reader: &mut Reader<'_>, args: &Args, path: &Word) -> Vec<Word> {
    let is_known = path.known().is_some();
    if args.has("-d") || (is_known && !reader.is_directory(path)) {
        return vec![path.clone()];
    }
    let names = if reader.looks_closely() { reader.names_in(path) } else { None };
    let Some(mut names) = names else {
        // A hole stands for the whole of a line, so a path with one is printed as it is.
        return vec![if is_known { Word::unknown() } else { path.clone() }];
    };
    if !args.has("-a -A") {
        names.retain(|name| !name.text().starts_with('.'));
    }
    names
}
