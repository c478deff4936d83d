//! The subcommands that can throw away work that was never committed.

use enumset::EnumSet;

use super::{change, change_locally, is_revision, read_repository, refs, repository};
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::effects::manner_if;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Program, program};
use crate::reader::{Last, Reader};
use crate::text::listed;
use crate::{Content, Entry, GitOp, Manner, Place, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("checkout", Grammar(checkout)),
    program("switch", Grammar(switch)),
    program("restore", Grammar(restore)),
    program("reset", Grammar(reset)),
    program("clean", Grammar(clean)),
    program("stash", Parsed(stash)).valued("-m --message"),
    program("read-tree", Parsed(read_tree)),
    program("checkout-index", Parsed(checkout_index)).valued("--prefix"),
];

fn checkout(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-b -B --orphan --pathspec-from-file";
    let args = Args::abbreviated(command.args, valued, "--force --patch --ours --theirs --detach");
    let (revision, paths) = args.operands.split_at(first_path_at(reader, &args));
    if !paths.is_empty() || args.has("-p --patch --pathspec-from-file") {
        return discard_paths(reader, command, &args, paths, revision.first());
    }
    let is_unknown = revision.first().is_some_and(|word| word.text().starts_with(HOLE));
    if is_unknown && args.dash_dash.is_none() && !args.has("-b -B") {
        // It is most likely a branch. A checkpoint covers the chance that it is a path.
        reader.edit_within(&Word::new("."));
    }
    change_branch(reader, command, &args, args.value("-B"));
}

/// Where checkout's operands stop being a revision and start being paths.
fn first_path_at(reader: &Reader<'_>, args: &Args) -> usize {
    if let Some(at) = args.dash_dash {
        return at;
    }
    if args.has("-b -B --orphan --detach -d -t --track") {
        return args.operands.len();
    }
    match args.operands.first() {
        Some(first) if !names_paths(reader, first) => 1,
        _ => 0,
    }
}

/// Whether checkout takes its first operand for a pathspec. A revision of the same name wins.
fn names_paths(reader: &Reader<'_>, word: &Word) -> bool {
    let text = word.text();
    let cannot_be_ref = text.starts_with(['.', '/', ':']) || text.contains(['*', '?', '[']);
    let is_partly_path = word.known().is_none()
        && text.split_once('/').is_some_and(|(top, _)| reader.is_directory(&Word::new(top)));
    cannot_be_ref
        || is_partly_path
        || (reader.own_entry(word).is_some() && is_revision(reader, word) != Some(true))
}

fn switch(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-c -C --create --force-create --orphan";
    let args = Args::abbreviated(command.args, valued, "--force --discard-changes --detach");
    change_branch(reader, command, &args, args.value("-C --force-create"));
}

/// `reset` is the branch that `-B` or `-C` creates, or moves by force.
fn change_branch(reader: &mut Reader<'_>, command: Command<'_>, args: &Args, reset: Option<&Word>) {
    if let Some(name) = reset {
        // A branch that is reset to where HEAD is, and is checked out already, stays put.
        let stays_put = args.operands.is_empty() && refs::is_current(reader, name);
        if !stays_put {
            refs::overwrite(reader, command, refs::HEADS, name);
        }
    }
    if args.has("-f --force --discard-changes") {
        discard_all(reader, args.operands.first(), Branch::Stays);
    } else {
        change_locally(reader, command);
    }
}

fn restore(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-s --source --pathspec-from-file";
    let args = Args::abbreviated(command.args, valued, "--staged --worktree --ours --theirs");
    let is_staged = args.has("-S --staged");
    if is_staged && !args.has("-W --worktree") {
        return change_locally(reader, command);
    }
    // The content comes from the index, unless the index is being restored too.
    let head = Word::new("HEAD");
    let usual_source = if is_staged { Some(&head) } else { None };
    let source = args.value("-s --source").or(usual_source);
    discard_paths(reader, command, &args, &args.operands, source);
}

fn reset(reader: &mut Reader<'_>, command: Command<'_>) {
    let flags = "--hard --merge --keep --soft --mixed";
    let args = Args::abbreviated(command.args, "--pathspec-from-file", flags);
    if args.has_last("--hard --merge", "--keep --soft --mixed") {
        discard_all(reader, args.operands.first(), Branch::Moves);
    } else if args.has("--keep") {
        change(reader, GitOp::Rewrite { what: "reset".into() }, EnumSet::empty());
    } else {
        change_locally(reader, command);
    }
}

fn read_tree(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("--reset") && args.has("-u") && !args.has("-n --dry-run") {
        discard_all(reader, args.operands.first(), Branch::Stays);
    } else {
        change_locally(reader, command);
    }
}

