//! The subcommands that only read, and the options by which they write or run something.

use super::{LOOK, look};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::programs::args::Args;
use crate::programs::output::print_lines;
use crate::programs::table::Does::{Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::reader::{Reader, Stream};
use crate::{Entry, Via, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[
    program(
        "status blame annotate ls-tree cat-file merge-base show-ref show-branch for-each-ref \
         check-ignore check-attr check-mailmap check-ref-format count-objects cherry fsck \
         verify-commit verify-tag verify-pack show-index patch-id merge-tree request-pull \
         get-tar-commit-id stripspace column fmt-merge-msg fast-export last-modified",
        LOOK,
    ),
    program(
        "diff log show whatchanged shortlog rev-list range-diff diff-tree diff-index diff-files",
        Parsed(diff),
    )
    .valued("-S -G -L -n --grep --author --since --until")
    .options(&[("--output", Opt::Writes)]),
    program("difftool", Parsed(diff)).options(&[("-x --extcmd", Opt::Runs)]),
    program("rev-parse", Parsed(rev_parse)),
    program("describe name-rev", Grammar(print_name)),
    program("ls-files", Parsed(ls_files)).valued("-x -X --exclude --exclude-from --format"),
    program("grep", Grammar(grep)),
    program("help version var", Nothing),
];

pub(super) fn print_name(reader: &mut Reader<'_>, _: Command<'_>) {
    look(reader);
    reader.stdout = Stream::text(&format!("{NAME_HOLE}\n"));
}

fn diff(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    look(reader);
    // A path outside the work tree turns `--no-index` on.
    let is_plain = |word: &&Word| args.has("--no-index") || word.text().starts_with('/');
    args.files(0).filter(is_plain).for_each(|file| reader.read(file));
    if args.has("--name-only") {
        print_paths(reader, &[], args);
    }
}

fn rev_parse(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if !args.has("--show-toplevel") {
        if args.has("--short --abbrev-ref --verify") || args.options.is_empty() {
            return print_name(reader, command);
        }
        return look(reader);
    }
    look(reader);
    if let Some(top) = super::top_level(reader).filter(|_| command.args.len() == 1) {
        print_lines(reader, &[top], false);
    }
}

fn ls_files(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    look(reader);
    if !args.has("-s --stage -t -v -u --unmerged --format --eol --debug") {
        print_paths(reader, &args.operands, args);
    }
}

fn grep(reader: &mut Reader<'_>, command: Command<'_>) {
    look(reader);
    // The pager is a value only when it is attached.
    let pagers = command.args.iter().map(Word::text).filter_map(|arg| {
        arg.strip_prefix("-O").or_else(|| arg.strip_prefix("--open-files-in-pager="))
    });
    for pager in pagers.filter(|pager| !pager.is_empty()) {
        reader.run_shell(&format!("{pager} ./{HOLE}"), Via::Inline);
    }
    let args = Args::parse(command.args, "-e -f -A -B -C -m --max-depth --threads");
    if args.has("-l -L --name-only --files-with-matches --files-without-match") {
        print_paths(reader, &[], &args);
    }
}

/// Says that the output is paths that these pathspecs select.
fn print_paths(reader: &mut Reader<'_>, pathspecs: &[Word], args: &Args) {
    let anything = Word::new(format!("./{HOLE}"));
    let within = |pathspec: &Word| match reader.entry(pathspec) {
        Some(Entry::Directory) => pathspec.join(&HOLE.to_string()),
        Some(_) => pathspec.clone(),
        None => anything.clone(),
    };
    let mut paths: Vec<_> = pathspecs.iter().map(within).collect();
    if paths.is_empty() {
        paths.push(anything);
    }
    print_lines(reader, &paths, args.has("-z --null"));
}
