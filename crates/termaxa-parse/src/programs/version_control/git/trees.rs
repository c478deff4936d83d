//! The subcommands that make and remove whole work trees.

use enumset::EnumSet;

use super::{LOCAL, LOOK, change, local, refs, remotes};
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
    program("worktree", LOCAL).subcommands(&[
        program("list", LOOK),
        program("add", Parsed(add_worktree)).valued("-b -B --reason"),
        program("remove", Grammar(remove_worktree)),
    ]),
    program("submodule", LOOK).subcommands(&[
        program("add init sync set-url set-branch absorbgitdirs", LOCAL),
        program("update deinit", Parsed(reset_submodules)).valued("-j --jobs --depth --reference"),
        program("foreach", Parsed(for_each_submodule)).leading(),
    ]),
];

fn init(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(directory) = args.operands.first() {
        reader.make_directory(directory);
        reader.change_directory(directory);
    }
    local(reader, command);
}

fn clone(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let Some(source) = args.operands.first() else { return };
    remotes::reach(reader, Some(source));
    args.values("-c --config").for_each(|setting| super::config::run_setting(reader, setting));
    let name = base_name(source).rsplit(':').next().unwrap_or_default();
    let named = Word::new(format!("./{}", name.strip_suffix(".git").unwrap_or(name)));
    let directory = args.operands.get(1).unwrap_or(&named);
    // git refuses a directory that holds anything.
    if reader.names_in(directory).is_none_or(|names| names.is_empty()) {
        reader.make_directory(directory);
        reader.fill(directory);
    }
}

fn add_worktree(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.value("-B") {
        Some(name) => refs::overwrite(reader, command, refs::HEADS, name),
        None => local(reader, command),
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
    local(reader, command);
    if args.has("-f --force") {
        args.operands.iter().for_each(|directory| reader.delete(directory, Manner::Recursive));
    }
}

fn reset_submodules(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if !args.has("-f --force") {
        return local(reader, command);
    }
    // The edits that go are in the submodules, which are repositories of their own.
    let unnamed = [Word::new(NAME_HOLE)];
    for path in if args.operands.is_empty() { &unnamed } else { &args.operands[..] } {
        reader.scoped(|reader| {
            reader.change_directory(path);
            let source = Some(Word::new("HEAD"));
            let op = GitOp::Discard { paths: Vec::new(), source, moves_branch: false };
            change(reader, op, EnumSet::empty());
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
