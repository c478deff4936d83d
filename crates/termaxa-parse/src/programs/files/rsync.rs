//! rsync, which copies and, with `--delete`, makes the destination lose whatever the source lacks.

use crate::languages::bash::pattern::Pattern;
use crate::model::word::{HOLE, show};
use crate::programs::args::Args;
use crate::programs::table::Does::Grammar;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::base_name;
use crate::reader::{Last, Reader};
use crate::text::host_of;
use crate::{Act, Entry, Manner, Place, ResourceOp, Via, Word, limits};

pub(super) const PROGRAMS: &[Program] = &[program("rsync openrsync", Grammar(rsync))];

const VALUED: &str = "-e -f -B -M -T --rsh --filter --exclude --include --exclude-from \
    --include-from --files-from --rsync-path --backup-dir --suffix --chmod --chown --link-dest \
    --compare-dest --copy-dest --log-file --password-file --port --timeout --bwlimit --max-size \
    --min-size --max-delete --partial-dir --temp-dir --out-format --info";

fn rsync(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, VALUED);
    for shell in
        args.values("-e --rsh").filter(|shell| shell.text().split(' ').next() != Some("ssh"))
    {
        reader.run_shell(shell.text(), Via::Inline);
    }
    args.values("--log-file").for_each(|file| reader.edit(file));
    let Some((to, sources)) = args.operands.split_last() else { return };
    if sources.is_empty() || args.has("-n --dry-run --list-only") {
        return args.operands.iter().for_each(|path| look_at(reader, path));
    }
    let deletes =
        args.options.iter().any(|(name, _)| name == "--del" || name.starts_with("--delete"));
    for from in sources {
        // A source's last name is repeated at the destination, unless a slash follows it.
        let is_contents = from.text().ends_with(['/', ':']) || base_name(from) == ".";
        let is_tree = is_contents
            || reader.is_directory(from)
            || args.has("-a -r --archive --recursive") && reader.entry(from).is_none();
        let goes_inside = !is_contents
            && (reader.is_directory(from)
                || sources.len() > 1
                || to.text().ends_with('/')
                || reader.is_directory(to));
        let name = base_name(from).rsplit(':').next().unwrap_or_default();
        let target = if goes_inside { to.join(name) } else { to.clone() };
        if let Some((host, path)) = remote(&target) {
            look_at(reader, from);
            send(reader, &host, &path, deletes && is_tree);
        } else {
            if deletes && is_tree && reader.is_directory(&target) {
                let mut budget = limits::EXPANSION;
                delete_extras(reader, &args, from, &target, &mut budget);
            }
            receive(reader, &args, from, &target, is_tree);
        }
        if args.has("--remove-source-files --remove-sent-files") {
            match remote(from) {
                Some(_) => {
                    reader.resource(ResourceOp::Destroy, "rsync", std::slice::from_ref(from))
                }
                None => reader.delete_tree(from),
            }
        }
    }
}

/// The host and the path of `host:path` or `rsync://host/path`.
fn remote(word: &Word) -> Option<(Word, Word)> {
    let (host, path) = word.text().split_once(':').filter(|(host, _)| !host.contains('/'))?;
    let host = if path.starts_with("//") { host_of(word.text()) } else { host };
    Some((Word::new(host), Word::new(path)))
}

fn look_at(reader: &mut Reader<'_>, path: &Word) {
    match remote(path) {
        Some((host, _)) => reader.effect(Act::Network { host: show(host_of(host.text())).into() }),
        None => reader.read_tree(path),
    }
}

fn send(reader: &mut Reader<'_>, host: &Word, path: &Word, deletes: bool) {
    let op = if deletes { ResourceOp::Destroy } else { ResourceOp::Change };
    reader.resource(op, "rsync", &[Word::new(format!("{}:{}", host.text(), path.text()))]);
    if deletes {
        let path = if path.text().is_empty() { Word::new("~") } else { path.clone() };
        reader.on_host(host, |reader| reader.delete(&path, Manner::Recursive));
    }
}

fn receive(reader: &mut Reader<'_>, args: &Args, from: &Word, to: &Word, is_tree: bool) {
    let is_selective = args.has("-f --filter --exclude --include --exclude-from --files-from");
    let spares = args.has("--ignore-existing -b --backup");
    if remote(from).is_none() && !(spares || is_selective && reader.is_directory(to)) {
        return reader.copy(from, to);
    }
    look_at(reader, from);
    match reader.entry(to) {
        Some(Entry::File { .. }) if spares => reader.edit(to),
        Some(Entry::File { .. }) => reader.write(to, None),
        _ if is_tree => {
            reader.make_directory(to);
            if spares || reader.names_in(from).is_some() {
                reader.edit_within(to)
            } else {
                reader.overwrite_within(to)
            }
        }
        _ => reader.write(to, None),
    }
}

/// Deletes what `to` has and `from` lacks.
fn delete_extras(reader: &mut Reader<'_>, args: &Args, from: &Word, to: &Word, budget: &mut usize) {
    let is_listed = remote(from).is_none() && reader.names_in(from).is_some();
    let present = reader.names_in(to).filter(|names| names.len() <= *budget);
    let place = reader.target(to, Last::Follow).place;
    let Some(present) = present.filter(|_| is_listed && place != Place::Rebuildable) else {
        let is_whole = matches!(place, Place::Root | Place::WholeHome);
        let lost = if is_whole { to.clone() } else { to.join(&HOLE.to_string()) };
        return reader.delete(&lost, Manner::Recursive);
    };
    *budget -= present.len();
    for name in present {
        let (from, to) = (from.join(name.text()), to.join(name.text()));
        if !args.has("--delete-excluded") && is_excluded(reader, args, &name) {
            continue;
        } else if reader.own_entry(&from).is_none() {
            reader.delete_tree(&to);
        } else if reader.own_entry(&to) == Some(Entry::Directory) {
            reader.deeper(|reader| delete_extras(reader, args, &from, &to, budget));
        }
    }
}

/// Whether an `--exclude` that is only a name surely protects this one.
fn is_excluded(reader: &mut Reader<'_>, args: &Args, name: &Word) -> bool {
    let globs =
        args.values("--exclude").filter(|_| !args.has("--include --include-from -f --filter"));
    let mut patterns = globs.filter_map(|glob| Pattern::new(glob.known()?.trim_end_matches('/')));
    patterns.any(|pattern| pattern.matches(reader, name.text()) == Some(true))
}
