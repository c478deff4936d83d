//! The subcommands that move or delete refs, and those that remove git's own way back.

use enumset::EnumSet;

use super::inspect::{print_current_branch, print_name};
use super::{CHANGES_LOCALLY, change, change_locally, is_revision, read_repository, repository};
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Grammar, Parsed};
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, GitOp, Word};

pub(super) const HEADS: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";
/// Where the first release kept what it had insured, some of which may still be there.
const PINS: &str = "refs/termaxa";

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("branch", Grammar(branch)),
    program("tag", Grammar(tag)),
    program("update-ref", Parsed(update_ref)).valued("-m"),
    program("symbolic-ref", Parsed(symbolic_ref)).valued("-m"),
    program("reflog", Parsed(reflog)),
    program("gc", Grammar(gc)),
    program("prune", Parsed(prune)).valued("--expire"),
    program("maintenance", CHANGES_LOCALLY)
        .subcommands(&[program("start stop register unregister", ChangesSystem)]),
];

fn branch(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-u --set-upstream-to --sort --format --points-at";
    let flags = "--delete --force --move --copy --list --remotes --show-current";
    let args = Args::abbreviated(command.args, valued, flags);
    let is_forced = args.has("-f --force -D -M -C");
    let lists = args.has("-l --list --contains --no-contains --merged --no-merged --points-at");
    let sets_upstream = args.has("-u --set-upstream-to --unset-upstream");
    if args.has("-d -D --delete") {
        // Without force, git refuses a branch that is not merged.
        if is_forced && !args.has("-r --remotes") {
            delete(reader, HEADS, &args.operands);
        } else {
            change_locally(reader, command);
        }
    } else if args.has("--show-current") {
        print_current_branch(reader);
    } else if lists || (args.operands.is_empty() && !sets_upstream) {
        read_repository(reader);
    } else if is_forced && let Some(name) = branch_to_set(reader, &args) {
        overwrite(reader, command, HEADS, name);
    } else {
        change_locally(reader, command);
    }
}

/// The branch that `git branch` creates or moves, unless that only gives the current one its own name.
fn branch_to_set<'a>(reader: &Reader<'_>, args: &'a Args) -> Option<&'a Word> {
    let is_rename = args.has("-m -M -c -C --move --copy");
    match &args.operands[..] {
        [only] if is_current(reader, only) => None,
        names if is_rename => names.last(),
        names => names.first(),
    }
}

fn tag(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-m -F -u --message --file --local-user --sort --format --points-at --trailer";
    let args = Args::abbreviated(command.args, valued, "--delete --force --list --verify");
    if args.has("-d --delete") {
        return delete(reader, TAGS, &args.operands);
    }
    let lists = "-l -n -v --list --verify --contains --no-contains --merged --no-merged";
    match args.operands.first() {
        Some(name) if args.has("-f --force") => overwrite(reader, command, TAGS, name),
        Some(_) if !args.has(lists) => change_locally(reader, command),
        _ => read_repository(reader),
    }
}

fn update_ref(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.operands.first() {
        Some(name) if name.text().starts_with(PINS) => {
            reader.effect(Act::Gate { restores: false, what: format!("git update-ref {name}") });
        }
        Some(name) if args.has("-d") => delete(reader, "", std::slice::from_ref(name)),
        Some(name) => overwrite(reader, command, "", name),
        // With `--stdin`, any ref may be deleted.
        None => delete(reader, "", &[Word::unknown()]),
    }
}

fn symbolic_ref(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.len() > 1 || args.has("-d --delete") {
        change_locally(reader, command);
    } else if args.has("--short") && args.operand(0) == "HEAD" {
        print_current_branch(reader);
    } else if args.has("--short") {
        print_name(reader, command);
    } else {
        read_repository(reader);
    }
}

pub(super) fn is_current(reader: &Reader<'_>, name: &Word) -> bool {
    let current = repository::here(reader).and_then(|here| reader.world.branch(&here));
    !repository::is_elsewhere(reader) && current.is_some_and(|current| current == name.text())
}

/// Reports that the ref `name` under `prefix` is set by force, which loses nothing if it is new.
pub(super) fn overwrite(reader: &mut Reader<'_>, command: Command<'_>, prefix: &str, name: &Word) {
    let short = Word::new(name.text().strip_prefix(HEADS).unwrap_or(name.text()));
    if is_revision(reader, &short) == Some(false) {
        change_locally(reader, command);
    } else {
        delete(reader, prefix, std::slice::from_ref(name));
    }
}

fn delete(reader: &mut Reader<'_>, prefix: &str, names: &[Word]) {
    let refs = names.iter().map(|name| Word::new(format!("{prefix}{}", name.text()))).collect();
    change(reader, GitOp::DeleteRefs { refs }, EnumSet::empty());
}

fn reflog(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if !listed("expire delete drop", args.operand(0)) {
        return read_repository(reader);
    }
    prune(reader, command, args);
    if args.has("-n --dry-run") {
        return;
    }
    // The stash list is a reflog too. It expires only by a date that is given.
    let spares_stashes = args.operand(0) == "expire" && !args.has("--expire --expire-unreachable");
    let names_stashes = args.operands.iter().any(|name| is_stash(name.text()));
    if !spares_stashes && (names_stashes || args.has("--all")) {
        change(reader, GitOp::DropStash { stash: None }, EnumSet::empty());
    }
}

fn is_stash(name: &str) -> bool {
    let log = name.split('@').next().unwrap_or_default();
    listed("stash refs/stash", log)
}

fn prune(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("-n --dry-run") {
        read_repository(reader);
    } else {
        change(reader, GitOp::Prune, EnumSet::empty());
    }
}

/// Left to itself, gc spares two weeks of unreachable objects, as it does when git starts it.
fn gc(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "", "--prune");
    match args.value("--prune") {
        Some(age) if age.text() != "never" => change(reader, GitOp::Prune, EnumSet::empty()),
        _ => change_locally(reader, command),
    }
}