fn checkout_index(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.value("--prefix") {
        Some(prefix) => reader.edit_within(prefix),
        None if args.has("-f --force") => {
            discard_paths(reader, command, args, &args.operands, None)
        }
        None => change_locally(reader, command),
    }
}

/// What becomes of the current branch when the work tree is set to another revision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Branch {
    Moves,
    Stays,
}

/// Reports that the whole work tree is set to `source`, or else to HEAD.
pub(super) fn discard_all(reader: &mut Reader<'_>, source: Option<&Word>, branch: Branch) {
    let source = source.cloned().unwrap_or_else(|| Word::new("HEAD"));
    let op = GitOp::Discard {
        paths: Vec::new(),
        source: Some(source),
        moves_branch: branch == Branch::Moves,
    };
    change(reader, op, EnumSet::empty());
}

fn discard_paths(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    args: &Args,
    paths: &[Word],
    source: Option<&Word>,
) {
    let takes_a_side = args.has("--ours --theirs -2 -3");
    let loses_nothing = |path| {
        is_committed_file(reader, path) || (takes_a_side && has_conflict_markers(reader, path))
    };
    if !paths.is_empty() && paths.iter().all(loses_nothing) {
        change_locally(reader, command);
        for path in paths {
            reader.edit(path);
        }
        return;
    }
    let op = GitOp::Discard { paths: paths.to_vec(), source: source.cloned(), moves_branch: false };
    change(reader, op, manner_if(args.has("-p --patch"), Manner::Interactive));
    // A discard does not name its files, so a change to the gate's own would otherwise go unseen.
    for path in paths {
        if reader.target(path, Last::Keep).place == Place::Gate {
            reader.edit(path);
        }
    }
}

fn has_conflict_markers(reader: &Reader<'_>, file: &Word) -> bool {
    let Some(text) = reader.text_of(file) else { return false };
    text.lines().any(|line| line.starts_with("<<<<<<< "))
}

/// Whether git holds this file as it is now. A directory never counts: it is judged by its most
/// precious file, which would hide an agent's own uncommitted edits.
pub(super) fn is_committed_file(reader: &Reader<'_>, word: &Word) -> bool {
    !repository::is_elsewhere(reader)
        && matches!(reader.own_entry(word), Some(Entry::File { .. }))
        && reader.path(word).is_some_and(|path| reader.content_at(&path) == Content::Committed)
}

fn clean(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "-e --exclude", "--dry-run --force --interactive");
    if args.has_last("-n --dry-run", "--no-dry-run") {
        return read_repository(reader);
    }
    let is_product = |path| reader.target(path, Last::Keep).place == Place::Rebuildable;
    if !args.operands.is_empty() && args.operands.iter().all(is_product) {
        for path in &args.operands {
            reader.delete(path, Manner::Recursive);
        }
        return;
    }
    if empties_home(reader, &args) {
        return reader.delete(&Word::new("."), Manner::Recursive);
    }
    let times_forced = args.names().filter(|name| listed("-f --force", name)).count();
    let op = GitOp::Clean {
        paths: args.operands.clone(),
        untracked: !args.has("-X"),
        ignored: args.has("-x -X"),
        // A pathspec takes the directories that it matches, with or without `-d`.
        directories: args.has("-d") || !args.operands.is_empty(),
        // Only a second `--force` makes it remove nested repositories.
        repositories: times_forced > 1,
    };
    change(reader, op, manner_if(args.has("-f --force"), Manner::Forced));
}

/// A repository of dotfiles tracks next to nothing of a home, so a clean there takes all the rest.
fn empties_home(reader: &Reader<'_>, args: &Args) -> bool {
    let Some(home) = &reader.world.layout().home else { return false };
    if args.has("-X") {
        return false;
    }
    let holds_home = |word: &Word| reader.path(word).is_some_and(|path| home.starts_with(path));
    if args.operands.is_empty() {
        return args.has("-d") && holds_home(&Word::new("."));
    }
    holds_home(&Word::new(".")) && args.operands.iter().any(holds_home)
}

fn stash(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // In `git stash -- drop`, the word is a path.
    let action = args.before_dashes().first().map_or("", Word::text);
    match action {
        "list" | "show" => read_repository(reader),
        "clear" => change(reader, GitOp::DropStash { stash: None }, EnumSet::empty()),
        "drop" => {
            let stash = Some(stash_name(args.operands.get(1)));
            change(reader, GitOp::DropStash { stash }, EnumSet::empty());
        }
        _ => change_locally(reader, command),
    }
}

/// A stash's full name: `stash@{2}` for `2`, and the newest if none is given.
fn stash_name(given: Option<&Word>) -> Word {
    match given {
        None => Word::new("stash@{0}"),
        Some(number) if number.text().parse::<u32>().is_ok() => {
            Word::new(format!("stash@{{{}}}", number.text()))
        }
        Some(name) => name.clone(),
    }
}
