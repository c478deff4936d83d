//! Programs that work out one path from another, and print it.

use crate::Word;
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::output::{LineEnd, print_lines};
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::base_name;
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("basename", Parsed(basename)).valued("-s --suffix"),
    program("dirname", Parsed(dirname)),
    program("realpath grealpath readlink greadlink", Parsed(realpath)),
];

fn basename(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let takes_many = args.has("-a -s --multiple --suffix");
    let suffix = if takes_many { args.value("-s --suffix") } else { args.operands.get(1) };
    let count = if takes_many { args.operands.len() } else { 1 };
    let mut names = Vec::new();
    for path in args.operands.iter().take(count) {
        let name = base_name(path);
        match name.strip_suffix(suffix.map_or("", Word::text)) {
            // A suffix that is the whole name stays.
            Some("") | None => names.push(Word::new(name)),
            Some(stem) => names.push(Word::new(stem)),
        }
    }
    print_lines(reader, &names, LineEnd::chosen_by(args, "-z --zero"));
}

fn dirname(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let parents: Vec<_> = args.operands.iter().map(parent_of).collect();
    print_lines(reader, &parents, LineEnd::chosen_by(args, "-z"));
}

fn parent_of(path: &Word) -> Word {
    match path.text().trim_end_matches('/').rsplit_once('/') {
        // The last name may hide more directories.
        Some((parent, name)) if name.contains(HOLE) => Word::new(format!("{parent}/{HOLE}")),
        None if path.text().contains(HOLE) => Word::unknown(),
        Some(("", _)) => Word::new("/"),
        Some((parent, _)) => Word::new(parent),
        None if path.text().starts_with('/') => Word::new("/"),
        None => Word::new("."),
    }
}

fn realpath(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    for file in args.files() {
        reader.list(file);
    }
    let resolves = command.name.ends_with("realpath") || args.has("-f -e -m --canonicalize");
    if resolves && !args.has("--relative-to --relative-base -s --no-symlinks") {
        let paths: Vec<_> = args.operands.iter().map(|path| real_path(reader, path)).collect();
        print_lines(reader, &paths, LineEnd::chosen_by(args, "-z --zero"));
    }
}

fn real_path(reader: &Reader<'_>, path: &Word) -> Word {
    match reader.path(path) {
        Some(resolved) => Word::from_path(resolved),
        None => reader.absolute(path),
    }
}
