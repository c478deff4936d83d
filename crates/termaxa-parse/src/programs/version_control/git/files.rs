//! The subcommands that remove, move or write files by name.

use super::discard::is_committed_file;
use super::{READS_REPOSITORY, change_locally, read_repository};
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::effects::manner_if;
use crate::programs::files::copy;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::text::patch;
use crate::programs::words::{any_path_here, any_path_in};
use crate::reader::{Last, Reader};
use crate::{Manner, Place, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("rm", Grammar(rm)),
    program("mv", Parsed(mv)),
    program("apply", Parsed(apply)).valued("-p -C --directory --exclude --include --whitespace"),
    program("archive", READS_REPOSITORY)
        .abbreviated()
        .options(&[("-o --output", Opt::Writes), ("--exec", Opt::Runs)]),
    program("format-patch bugreport diagnose", Parsed(format_patch))
        .valued("-o --output-directory")
        .options(&[("--output", Opt::Writes)]),
    program("bundle", Parsed(bundle)).valued("--version"),
    program("merge-file", Parsed(merge_file)).valued("-L"),
];

fn rm(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::abbreviated(command.args, "--pathspec-from-file", "--cached --force --dry-run");
    if args.has("-n --dry-run") {
        return read_repository(reader);
    }
    change_locally(reader, command);
    if args.has("--cached") {
        return;
    }
    for pathspec in &args.operands {
        let is_pattern =
            pathspec.text().contains(['*', '?', '[']) || pathspec.text().starts_with(':');
        let path = if is_pattern { any_path_here() } else { pathspec.clone() };
        remove_path(reader, &args, &path);
        if is_pattern && let Some(folder) = folder_of_pattern(pathspec) {
            reader.edit_within(&folder);
            reader.note_restorable_delete(&any_path_in(&folder));
        }
    }
    if args.has("--pathspec-from-file") {
        remove_path(reader, &args, &any_path_here());
    }
}

/// The folder that a pattern spells out before its first wildcard.
fn folder_of_pattern(pathspec: &Word) -> Option<Word> {
    let literal = pathspec.text().split(['*', '?', '[', ':']).next()?;
    let (folder, _) = literal.rsplit_once('/')?;
    Some(Word::new(folder))
}

/// Removing what git can bring back counts as an edit, and not as a delete.
fn remove_path(reader: &mut Reader<'_>, args: &Args, path: &Word) {
    // Without force, git refuses a file whose content it does not hold.
    let is_safe = !args.has("-f --force") || is_committed_file(reader, path);
    match reader.target(path, Last::Keep).place {
        Place::Project | Place::Unresolved if is_safe && reader.is_directory(path) => {
            if reader.holds_guarded(path) {
                reader.delete(path, Manner::Recursive);
            } else {
                reader.edit_within(path);
                reader.note_restorable_delete(path);
            }
        }
        Place::Project | Place::Secret | Place::Unresolved if is_safe => {
            // The path is named too, for the rules that guard it.
            if path.known().is_some() && reader.own_entry(path).is_some() {
                reader.may_edit(path);
            }
            reader.edit_within(&Word::new("."));
            reader.note_restorable_delete(path);
        }
        _ => reader.delete(path, manner_if(args.has("-r"), Manner::Recursive)),
    }
}

fn mv(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("-n --dry-run") {
        return read_repository(reader);
    }
    change_locally(reader, command);
    for (from, to) in copy::pairs(reader, &args.operands, copy::Destination::Last) {
        if args.has("-f --force") || reader.own_entry(&to).is_none() {
            reader.rename(&from, &to);
        }
    }
}

fn apply(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("--check --stat --numstat --summary") && !args.has("--apply") {
        return read_repository(reader);
    }
    change_locally(reader, command);
    if !args.has("--cached") {
        for directory in args.values("--directory") {
            reader.scope.directory = reader.absolute(directory);
        }
        let strip = match args.value("-p") {
            Some(count) => count.text().parse().ok(),
            None => Some(1),
        };
        patch::apply(reader, &args.operands, strip, patch::Direction::of(args));
    }
}

fn format_patch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    read_repository(reader);
    if !args.has("--stdout --output") {
        let here = Word::new(".");
        let directory = args.value("-o --output-directory").unwrap_or(&here);
        reader.write(&directory.join(&format!("{NAME_HOLE}.patch")), None);
    }
}

fn bundle(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    read_repository(reader);
    if args.operand(0) == "create"
        && let Some(file) = args.files_after(1).next()
    {
        reader.write(file, None);
    }
}

fn merge_file(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for file in args.files() {
        reader.read(file);
    }
    if !args.has("-p --stdout")
        && let Some(current) = args.operands.first()
    {
        reader.edit(current);
    }
}
