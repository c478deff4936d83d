//! rsync, which copies and, with `--delete`, makes the destination lose whatever the source lacks.

use crate::languages::bash::pattern::Pattern;
use crate::model::word::is_absolute;
use crate::programs::args::Args;
use crate::programs::effects::contact;
use crate::programs::manuals::positional;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::{any_path_in, base_name, place_of, with_suffix};
use crate::reader::Reader;
use crate::text::host_of;
use crate::{Entry, Manner, Place, ResourceOp, Via, Word, limits};

pub(super) const PROGRAMS: &[Program] =
    &[program("rsync openrsync", Parsed(rsync)).manual(&positional::RSYNC)];

fn rsync(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for shell in args.values("-e --rsh") {
        if shell.text().split(' ').next() != Some("ssh") {
            reader.run_shell(shell.text(), Via::Inline);
        }
    }
    for file in args.values("--log-file") {
        reader.edit(file);
    }
    for file in args.values("--write-batch --only-write-batch") {
        reader.write(file, None);
        reader.write(&with_suffix(file, ".sh"), None);
    }
    if args.has("--read-batch")
        && let Some(to) = args.operands.last()
    {
        return reader.overwrite_within(to);
    }
    let Some((to, sources)) = args.operands.split_last() else { return };
    if sources.is_empty() || args.has("-n --dry-run --list-only") {
        for path in &args.operands {
            read_source(reader, path);
        }
        return;
    }
    for from in sources {
        let target = if args.has_last("-R --relative", "--no-R --no-relative") {
            to.join(&relative_path(from))
        } else if goes_inside(reader, sources, from, to) {
            to.join(base_name(from).rsplit(':').next().unwrap_or_default())
        } else {
            to.clone()
        };
        transfer(reader, args, from, &target);
        if args.has("-K --keep-dirlinks") {
            transfer_through_links(reader, args, from, &target);
        }
        if args.has("--remove-source-files --remove-sent-files") {
            remove_source(reader, from);
        }
    }
}

/// The part of a source's path that `--relative` repeats: all of it, or what follows a `/./`.
fn relative_path(source: &Word) -> String {
    let path = remote(source).map_or_else(|| source.clone(), |(_, path)| path);
    let kept = path.text().split_once("/./").map_or(path.text(), |(_, kept)| kept);
    kept.trim_matches('/').to_owned()
}

fn goes_inside(reader: &Reader<'_>, sources: &[Word], from: &Word, to: &Word) -> bool {
    !means_contents(from)
        && (reader.is_directory(from)
            || sources.len() > 1
            || to.text().ends_with('/')
            || reader.is_directory(to))
}

/// A source's last name is repeated at the destination, unless it is written as in `dir/` or `host:`.
fn means_contents(source: &Word) -> bool {
    source.text().ends_with(['/', ':']) || base_name(source) == "."
}

/// Reports that `from` is copied to exactly the path `to`.
fn transfer(reader: &mut Reader<'_>, args: &Args, from: &Word, to: &Word) {
    let is_tree = means_contents(from)
        || reader.is_directory(from)
        || (args.has("-a -r --archive --recursive") && reader.entry(from).is_none());
    let deletes =
        is_tree && args.names().any(|name| name == "--del" || name.starts_with("--delete"));
    if let Some((host, path)) = remote(to) {
        read_source(reader, from);
        let op = if deletes { ResourceOp::Destroy } else { ResourceOp::Change };
        reader.resource(op, "rsync", &[Word::new(format!("{}:{}", host.text(), path.text()))]);
        if deletes {
            let path = if path.text().is_empty() { Word::new("~") } else { path };
            reader.on_host(&host, |reader| reader.delete(&path, Manner::Recursive));
        }
        return;
    }
    if deletes && reader.is_directory(to) {
        let mut budget = limits::EXPANSION;
        delete_extras(reader, args, from, to, &mut budget);
    }
    let is_selective = args.has("-f --filter --exclude --include --exclude-from --files-from")
        && reader.is_directory(to);
    let spares_old_files = args.has("--ignore-existing -b --backup");
    if remote(from).is_none() && !spares_old_files && !is_selective {
        return reader.copy(from, to);
    }
    // Which files arrive cannot be worked out one by one.
    read_source(reader, from);
    let is_onto_file = matches!(reader.entry(to), Some(Entry::File { .. }));
    if is_onto_file && spares_old_files {
        reader.edit(to);
    } else if is_onto_file || !is_tree {
        reader.write(to, None);
    } else {
        reader.make_directory(to);
        if spares_old_files || reader.names_in(from).is_some() {
            reader.edit_within(to);
        } else {
            reader.overwrite_within(to);
        }
    }
}

