//! The subcommands that only read, and the options by which they write or run something.

use super::{READS_REPOSITORY, read_repository, repository};
use crate::model::word::{HOLE, is_absolute};
use crate::programs::args::Args;
use crate::programs::output::{LineEnd, print_lines, print_unknown_name};
use crate::programs::table::Does::{Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::{any_path_here, any_path_in};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Effect, Entry, GitOp, Via, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program(
        "status blame annotate ls-tree cat-file merge-base show-ref show-branch for-each-ref \
         check-ignore check-attr check-mailmap check-ref-format count-objects cherry fsck \
         verify-commit verify-tag verify-pack show-index patch-id merge-tree request-pull \
         get-tar-commit-id stripspace column fmt-merge-msg last-modified",
        READS_REPOSITORY,
    ),
    program("fast-export", READS_REPOSITORY)
        .abbreviated()
        .options(&[("--export-marks", Opt::Writes)]),
    program(
        "diff log show whatchanged shortlog rev-list range-diff diff-tree diff-index diff-files",
        Parsed(diff),
    )
    .valued("-S -G -L -n --grep --author --since --until --output"),
    program("difftool", Parsed(difftool)).valued("-t --tool -x --extcmd"),
    program("rev-parse", Parsed(rev_parse)),
    program("describe name-rev", Grammar(print_name)),
    program("ls-files", Parsed(ls_files)).valued("-x -X --exclude --exclude-from --format"),
    program("grep", Grammar(grep)),
    program("help version var", Nothing),
];

/// Every subcommand that takes a diff's options empties the file of `--output`, even if it prints no diff.
pub(super) fn report_output_option(reader: &mut Reader<'_>, words: &[Word]) {
    let args = Args::parse(words, "--output -m --message -e -S -G --grep");
    for file in args.values("--output") {
        reader.write(file, None);
    }
}

/// The tool gets the work tree's own files, and may change them.
fn difftool(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    diff(reader, command, args);
    reader.run_code("git difftool");
    for tool in args.values("-x --extcmd") {
        reader.run_shell(tool.text(), Via::Inline);
    }
}

pub(super) fn print_name(reader: &mut Reader<'_>, _: Command<'_>) {
    read_repository(reader);
    print_unknown_name(reader);
}

pub(super) fn print_current_branch(reader: &mut Reader<'_>) {
    read_repository(reader);
    match current_branch(reader) {
        Some(name) => print_lines(reader, &[Word::from(name.as_str())], LineEnd::Newline),
        None => print_unknown_name(reader),
    }
}

/// The branch that will be checked out when this step runs. Asking the world opens the repository,
/// so that is done only where a substitution uses the name.
fn current_branch(reader: &Reader<'_>) -> Option<String> {
    let is_used = reader.scope.via.contains(Via::Substitution);
    let is_local = reader.scope.host.is_none() && !repository::is_elsewhere(reader);
    if !is_used || !is_local || reader.all_effects().any(may_switch_branch) {
        return None;
    }
    reader.world.branch(&repository::here(reader)?)
}

fn may_switch_branch(effect: &Effect) -> bool {
    match &effect.act {
        Act::Git(change) => match &change.op {
            GitOp::Local { what } => !listed("add commit fetch pull", what),
            GitOp::Push(_) => false,
            _ => true,
        },
        Act::RunCode { .. } | Act::Install { .. } | Act::Unknown { .. } => true,
        _ => false,
    }
}

fn diff(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    read_repository(reader);
    for file in args.files() {
        // A path outside the work tree turns `--no-index` on.
        if args.has("--no-index") || is_absolute(file.text()) {
            reader.read(file);
        }
    }
    if args.has("--name-only") {
        print_paths(reader, &[], args);
    }
}

fn rev_parse(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if command.args.iter().map(Word::text).eq(["--abbrev-ref", "HEAD"]) {
        return print_current_branch(reader);
    }
    read_repository(reader);
    if args.has("--show-toplevel") {
        if command.args.len() == 1
            && let Some(top) = super::top_level(reader)
        {
            print_lines(reader, &[top], LineEnd::Newline);
        }
    } else if args.has("--short --abbrev-ref --verify") || args.options.is_empty() {
        print_unknown_name(reader);
    }
}

fn ls_files(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    read_repository(reader);
    if !args.has("-s --stage -t -v -u --unmerged --format --eol --debug") {
        print_paths(reader, &args.operands, args);
    }
}

fn grep(reader: &mut Reader<'_>, command: Command<'_>) {
    read_repository(reader);
    for word in command.args.iter().map(Word::text) {
        // The pager is a value only when it is attached.
        let pager = word.strip_prefix("-O").or(word.strip_prefix("--open-files-in-pager="));
        if let Some(pager) = pager
            && !pager.is_empty()
        {
            reader.run_shell(&format!("{pager} ./{HOLE}"), Via::Inline);
        }
    }
    let args = Args::parse(command.args, "-e -f -A -B -C -m --max-depth --threads");
    if args.has("-l -L --name-only --files-with-matches --files-without-match") {
        print_paths(reader, &[], &args);
    }
}

/// Says that the output is paths that these pathspecs select.
fn print_paths(reader: &mut Reader<'_>, pathspecs: &[Word], args: &Args) {
    let mut paths = Vec::new();
    for pathspec in pathspecs {
        paths.push(match reader.entry(pathspec) {
            Some(Entry::Directory) => any_path_in(pathspec),
            Some(_) => pathspec.clone(),
            None => any_path_here(),
        });
    }
    if paths.is_empty() {
        paths.push(any_path_here());
    }
    print_lines(reader, &paths, LineEnd::chosen_by(args, "-z --null"));
}
