//! Programs that list files and their sizes, and never show their content.

use crate::programs::args::Args;
use crate::programs::output::print_lines;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Word, limits};

const LISTS: Does = Parsed(|reader, _, args| args.files(0).for_each(|file| reader.list(file)));

pub(super) const PROGRAMS: &[Program] = &[
    program("ls gls eza exa lsd vdir", Parsed(ls)).valued("-I -w --ignore --hide --ignore-glob"),
    program("tree", LISTS).valued("-L -I -P -H -T --filelimit").options(&[("-o", Opt::Writes)]),
    program("stat gstat", LISTS).valued("-c --format --printf"),
    program("du gdu dust df duf file namei lsattr getfacl getfattr getcap mdls pathchk", LISTS),
];

fn ls(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let here = [Word::new(".")];
    let paths = if args.operands.is_empty() { &here } else { &args.operands[..] };
    paths.iter().for_each(|path| reader.list(path));
    let is_bare = |(name, _): &(String, _)| listed("-1 -a -A -d -t -r -S -U -v", name);
    if command.name != "ls" || !args.options.iter().all(is_bare) {
        return;
    }
    let mut lines = Vec::new();
    for path in paths {
        if args.has("-d") || !reader.is_directory(path) && path.known().is_some() {
            lines.push(path.clone());
        } else if let Some(names) = reader.looks_closely().then(|| reader.names_in(path)).flatten()
        {
            let is_shown = |name: &Word| args.has("-a -A") || !name.text().starts_with('.');
            lines.extend(names.into_iter().filter(is_shown));
        } else {
            // A hole stands for the whole of a line, so a path with one is printed as it is.
            lines.push(if path.known().is_none() { path.clone() } else { Word::unknown() });
        }
    }
    if lines.len() <= limits::EXPANSION {
        print_lines(reader, &lines, false);
    }
}
