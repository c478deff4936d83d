//! git: its global options, and which file reads which subcommand.

mod aliases;
mod config;
mod discard;
mod files;
mod history;
mod inspect;
mod refs;
mod remotes;
mod trees;

use enumset::EnumSet;

use crate::model::word::show;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Nothing, Reads, RunsCode};
use crate::programs::table::{Command, Does, Program, program};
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
];

const SUBCOMMANDS: &[&[Program]] = &[
    inspect::SUBCOMMANDS,
    history::SUBCOMMANDS,
    discard::SUBCOMMANDS,
    refs::SUBCOMMANDS,
    remotes::SUBCOMMANDS,
    files::SUBCOMMANDS,
    trees::SUBCOMMANDS,
    config::SUBCOMMANDS,
];

const LOCAL: Does = Grammar(local);
const LOOK: Does = Grammar(|reader, _| look(reader));

fn git(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";
    let globals = Args::leading(command.args, valued);
    let Some((name, args)) = globals.operands.split_first() else { return };
    if !globals.options.is_empty() {
        reader.also_spelt(format!("git {}", Word::list(&globals.operands)));
    }
    if globals.has("--help -h --version -v") {
        return;
    }
    enter_work_tree(reader, &globals);
    config::run_overrides(reader, &globals);
    let mut args = args.to_vec();
    if name.text() == "push" && config::forces_push(&globals) {
        args.insert(0, Word::new("--force"));
    }
    let alias = || {
        let given = config::alias(&globals, name.text()).map(str::to_owned);
        given.or_else(|| aliases::configured(reader, name.text()))
    };
    match find(name.text()).is_none().then(alias).flatten() {
        Some(alias) => config::run_alias(reader, &alias, &args),
        None => subcommand(reader, name.text(), &args),
    }
}

fn enter_work_tree(reader: &mut Reader<'_>, globals: &Args) {
    for directory in globals.values("-C").filter(|directory| !directory.text().is_empty()) {
        reader.change_directory(directory);
    }
    let setting = |option, variable| {
        globals.value(option).or_else(|| reader.scope.environment.get(variable)).cloned()
    };
    match (setting("--work-tree", "GIT_WORK_TREE"), setting("--git-dir", "GIT_DIR")) {
        (Some(tree), _) => reader.change_directory(&tree),
        // The repository is not the one around the working directory, so no preview may assume so.
        (None, Some(other)) if reader.path(&other) != reader.path(&Word::new(".git")) => {
            reader.change_directory(&Word::unknown());
        }
        (None, _) => {}
    }
}

fn find(name: &str) -> Option<&'static Program> {
    SUBCOMMANDS.iter().copied().flatten().find(|program| listed(program.names, name))
}

fn subcommand(reader: &mut Reader<'_>, name: &str, args: &[Word]) {
    match (find(name), args) {
        (_, [first, ..]) if first.text() == "--help" => {}
        (_, [only]) if only.text() == "-h" => {}
        (Some(program), _) => program.read(reader, Command { name, args }),
        (None, _) => reader.unknown(Cause::Program(format!("git {}", show(name)))),
    }
}

fn change(reader: &mut Reader<'_>, op: GitOp, manner: impl Into<EnumSet<Manner>>) {
    let directory = reader.here();
    reader.effect_in(Act::Git(GitChange { directory, op }), manner);
}

/// Reports a change that loses nothing.
fn local(reader: &mut Reader<'_>, command: Command<'_>) {
    change(reader, GitOp::Local { what: bare(command) }, EnumSet::empty());
}

/// Reports that the repository is only read.
fn look(reader: &mut Reader<'_>) {
    reader.list(&Word::new("."));
}

/// The subcommand without its own subcommands: `stash` for `stash pop`.
fn bare(command: Command<'_>) -> String {
    command.name.split(' ').next().unwrap_or_default().to_owned()
}

fn is_revision(reader: &Reader<'_>, name: &Word) -> Option<bool> {
    reader.world.is_revision(&reader.path(&Word::new("."))?, name.known()?)
}

/// Whether the step before the current one is this subcommand, as at the head of a pipe.
pub(in crate::programs) fn has_just_run(reader: &Reader<'_>, subcommand: &str) -> bool {
    reader.recent_steps().nth(1).is_some_and(|step| {
        step.program.as_deref() == Some("git")
            && step.words.iter().any(|word| word.text() == subcommand)
    })
}

/// The top of the work tree around the working directory.
fn top_level(reader: &Reader<'_>) -> Option<Word> {
    let here = reader.path(&Word::new("."))?;
    let project = reader.world.layout().project.as_deref();
    let is_top = |up: &&std::path::Path| reader.entry_at(&up.join(".git")).is_some();
    here.ancestors()
        .find(is_top)
        .or(project.filter(|top| here.starts_with(top)))
        .map(Word::from_path)
}
