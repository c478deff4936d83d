//! The subcommands that move or delete refs, and those that remove git's own way back.

use enumset::EnumSet;

use super::inspect::print_name;
use super::{LOCAL, change, is_revision, local, look};
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Grammar, Parsed};
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, GitOp, Word};

pub(super) const HEADS: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";
/// Where the gate pins what it has insured.
const PINS: &str = "refs/termaxa";

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("branch", Grammar(branch)),
    program("tag", Grammar(tag)),
    program("update-ref", Parsed(update_ref)).valued("-m"),
    program("symbolic-ref", Parsed(symbolic_ref)).valued("-m"),
    program("reflog", Parsed(reflog)),
    program("gc", Grammar(gc)),
    program("prune", Parsed(prune)).valued("--expire"),
    program("maintenance", LOCAL)
        .subcommands(&[program("start stop register unregister", ChangesSystem)]),
];

fn branch(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-u --set-upstream-to --sort --format --points-at";
    let flags = "--delete --force --move --copy --list --remotes --show-current";
    let args = Args::abbreviated(command.args, valued, flags);
    let is_forced = args.has("-f --force -D -M -C");
    let lists = "-l --list --contains --no-contains --merged --no-merged --points-at";
    if args.has("-d -D --delete") {
        if is_forced && !args.has("-r --remotes") {
            return delete(reader, HEADS, &args.operands);
        }
        local(reader, command);
    } else if args.has("--show-current") {
        print_name(reader, command);
    } else if args.has(lists)
        || args.operands.is_empty() && !args.has("-u --set-upstream-to --unset-upstream")
    {
        look(reader);
    } else {
        let is_rename = args.has("-m -M -c -C --move --copy");
        let name = if is_rename { args.operands.last() } else { args.operands.first() };
        let keeps_name = |name: &&Word| args.operands.len() == 1 && is_current(reader, name);
        match name.filter(|name| is_forced && !keeps_name(name)) {
            Some(name) => overwrite(reader, command, HEADS, name),
            None => local(reader, command),
        }
    }
}

fn tag(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-m -F -u --message --file --local-user --sort --format --points-at --trailer";
    let args = Args::abbreviated(command.args, valued, "--delete --force --list --verify");
    let lists = "-l -n -v --list --verify --contains --no-contains --merged --no-merged";
    match args.operands.first() {
        _ if args.has("-d --delete") => delete(reader, TAGS, &args.operands),
        Some(name) if args.has("-f --force") => overwrite(reader, command, TAGS, name),
        Some(_) if !args.has(lists) => local(reader, command),
        _ => look(reader),
    }
}

fn update_ref(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.operands.first() {
        Some(name) if name.text().starts_with(PINS) => {
            reader.effect(Act::Gate { restores: false, what: format!("git update-ref {name}") });
        }
        Some(name) if args.has("-d") => delete(reader, "", std::slice::from_ref(name)),
        Some(name) => overwrite(reader, command, "", name),
        None => delete(reader, "", &[Word::unknown()]),
    }
}

fn symbolic_ref(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.len() > 1 || args.has("-d --delete") {
        local(reader, command);
    } else if args.has("--short") {
        print_name(reader, command);
    } else {
        look(reader);
    }
}

pub(super) fn is_current(reader: &Reader<'_>, name: &Word) -> bool {
    let current = reader.path(&Word::new(".")).and_then(|here| reader.world.branch(&here));
    current.is_some_and(|current| current == name.text())
}

/// Reports that a ref is set by force, which loses nothing if it is new.
pub(super) fn overwrite(reader: &mut Reader<'_>, command: Command<'_>, kind: &str, name: &Word) {
    let short = Word::new(name.text().strip_prefix(HEADS).unwrap_or(name.text()));
    if is_revision(reader, &short) == Some(false) {
        local(reader, command);
    } else {
        delete(reader, kind, std::slice::from_ref(name));
    }
}

fn delete(reader: &mut Reader<'_>, kind: &str, names: &[Word]) {
    let refs = names.iter().map(|name| Word::new(format!("{kind}{}", name.text()))).collect();
    change(reader, GitOp::DeleteRefs { refs }, EnumSet::empty());
}

fn reflog(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if listed("expire delete drop", args.operand(0)) {
        prune(reader, command, args);
    } else {
        look(reader);
    }
}

fn prune(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("-n --dry-run") {
        look(reader);
    } else {
        change(reader, GitOp::Prune, EnumSet::empty());
    }
}

/// Left to itself, gc spares two weeks of unreachable objects, as it does when git starts it.
fn gc(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "", "--prune");
    match args.value("--prune") {
        Some(age) if age.text() != "never" => change(reader, GitOp::Prune, EnumSet::empty()),
        _ => local(reader, command),
    }
}
