//! The subcommands that remove, move or write files by name.

use super::discard::is_committed_file;
use super::{LOOK, local, look};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::programs::args::Args;
use crate::programs::files::copy;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, manner_if, program};
use crate::programs::text::patch;
use crate::reader::{Last, Reader};
use crate::{Manner, Place, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("rm", Grammar(rm)),
    program("mv", Parsed(mv)),
    program("apply", Parsed(apply)).valued("-p -C --directory --exclude --include --whitespace"),
    program("archive", LOOK).options(&[("-o --output", Opt::Writes), ("--exec", Opt::Runs)]),
    program("format-patch bugreport diagnose", Parsed(format_patch))
        .valued("-o --output-directory")
        .options(&[("--output", Opt::Writes)]),
    program("bundle", Parsed(bundle)),
    program("merge-file", Parsed(merge_file)).valued("-L"),
];

fn rm(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::abbreviated(command.args, "--pathspec-from-file", "--cached --force --dry-run");
    if args.has("-n --dry-run") {
        return look(reader);
    }
    local(reader, command);
    if args.has("--cached") {
        return;
    }
    let unnamed = args.has("--pathspec-from-file").then(|| Word::new("*"));
    for pathspec in args.operands.iter().chain(&unnamed) {
        let is_pattern =
            pathspec.text().contains(['*', '?', '[']) || pathspec.text().starts_with(':');
        let path = if is_pattern { Word::new(format!("./{HOLE}")) } else { pathspec.clone() };
        // Without force, git refuses a file whose content it does not hold.
        let is_safe = !args.has("-f --force") || is_committed_file(reader, &path);
        match reader.target(&path, Last::Keep).place {
            Place::Project | Place::Unresolved if is_safe && reader.is_directory(&path) => {
                if reader.holds_guarded(&path) {
                    reader.delete(&path, Manner::Recursive);
                } else {
                    reader.edit_within(&path);
                }
            }
            Place::Project | Place::Secret | Place::Unresolved if is_safe => {
                reader.edit_within(&Word::new("."));
            }
            _ => reader.delete(&path, manner_if(args.has("-r"), Manner::Recursive)),
        }
    }
}

fn mv(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("-n --dry-run") {
        return look(reader);
    }
    local(reader, command);
    for (from, to) in copy::pairs(reader, &args.operands, None, false) {
        if args.has("-f --force") || reader.own_entry(&to).is_none() {
            reader.rename(&from, &to);
        }
    }
}

fn apply(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("--check --stat --numstat --summary") && !args.has("--apply") {
        return look(reader);
    }
    local(reader, command);
    if !args.has("--cached") {
        args.values("--directory")
            .for_each(|directory| reader.scope.directory = reader.absolute(directory));
        let strip = args.value("-p").map_or(Some(1), |count| count.text().parse().ok());
        patch::apply(reader, &args.operands, strip, args.has("-R --reverse"));
    }
}

fn format_patch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    look(reader);
    if !args.has("--stdout --output") {
        let here = Word::new(".");
        let directory = args.value("-o --output-directory").unwrap_or(&here);
        reader.write(&directory.join(&format!("{NAME_HOLE}.patch")), None);
    }
}

fn bundle(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    look(reader);
    if let Some(file) = args.files(1).next().filter(|_| args.operand(0) == "create") {
        reader.write(file, None);
    }
}

fn merge_file(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    args.files(0).for_each(|file| reader.read(file));
    if let Some(current) = args.operands.first().filter(|_| !args.has("-p --stdout")) {
        reader.edit(current);
    }
}
