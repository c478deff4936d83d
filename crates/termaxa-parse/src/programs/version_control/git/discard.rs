//! The subcommands that can throw away work that was never committed.

use enumset::EnumSet;

use super::{change, is_revision, local, look, refs};
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Program, manner_if, program};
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
    let first_path = args.dash_dash.unwrap_or_else(|| match args.operands.first() {
        _ if args.has("-b -B --orphan --detach -d -t --track") => args.operands.len(),
        Some(first) if names_paths(reader, first) => 0,
        _ => args.operands.len().min(1),
    });
    let (revision, paths) = args.operands.split_at(first_path);
    if !paths.is_empty() || args.has("-p --patch --pathspec-from-file") {
        return discard_paths(reader, command, &args, paths, revision.first());
    }
    if args.dash_dash.is_none() && !args.has("-b -B") && is_ambiguous(revision.first()) {
        // It is most likely a branch. A checkpoint covers the chance that it is a path.
        reader.edit_within(&Word::new("."));
    }
    change_branch(reader, command, &args, args.value("-B"));
}

fn is_ambiguous(operand: Option<&Word>) -> bool {
    operand.is_some_and(|word| word.text().starts_with(HOLE))
}

/// Whether checkout takes its first operand for a pathspec. A revision of the same name wins.
fn names_paths(reader: &Reader<'_>, word: &Word) -> bool {
    let text = word.text();
    let is_no_ref = text.starts_with(['.', '/', ':']) || text.contains(['*', '?', '[']);
    let is_partly_path = word.known().is_none()
        && text.split_once('/').is_some_and(|(top, _)| reader.is_directory(&Word::new(top)));
    is_no_ref
        || is_partly_path
        || reader.own_entry(word).is_some() && is_revision(reader, word) != Some(true)
}

fn switch(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-c -C --create --force-create --orphan";
    let args = Args::abbreviated(command.args, valued, "--force --discard-changes --detach");
    change_branch(reader, command, &args, args.value("-C --force-create"));
}

fn change_branch(reader: &mut Reader<'_>, command: Command<'_>, args: &Args, reset: Option<&Word>) {
    // A branch that is reset to where HEAD is, and is checked out already, stays put.
    let stays = |name: &&Word| args.operands.is_empty() && refs::is_current(reader, name);
    if let Some(name) = reset.filter(|name| !stays(name)) {
        refs::overwrite(reader, command, refs::HEADS, name);
    }
    if args.has("-f --force --discard-changes") {
        discard_all(reader, args.operands.first(), false);
    } else {
        local(reader, command);
    }
}

fn restore(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-s --source --pathspec-from-file";
    let args = Args::abbreviated(command.args, valued, "--staged --worktree --ours --theirs");
    let is_staged = args.has("-S --staged");
    if is_staged && !args.has("-W --worktree") {
        return local(reader, command);
    }
    let head = is_staged.then(|| Word::new("HEAD"));
    let source = args.value("-s --source").or(head.as_ref());
    discard_paths(reader, command, &args, &args.operands, source);
}

fn reset(reader: &mut Reader<'_>, command: Command<'_>) {
    let flags = "--hard --merge --keep --soft --mixed";
    let args = Args::abbreviated(command.args, "--pathspec-from-file", flags);
    if args.has_last("--hard --merge", "--keep --soft --mixed") {
        discard_all(reader, args.operands.first(), true);
    } else if args.has("--keep") {
        change(reader, GitOp::Rewrite { what: "reset".into() }, EnumSet::empty());
    } else {
        local(reader, command);
    }
}

fn read_tree(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("--reset") && args.has("-u") && !args.has("-n --dry-run") {
        discard_all(reader, args.operands.first(), false);
    } else {
        local(reader, command);
    }
}

fn checkout_index(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.value("--prefix") {
        Some(prefix) => reader.edit_within(prefix),
        None if args.has("-f --force") => {
            discard_paths(reader, command, args, &args.operands, None)
        }
        None => local(reader, command),
    }
}

fn discard_all(reader: &mut Reader<'_>, source: Option<&Word>, moves_branch: bool) {
    let source = Some(source.cloned().unwrap_or_else(|| Word::new("HEAD")));
    change(reader, GitOp::Discard { paths: Vec::new(), source, moves_branch }, EnumSet::empty());
}

fn discard_paths(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    args: &Args,
    paths: &[Word],
    source: Option<&Word>,
) {
    let takes_a_side = args.has("--ours --theirs -2 -3");
    let loses_nothing = |path: &Word| {
        let is_conflicted = || {
            reader.text_of(path).is_some_and(|text| text.lines().any(|l| l.starts_with("<<<<<<< ")))
        };
        is_committed_file(reader, path) || takes_a_side && is_conflicted()
    };
    if !paths.is_empty() && paths.iter().all(loses_nothing) {
        local(reader, command);
        return paths.iter().for_each(|path| reader.edit(path));
    }
    let op = GitOp::Discard { paths: paths.to_vec(), source: source.cloned(), moves_branch: false };
    change(reader, op, manner_if(args.has("-p --patch"), Manner::Interactive));
    for path in paths {
        if reader.target(path, Last::Keep).place == Place::Gate {
            reader.edit(path);
        }
    }
}

/// Only a file can be vouched for: a directory's content is that of its most precious file, which
/// hides an agent's own uncommitted edits.
pub(super) fn is_committed_file(reader: &Reader<'_>, word: &Word) -> bool {
    matches!(reader.own_entry(word), Some(Entry::File { .. }))
        && reader.path(word).is_some_and(|path| reader.content_at(&path) == Content::Committed)
}

fn clean(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "-e --exclude", "--dry-run --force --interactive");
    if args.has_last("-n --dry-run", "--no-dry-run") {
        return look(reader);
    }
    let is_product = |path| reader.target(path, Last::Keep).place == Place::Rebuildable;
    if !args.operands.is_empty() && args.operands.iter().all(is_product) {
        return args.operands.iter().for_each(|path| reader.delete(path, Manner::Recursive));
    }
    let op = GitOp::Clean {
        paths: args.operands.clone(),
        untracked: !args.has("-X"),
        ignored: args.has("-x -X"),
        // A pathspec takes the directories that it matches, with or without `-d`.
        directories: args.has("-d") || !args.operands.is_empty(),
        repositories: args.options.iter().filter(|(name, _)| listed("-f --force", name)).count()
            > 1,
    };
    change(reader, op, manner_if(args.has("-f --force"), Manner::Forced));
}

fn stash(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let stash = match args.operand(0) {
        _ if args.dash_dash == Some(0) => return local(reader, command),
        action if listed("list show", action) => return look(reader),
        "clear" => None,
        "drop" => Some(match args.operands.get(1) {
            Some(name) if name.text().parse::<u32>().is_err() => name.clone(),
            number => Word::new(format!("stash@{{{}}}", number.map_or("0", Word::text))),
        }),
        _ => return local(reader, command),
    };
    change(reader, GitOp::DropStash { stash }, EnumSet::empty());
}
