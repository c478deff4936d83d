//! Programs that copy, move and link files.

use super::permissions;
use crate::model::word::{FRESH_HOLE, HOLE};
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Program, program};
use crate::programs::words::base_name;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Entry, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("cp gcp", Grammar(cp)),
    program("mv gmv", Grammar(mv)),
    program("ln gln link", Grammar(ln)),
    program("install ginstall", Grammar(install)),
    program("ditto", Parsed(ditto)).valued("--arch --bom"),
    program("rename prename perl-rename", Parsed(rename)).valued("-e -E"),
];

fn split(command: Command<'_>, valued: &str) -> Args {
    let flags = "--recursive --archive --force --no-clobber --no-target-directory --backup \
        --symbolic --parents --update --directory --no-dereference --remove-destination";
    Args::abbreviated(command.args, &format!("-t -S --target-directory --suffix {valued}"), flags)
}

/// Each source with the exact path that it goes to.
pub(in crate::programs) fn pairs(
    reader: &Reader<'_>,
    operands: &[Word],
    directory: Option<&Word>,
    is_exact: bool,
) -> Vec<(Word, Word)> {
    let (sources, to) = match (directory, operands) {
        (Some(directory), sources) => (sources, directory),
        (None, [sources @ .., to]) => (sources, to),
        (None, []) => return Vec::new(),
    };
    let is_directory = directory.is_some()
        || sources.len() > 1
        || !is_exact && reader.is_directory(to)
        || to.text().ends_with('/') && !sources.iter().all(|source| reader.is_directory(source));
    let destination = |source: &Word| match base_name(source) {
        _ if !is_directory => to.clone(),
        "." | ".." => to.clone(),
        name => to.join(name),
    };
    sources.iter().map(|source| (source.clone(), destination(source))).collect()
}

fn pairs_of(reader: &Reader<'_>, args: &Args) -> Vec<(Word, Word)> {
    let directory = args.value("-t --target-directory");
    pairs(reader, &args.operands, directory, args.has("-T --no-target-directory"))
}

/// Applies `-n` and `--backup`, and says whether `to` is then written.
fn make_way(reader: &mut Reader<'_>, args: &Args, to: &Word) -> bool {
    if reader.own_entry(to).is_none() || reader.is_directory(to) {
        return true;
    }
    let update = args.value("--update").map_or("", Word::text);
    if args.has_last("-n --no-clobber", "-f -i --force") || listed("none none-fail", update) {
        return false;
    }
    let control = args.value("--backup").map_or("", Word::text);
    if args.has("-b --backup") && !listed("none off", control) {
        let numbered = listed("t numbered", control).then(|| format!(".~{FRESH_HOLE}~"));
        let suffix = numbered.as_deref().or(args.value("-S --suffix").map(Word::text));
        reader.rename(to, &Word::new([to.text(), suffix.unwrap_or("~")].concat()));
    }
    true
}

fn cp(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = split(command, "");
    let is_recursive = args.has("-r -R -a --recursive --archive");
    let keeps_links =
        (is_recursive || args.has("-d -P --no-dereference")) && !args.has("-L -H --dereference");
    for (from, mut to) in pairs_of(reader, &args) {
        if args.has("--parents") {
            let directory = args.value("-t --target-directory").or(args.operands.last());
            to = directory.map_or(to, |directory| directory.join(from.text()));
        }
        // BSD's cp takes `dir/` for the directory's contents.
        if cfg!(target_os = "macos") && from.text().ends_with('/') && is_recursive {
            to = args.operands.last().cloned().unwrap_or(to);
        }
        if let Some(Entry::Symlink(link)) = reader.own_entry(&from).filter(|_| keeps_links) {
            if make_way(reader, &args, &to) {
                reader.make_symlink(&to, &Word::from_path(link));
            }
            continue;
        } else if reader.is_directory(&from) && !is_recursive {
            continue;
        }
        if reader.is_directory(&to) && args.has_last("-n --no-clobber", "-f -i --force") {
            reader.read_tree(&from);
            reader.edit_within(&to);
        } else if make_way(reader, &args, &to) {
            reader.copy(&from, &to);
        }
    }
}

fn mv(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = split(command, "");
    for (from, to) in pairs_of(reader, &args) {
        // A file never replaces a directory.
        let is_blocked = reader.own_entry(&to) == Some(Entry::Directory)
            && reader.own_entry(&from).is_some_and(|entry| entry != Entry::Directory);
        if !is_blocked && make_way(reader, &args, &to) {
            reader.rename(&from, &to);
        }
    }
}

fn ln(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut args = split(command, "");
    if args.operands.len() == 1 && !args.has("-t --target-directory") {
        args.operands.push(Word::new("."));
    }
    let last = args.operands.last().and_then(|last| reader.own_entry(last));
    let is_exact = args.has("-T --no-target-directory")
        || args.has("-n -h --no-dereference") && matches!(last, Some(Entry::Symlink(_)));
    let directory = args.value("-t --target-directory");
    for (to, link) in pairs(reader, &args.operands, directory, is_exact) {
        let replaces = args.has("-f -F -i -b --force --backup");
        if reader.own_entry(&link).is_some() && !replaces || !make_way(reader, &args, &link) {
            continue;
        }
        // A write through a hard link reaches the same file, as one through a symlink does.
        let is_as_written = args.has("-s --symbolic") && !args.has("-r --relative");
        reader.make_symlink(&link, &if is_as_written { to } else { reader.absolute(&to) });
    }
}

fn install(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = split(command, "-m -o -g --mode --owner --group --strip-program");
    if args.has("-d --directory") {
        return args.operands.iter().for_each(|directory| reader.make_directory(directory));
    }
    for (from, to) in pairs_of(reader, &args) {
        if make_way(reader, &args, &to) {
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
    let is_perl = args.has("-e -E")
        || first.starts_with(['s', 'y', 't', '$']) && first.contains(['/', '|', '#', '=']);
    for file in args.files(if args.has("-e -E") { 0 } else { 2 - usize::from(is_perl) }) {
        if !is_perl {
            reader.rename(file, &Word::new(file.text().replacen(first, args.operand(1), 1)));
        } else if args.has("-f --force") {
            reader.rename(file, &Word::new(format!("./{HOLE}")));
        } else {
            // Without force it never takes a name that is in use.
            let name = reader.fresh_name();
            reader.rename(file, &Word::new([file.text(), &name].concat()));
        }
    }
}
