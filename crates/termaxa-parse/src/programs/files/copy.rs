//! Programs that copy, move and link files.

use super::permissions;
use crate::model::word::FRESH_HOLE;
use crate::programs::args::Args;
use crate::programs::manuals::positional;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::{any_path_here, base_name, with_suffix};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Entry, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("cp gcp", Parsed(cp)).manual(&positional::CP),
    program("mv gmv", Parsed(mv)).manual(&positional::MV),
    program("ln gln link", Parsed(ln)).manual(&positional::LN),
    program("install ginstall", Parsed(install)).manual(&positional::INSTALL),
    program("ditto", Parsed(ditto)).valued("--arch --bom"),
    program("rename prename perl-rename", Parsed(rename)).valued("-e -E"),
];

/// How a command says where its sources go.
#[derive(Clone, Copy)]
pub(in crate::programs) enum Destination<'a> {
    /// The last operand, or inside it if that is a directory.
    Last,
    /// The last operand itself, even if that is a directory: `-T`.
    ExactlyLast,
    /// Inside this directory, so every operand is a source: `-t`.
    Directory(&'a Word),
}

impl<'a> Destination<'a> {
    fn of(args: &'a Args) -> Self {
        match args.value("-t --target-directory") {
            Some(directory) => Self::Directory(directory),
            None if args.has("-T --no-target-directory") => Self::ExactlyLast,
            None => Self::Last,
        }
    }
}

/// Each source with the exact path that it goes to.
pub(in crate::programs) fn pairs(
    reader: &Reader<'_>,
    operands: &[Word],
    destination: Destination<'_>,
) -> Vec<(Word, Word)> {
    let (sources, to) = match (destination, operands) {
        (Destination::Directory(directory), sources) => (sources, directory),
        (_, [sources @ .., last]) => (sources, last),
        (_, []) => return Vec::new(),
    };
    let is_directory = match destination {
        Destination::Directory(_) => true,
        Destination::Last => reader.is_directory(to),
        Destination::ExactlyLast => false,
    };
    // `mv old new/` renames a directory, but a file can only go inside `new/`.
    let goes_inside = is_directory
        || sources.len() > 1
        || (to.text().ends_with('/') && !sources.iter().all(|source| reader.is_directory(source)));
    let mut pairs = Vec::new();
    for source in sources {
        let name = base_name(source);
        let path =
            if goes_inside && !matches!(name, "." | "..") { to.join(name) } else { to.clone() };
        pairs.push((source.clone(), path));
    }
    pairs
}

/// Whether `to` is a file or a link that a copy would replace.
fn is_in_the_way(reader: &Reader<'_>, to: &Word) -> bool {
    reader.own_entry(to).is_some() && !reader.is_directory(to)
}

fn never_clobbers(args: &Args) -> bool {
    args.has_last("-n --no-clobber", "-f -i --force")
}

/// Whether `-n` or `--update=none` leaves the file at `to` as it is.
fn is_spared(reader: &Reader<'_>, args: &Args, to: &Word) -> bool {
    let update = args.value("--update").map_or("", Word::text);
    (never_clobbers(args) || listed("none none-fail", update)) && is_in_the_way(reader, to)
}

/// Moves the file at `to` aside, if `--backup` asks for that.
fn back_up(reader: &mut Reader<'_>, args: &Args, to: &Word) {
    let method = args.value("--backup").map_or("", Word::text);
    if !args.has("-b --backup") || listed("none off", method) || !is_in_the_way(reader, to) {
        return;
    }
    let suffix = if listed("t numbered", method) {
        format!(".~{FRESH_HOLE}~")
    } else {
        args.value("-S --suffix").map_or("~", Word::text).to_owned()
    };
    reader.rename(to, &with_suffix(to, &suffix));
}

