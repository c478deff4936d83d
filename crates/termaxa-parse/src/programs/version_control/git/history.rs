//! The subcommands that add to history or rewrite it.

use enumset::EnumSet;

use super::{CHANGES_LOCALLY, READS_REPOSITORY, change, change_locally, read_repository};
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed, RunsCode, Wraps};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::{GitOp, Manner, Via};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program(
        "merge cherry-pick revert am rerere notes replace write-tree \
         commit-tree mktree mktag hash-object pack-refs repack commit-graph multi-pack-index \
         index-pack unpack-objects pack-objects prune-packed update-server-info sparse-checkout \
         fast-import backfill",
        CHANGES_LOCALLY,
    ),
    program("commit", Grammar(commit)),
    program("rebase", Grammar(rebase)),
    program("absorb replay", Grammar(rewrite)),
    program("bisect", CHANGES_LOCALLY).subcommands(&[
        program("run", Wraps(0)),
        program("log visualize view terms", READS_REPOSITORY),
    ]),
    program("filter-branch", Parsed(filter_branch))
        .valued("-d --subdirectory-filter --original --state-branch --index-filter --tree-filter"),
    program("filter-repo", Grammar(filter_repo)),
    program("mergetool hook gui citool", RunsCode),
    program("interpret-trailers", Does::Reads)
        .valued("--trailer")
        .abbreviated()
        .options(&[("--in-place", Opt::Instead(Does::Edits))]),
];

fn rewrite(reader: &mut Reader<'_>, command: Command<'_>) {
    change(reader, GitOp::Rewrite { what: command.first_name().to_owned() }, EnumSet::empty());
}

fn commit(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer";
    let args = Args::abbreviated(command.args, valued, "--amend --dry-run");
    for file in args.file_values("-F --file") {
        reader.read(file);
    }
    if args.has("--dry-run") {
        read_repository(reader);
    } else if args.has("--amend") {
        rewrite(reader, command);
    } else {
        change_locally(reader, command);
    }
}

fn rebase(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-x -s -X --exec --onto --strategy --strategy-option";
    let args = Args::abbreviated(command.args, valued, "--abort --quit --show-current-patch");
    if args.has("--show-current-patch") {
        return read_repository(reader);
    }
    if args.has("--abort --quit") {
        return change_locally(reader, command);
    }
    rewrite(reader, command);
    for text in args.values("-x --exec") {
        reader.run_shell(text.text(), Via::Inline);
    }
}

/// Its filters run in a scratch checkout, and the rewrite as a whole already needs a decision.
fn filter_branch(reader: &mut Reader<'_>, command: Command<'_>, _: &Args) {
    rewrite_everything(reader, command);
}

pub(super) fn filter_repo(reader: &mut Reader<'_>, command: Command<'_>) {
    if Args::parse(command.args, "").has("--analyze --dry-run") {
        return change_locally(reader, command);
    }
    rewrite_everything(reader, command);
}

pub(super) fn rewrite_everything(reader: &mut Reader<'_>, command: Command<'_>) {
    change(reader, GitOp::Rewrite { what: command.first_name().to_owned() }, Manner::Unbounded);
}
