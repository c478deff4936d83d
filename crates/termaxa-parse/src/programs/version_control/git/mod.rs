//! git: its global options, and which file reads which subcommand.

mod aliases;
mod config;
mod discard;
mod files;
mod history;
mod index;
mod inspect;
mod refs;
mod remotes;
mod repository;
mod trees;

use enumset::EnumSet;

use crate::model::word::show;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Nothing, Reads, RunsCode};
use crate::programs::table::{Command, Does, PackedProgram, Program, packed_table, program};
use crate::programs::words::{has_word, starts_with_word};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Cause, GitChange, GitOp, Manner, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("git", Grammar(git)),
    program("git-filter-repo bfg", Grammar(history::filter_repo)),
    program("git-lfs", Grammar(|reader, command| subcommand(reader, "lfs", command.args))),
    program("gitk tig git-sizer", Nothing),
    program("delta difft diff-so-fancy", Reads),
    program("git-cliff", RunsCode),
    program("git-crypt", Does::Unknown)
        .subcommands(&[program("status", READS_REPOSITORY), program("init lock unlock", RunsCode)]),
    program("yadm", Grammar(yadm)),
];

const SUBCOMMANDS: &[&[Program]] = &[
    inspect::SUBCOMMANDS,
    history::SUBCOMMANDS,
    index::SUBCOMMANDS,
    discard::SUBCOMMANDS,
    refs::SUBCOMMANDS,
    remotes::SUBCOMMANDS,
    files::SUBCOMMANDS,
    trees::SUBCOMMANDS,
    config::SUBCOMMANDS,
];

const CHANGES_LOCALLY: Does = Grammar(change_locally);
const READS_REPOSITORY: Does = Grammar(|reader, _| read_repository(reader));

/// Splits git's arguments into its own options, and the subcommand with all that follows it.
pub(crate) fn git_globals(args: &[Word]) -> Args {
    Args::leading(args, "-C -c --git-dir --work-tree --namespace --config-env --attr-source")
}

/// What is left of git's arguments after its own options: the subcommand, and all that follows it.
pub fn git_subcommand(args: &[Word]) -> &[Word] {
    let left = git_globals(args).operands.len();
    &args[args.len().saturating_sub(left)..]
}

fn git(reader: &mut Reader<'_>, command: Command<'_>) {
    let globals = git_globals(command.args);
    let Some((name, args)) = globals.operands.split_first() else { return };
    if !globals.options.is_empty() {
        reader.also_spelt(format!("git {}", Word::list(&globals.operands)));
    }
    if globals.has("--help -h --version -v") {
        return;
    }
    repository::enter(reader, &globals);
    config::run_overrides(reader, &globals);
    let mut args = args.to_vec();
    if name.text() == "push" && config::forces_push(&globals) {
        args.insert(0, Word::new("--force"));
    }
    match alias_for(reader, &globals, name.text()) {
        Some(alias) => config::run_alias(reader, &alias, &args),
        None => subcommand(reader, name.text(), &args),
    }
}

/// yadm is git with the home directory for its work tree.
fn yadm(reader: &mut Reader<'_>, command: Command<'_>) {
    let home = reader.home();
    let git_dir = home.join(".local/share/yadm/repo.git");
    let globals = [Word::new("--git-dir"), git_dir, Word::new("--work-tree"), home];
    git(reader, Command { name: "git", args: &[&globals, command.args].concat() });
}

/// What `name` stands for. git ignores an alias that has the name of one of its own subcommands.
fn alias_for(reader: &Reader<'_>, globals: &Args, name: &str) -> Option<String> {
    if find(name).is_some() {
        return None;
    }
    match config::alias(globals, name) {
        Some(given) => Some(given.to_owned()),
        None => aliases::configured(reader, name),
    }
}

fn find(name: &str) -> Option<PackedProgram> {
    packed_table!(&[SUBCOMMANDS]).find(name)
}

fn subcommand(reader: &mut Reader<'_>, name: &str, args: &[Word]) {
    // Among other arguments, `-h` may mean something else, as it does for `git grep`.
    let help = if args.len() == 1 { "--help -h" } else { "--help" };
    if starts_with_word(args, help) {
        return;
    }
    // `archive` and `format-patch` read this option themselves.
    if !listed("archive format-patch", name) {
        inspect::report_output_option(reader, args);
    }
    match find(name) {
        Some(program) => program.read(reader, Command { name, args }),
        None => reader.unknown(Cause::Program(format!("git {}", show(name)))),
    }
}

/// Reports a change to the command's repository.
fn change(reader: &mut Reader<'_>, op: GitOp, manner: impl Into<EnumSet<Manner>>) {
    let directory = repository::directory(reader);
    let named = repository::named(reader).map(Box::new);
    reader.effect_in(Act::Git(GitChange { directory, named, op }), manner);
}

/// Reports a change that loses nothing.
fn change_locally(reader: &mut Reader<'_>, command: Command<'_>) {
    change(reader, GitOp::Local { what: command.first_name().to_owned() }, EnumSet::empty());
}

/// Reports that the repository is only read.
fn read_repository(reader: &mut Reader<'_>) {
    reader.list(&Word::new("."));
}

/// Whether `name` is a branch, a tag or a commit, if that can be told.
fn is_revision(reader: &Reader<'_>, name: &Word) -> Option<bool> {
    if repository::is_elsewhere(reader) {
        return None;
    }
    reader.world.is_revision(&repository::here(reader)?, name.known()?)
}

/// Whether the step before the current one is this subcommand, as at the head of a pipe.
pub(in crate::programs) fn has_just_run(reader: &Reader<'_>, subcommand: &str) -> bool {
    let Some(previous) = reader.recent_steps().nth(1) else { return false };
    previous.program.as_deref() == Some("git") && has_word(&previous.words, subcommand)
}

/// The top of the work tree around the working directory.
fn top_level(reader: &Reader<'_>) -> Option<Word> {
    let here = reader.path(&Word::new("."))?;
    for directory in here.ancestors() {
        if reader.entry_at(&directory.join(".git")).is_some() {
            return Some(Word::from_path(directory));
        }
    }
    let project = reader.world.layout().project.as_deref()?;
    if here.starts_with(project) { Some(Word::from_path(project)) } else { None }
}