/// With `-K`, a link in the destination stands for its directory, wherever the source has one too.
fn transfer_through_links(reader: &mut Reader<'_>, args: &Args, from: &Word, to: &Word) {
    for link in reader.links_out_of(to) {
        let Some(below) = link.text().strip_prefix(to.text()) else { continue };
        let from = from.join(below.trim_start_matches('/')).join("");
        if remote(&from).is_some() || reader.is_directory(&from) {
            transfer(reader, args, &from, &link);
        }
    }
}

fn remove_source(reader: &mut Reader<'_>, source: &Word) {
    match remote(source) {
        Some(_) => reader.resource(ResourceOp::Destroy, "rsync", std::slice::from_ref(source)),
        None => reader.delete_tree(source),
    }
}

/// The host and the path of `host:path` or `rsync://host/path`.
fn remote(word: &Word) -> Option<(Word, Word)> {
    if is_absolute(word.text()) {
        return None;
    }
    let (host, path) = word.text().split_once(':').filter(|(host, _)| !host.contains('/'))?;
    let host = if path.starts_with("//") { host_of(word.text()) } else { host };
    Some((Word::new(host), Word::new(path)))
}

fn read_source(reader: &mut Reader<'_>, path: &Word) {
    match remote(path) {
        Some((host, _)) => contact(reader, host_of(host.text())),
        None => reader.read_tree(path),
    }
}

/// Deletes what `to` has and `from` lacks. `budget` is how many more names may be compared.
fn delete_extras(reader: &mut Reader<'_>, args: &Args, from: &Word, to: &Word, budget: &mut usize) {
    let place = place_of(reader, to);
    let can_compare =
        remote(from).is_none() && reader.names_in(from).is_some() && place != Place::Rebuildable;
    let present = match reader.names_in(to) {
        Some(names) if can_compare && names.len() <= *budget => names,
        _ => {
            let is_whole = matches!(place, Place::Root | Place::WholeHome);
            let lost = if is_whole { to.clone() } else { any_path_in(to) };
            return reader.delete(&lost, Manner::Recursive);
        }
    };
    *budget -= present.len();
    for name in present {
        if !args.has("--delete-excluded") && is_excluded(reader, args, &name) {
            continue;
        }
        let from = from.join(name.text());
        let to = to.join(name.text());
        if reader.own_entry(&from).is_none() {
            reader.delete_tree(&to);
        } else if reader.own_entry(&to) == Some(Entry::Directory) {
            reader.deeper(|reader| delete_extras(reader, args, &from, &to, budget));
        }
    }
}

/// Whether an `--exclude` that is only a name surely protects this one.
fn is_excluded(reader: &mut Reader<'_>, args: &Args, name: &Word) -> bool {
    // An earlier include rule would win over it.
    if args.has("--include --include-from -f --filter") {
        return false;
    }
    let globs = args.values("--exclude").filter_map(Word::known);
    let mut patterns = globs.filter_map(|glob| Pattern::new(glob.trim_end_matches('/')));
    patterns.any(|pattern| pattern.matches(reader, name.text()) == Some(true))
}
