//! Programs that work out one path from another, and print it.

use crate::Word;
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::output::print_lines;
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
    let name = |path| {
        let name = base_name(path);
        let stem = suffix.and_then(|suffix| name.strip_suffix(suffix.text()));
        Word::new(stem.filter(|stem| !stem.is_empty()).unwrap_or(name))
    };
    let paths = args.operands.iter().take(if takes_many { usize::MAX } else { 1 });
    print_lines(reader, &paths.map(name).collect::<Vec<_>>(), args.has("-z --zero"));
}

fn dirname(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let parent = |path: &Word| match path.text().trim_end_matches('/').rsplit_once('/') {
        // The last name may hide more directories.
        Some((parent, name)) if name.contains(HOLE) => Word::new(format!("{parent}/{HOLE}")),
        None if path.text().contains(HOLE) => Word::unknown(),
        Some(("", _)) => Word::new("/"),
        Some((parent, _)) => Word::new(parent),
        None => Word::new(if path.text().starts_with('/') { "/" } else { "." }),
    };
    print_lines(reader, &args.operands.iter().map(parent).collect::<Vec<_>>(), args.has("-z"));
}

fn realpath(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    args.files(0).for_each(|file| reader.list(file));
    let resolves = command.name.ends_with("realpath") || args.has("-f -e -m --canonicalize");
    if resolves && !args.has("--relative-to --relative-base -s --no-symlinks") {
        let real = |path| reader.path(path).map_or_else(|| reader.absolute(path), Word::from_path);
        let paths: Vec<_> = args.operands.iter().map(real).collect();
        print_lines(reader, &paths, args.has("-z --zero"));
    }
}