fn cp(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let is_recursive = args.has("-r -R -a --recursive --archive");
    let keeps_links =
        (is_recursive || args.has("-d -P --no-dereference")) && !args.has("-L -H --dereference");
    for (from, mut to) in pairs(reader, &args.operands, Destination::of(args)) {
        if args.has("--parents")
            && let Some(directory) = args.value("-t --target-directory").or(args.operands.last())
        {
            to = directory.join(from.text());
        }
        // BSD's cp takes `dir/` for the directory's contents.
        let means_contents =
            cfg!(target_os = "macos") && from.text().ends_with('/') && is_recursive;
        if means_contents && let Some(last) = args.operands.last() {
            to = last.clone();
        }
        if is_spared(reader, args, &to) {
            continue;
        }
        if keeps_links && let Some(Entry::Symlink(link)) = reader.own_entry(&from) {
            back_up(reader, args, &to);
            reader.make_symlink(&to, &Word::from_path(link));
        } else if is_recursive || !reader.is_directory(&from) {
            copy_content(reader, args, &from, &to);
        }
    }
}

fn copy_content(reader: &mut Reader<'_>, args: &Args, from: &Word, to: &Word) {
    if reader.is_directory(to) && never_clobbers(args) {
        reader.read_tree(from);
        reader.edit_within(to);
    } else {
        back_up(reader, args, to);
        reader.copy(from, to);
    }
}

fn mv(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for (from, to) in pairs(reader, &args.operands, Destination::of(args)) {
        // A file never replaces a directory.
        let is_blocked = reader.own_entry(&to) == Some(Entry::Directory)
            && reader.own_entry(&from).is_some_and(|entry| entry != Entry::Directory);
        if !is_blocked && !is_spared(reader, args, &to) {
            back_up(reader, args, &to);
            reader.rename(&from, &to);
        }
    }
}

fn ln(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let mut operands = args.operands.clone();
    if operands.len() == 1 && !args.has("-t --target-directory") {
        operands.push(Word::new("."));
    }
    let last = operands.last().and_then(|last| reader.own_entry(last));
    let mut destination = Destination::of(args);
    // `-n` replaces a link to a directory, where the new link would otherwise go inside it.
    let replaces_link =
        args.has("-n -h --no-dereference") && matches!(last, Some(Entry::Symlink(_)));
    if replaces_link && matches!(destination, Destination::Last) {
        destination = Destination::ExactlyLast;
    }
    let may_replace = args.has("-f -F -i -b --force --backup");
    let is_as_written = args.has("-s --symbolic") && !args.has("-r --relative");
    for (original, link) in pairs(reader, &operands, destination) {
        let refuses = reader.own_entry(&link).is_some() && !may_replace;
        if refuses || is_spared(reader, args, &link) {
            continue;
        }
        back_up(reader, args, &link);
        // A write through a hard link reaches the same file, as one through a symlink does.
        let original = if is_as_written { original } else { reader.absolute(&original) };
        reader.make_symlink(&link, &original);
    }
}

fn install(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("-d --directory") {
        for directory in &args.operands {
            reader.make_directory(directory);
        }
        return;
    }
    for (from, to) in pairs(reader, &args.operands, Destination::of(args)) {
        if !is_spared(reader, args, &to) {
            back_up(reader, args, &to);
            reader.copy(&from, &to);
        }
        if args.value("-m --mode").is_some_and(|mode| permissions::raises_privilege(mode.text())) {
            reader.effect(Act::Privilege);
        }
    }
}

fn ditto(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let [sources @ .., to] = &args.operands[..] else { return };
    for from in sources {
        if args.has("-x") {
            reader.edit_within(to);
        } else if reader.is_directory(to) && !reader.is_directory(from) {
            reader.copy(from, &to.join(base_name(from)));
        } else {
            reader.copy(from, to);
        }
    }
}

/// Two programs have this name: Perl's takes an expression, and util-linux's two strings.
fn rename(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("-n --no-act --nono --dry-run") {
        return;
    }
    let first = args.operand(0);
    let looks_like_perl =
        first.starts_with(['s', 'y', 't', '$']) && first.contains(['/', '|', '#', '=']);
    let is_perl = args.has("-e -E") || looks_like_perl;
    let patterns = if args.has("-e -E") {
        0
    } else if is_perl {
        1
    } else {
        2
    };
    for file in args.files_after(patterns) {
        if !is_perl {
            reader.rename(file, &Word::new(file.text().replacen(first, args.operand(1), 1)));
        } else if args.has("-f --force") {
            reader.rename(file, &any_path_here());
        } else {
            // Without force it never takes a name that is in use.
            let name = reader.fresh_name();
            reader.rename(file, &with_suffix(file, &name));
        }
    }
}
