//! Programs that remove files.

use crate::languages::bash::glob;
use crate::languages::bash::pattern::is_glob;
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::effects::manner_if;
use crate::programs::table::Does::{
    ChangesSystem, Deletes, Grammar, Nothing, Parsed, Reads, Unknown,
};
use crate::programs::table::{Command, Program, program};
use crate::programs::words::{starts_with_word, unglob};
use crate::reader::Reader;
use crate::{Entry, Manner, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("rm grm srm", Grammar(rm)),
    program("rmdir grmdir", Parsed(rmdir)),
    program("unlink", Deletes),
    program("shred gshred wipe", Grammar(shred)),
    program("trash trash-put rip", Parsed(trash)),
    program("trash-list", Nothing),
    program("trash-empty trash-rm", ChangesSystem),
    program("gio", Unknown).subcommands(&[
        program("trash remove", Parsed(trash)),
        program("list info cat tree", Reads),
    ]),
    program("rimraf del-cli premove", Parsed(rimraf)).valued("--impl --cwd"),
];

fn rm(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "", "--recursive --force --dir --interactive");
    // BSD's rm stops reading options at the first operand, and would delete past a later `--help`.
    if starts_with_word(command.args, "--help") {
        return;
    }
    let is_recursive = args.has("-r -R --recursive");
    let manner = manner_if(is_recursive, Manner::Recursive)
        | manner_if(args.has_last("-f --force", "-i -I --interactive"), Manner::Forced);
    // A word that is decided at run time may be `-r`.
    let may_recurse =
        is_recursive || args.operands.iter().any(|word| word.text().starts_with(HOLE));
    for path in &args.operands {
        if may_recurse || reader.own_entry(path) != Some(Entry::Directory) {
            reader.delete(path, manner);
        } else if args.has("-d --dir") {
            reader.remove_directory(path);
        }
    }
}

fn rmdir(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for directory in &args.operands {
        reader.remove_directory(directory);
    }
}

fn shred(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::abbreviated(command.args, "-n -s --iterations --size --random-source", "--remove");
    for file in args.files() {
        // It overwrites through a symlink, and only then removes the name.
        if !args.has("-u --remove") || matches!(reader.own_entry(file), Some(Entry::Symlink(_))) {
            reader.write(file, None);
        }
        if args.has("-u --remove") {
            reader.delete(file, manner_if(args.has("-f"), Manner::Forced));
        }
    }
}

fn trash(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("--empty") {
        reader.delete(&reader.home().join(".local/share/Trash"), Manner::Recursive);
    }
    for path in &args.operands {
        reader.delete_tree(path);
    }
}

fn rimraf(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("-d --dry-run") {
        return;
    }
    for directory in args.values("--cwd") {
        reader.change_directory(directory);
    }
    for pattern in &args.operands {
        let is_exclusion = pattern.text().starts_with('!');
        if is_exclusion {
            continue;
        }
        for path in paths_matching(reader, pattern) {
            reader.delete(&path, Manner::Recursive | Manner::Forced);
        }
    }
}

/// The paths that a glob matches now, or else one path with a hole for those that it may match later.
fn paths_matching(reader: &mut Reader<'_>, pattern: &Word) -> Vec<Word> {
    if let Some(text) = pattern.known() {
        let paths = glob::expand(reader, text, glob::Options::default());
        if is_glob(text) && !paths.is_empty() {
            return paths.into_iter().map(Word::new).collect();
        }
    }
    vec![unglob(pattern)]
}
