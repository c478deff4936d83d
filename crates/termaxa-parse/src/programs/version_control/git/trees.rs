//! The subcommands that make and remove whole work trees.

use enumset::EnumSet;

use super::discard::{Branch, discard_all};
use super::{CHANGES_LOCALLY, READS_REPOSITORY, change, change_locally, refs, remotes};
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::base_name;
use crate::reader::{Last, Reader};
use crate::{GitOp, Manner, Place, Via, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("init", Parsed(init)).valued("-b --initial-branch --template --separate-git-dir"),
    program("clone", Parsed(clone))
        .valued(
            "-b -o -c -j --branch --origin --config --depth --jobs --filter --reference --template \
             --separate-git-dir --shallow-since --shallow-exclude --revision",
        )
        .options(&[("-u --upload-pack", Opt::Runs)]),
    program("worktree", CHANGES_LOCALLY).subcommands(&[
        program("list", READS_REPOSITORY),
        program("add", Parsed(add_worktree)).valued("-b -B --reason"),
        program("remove", Grammar(remove_worktree)),
        program("move", Parsed(move_worktree)),
        program("prune", Grammar(prune_worktrees)),
    ]),
    program("submodule", READS_REPOSITORY).subcommands(&[
        program("add init sync set-url set-branch absorbgitdirs", CHANGES_LOCALLY),
        program("update deinit", Parsed(reset_submodules)).valued("-j --jobs --depth --reference"),
        program("foreach", Parsed(for_each_submodule)).leading(),
    ]),
];

fn init(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(directory) = args.operands.first() {
        reader.make_directory(directory);
        reader.change_directory(directory);
    }
    change_locally(reader, command);
}

fn clone(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let Some(source) = args.operands.first() else { return };
    remotes::read_remote(reader, Some(source));
    for setting in args.values("-c --config") {
        super::config::run_setting(reader, setting);
    }
    let name = base_name(source).rsplit(':').next().unwrap_or_default();
    let usual_directory = Word::new(format!("./{}", name.strip_suffix(".git").unwrap_or(name)));
    let directory = args.operands.get(1).unwrap_or(&usual_directory);
    // git refuses a directory that holds anything.
    if reader.names_in(directory).is_none_or(|names| names.is_empty()) {
        reader.make_directory(directory);
        reader.fill(directory);
    }
}

fn add_worktree(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.value("-B") {
        Some(name) => refs::overwrite(reader, command, refs::HEADS, name),
        None => change_locally(reader, command),
    }
    let Some(directory) = args.operands.first() else { return };
    match reader.target(directory, Last::Follow).place {
        Place::Home | Place::Outside => reader.add_worktree(directory),
        Place::Project | Place::Temp | Place::Unresolved => {}
        _ => reader.make_directory(directory),
    }
}

fn remove_worktree(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "", "--force");
    let path = Some(args.operands.first().cloned().unwrap_or_else(Word::unknown));
    change(reader, GitOp::RemoveWorktree { path, moved_to: None }, EnumSet::empty());
    if args.has("-f --force") {
        for directory in &args.operands {
            reader.delete(directory, Manner::Recursive);
        }
    }
}

/// The work tree goes from its old place, and an undo must be able to put it back there.
fn move_worktree(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let [from, to] = &args.operands[..] else { return };
    let op = GitOp::RemoveWorktree { path: Some(from.clone()), moved_to: Some(to.clone()) };
    change(reader, op, EnumSet::empty());
    reader.add_worktree(to);
}

fn prune_worktrees(reader: &mut Reader<'_>, _: Command<'_>) {
    change(reader, GitOp::RemoveWorktree { path: None, moved_to: None }, EnumSet::empty());
}

fn reset_submodules(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    change_locally(reader, command);
    if !args.has("-f --force") {
        return;
    }
    // The edits that go are in the submodules, which are repositories of their own.
    let any_submodule = [Word::new(NAME_HOLE)];
    let paths = if args.operands.is_empty() { &any_submodule } else { &args.operands[..] };
    for path in paths {
        reader.scoped(|reader| {
            reader.change_directory(path);
            discard_all(reader, None, Branch::Stays);
        });
    }
}

fn for_each_submodule(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.change_directory(&Word::new(NAME_HOLE));
    match &args.operands[..] {
        [text] => reader.run_shell(text.text(), Via::Inline),
        words => reader.run(words),
    }
}
