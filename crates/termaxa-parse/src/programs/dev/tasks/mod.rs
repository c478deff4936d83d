//! Task runners. A task counts as project code, and its commands are read too.

mod composer;
mod declared;
mod deno;
mod just;
mod make;
mod make_variables;
mod mise;
mod python;
mod taskfile;
mod vscode;

pub(super) use composer::composer;
pub(in crate::programs) use deno::deno_task;
pub(super) use mise::mise;
pub(super) use python::python_task;
pub(crate) use vscode::editor_task;

use crate::limits;
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Nothing, Parsed, RunsCode};
use crate::programs::table::Opt::{Directory, Instead};
use crate::programs::table::{Command, Program, program};
use crate::programs::task_names::{RUNS_TASKS, read_or_judge};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "make gmake",
        Parsed(|reader, command, args| read_or_judge(reader, command, args, make::read)),
    )
    .valued("-f --file --makefile -I --include-dir -o -W")
    .options(&[
        ("-C --directory", Directory),
        // Even a dry run expands `$(shell …)`.
        ("-n --dry-run --just-print --recon -q --question", Instead(RunsCode)),
    ]),
    program(
        "just",
        Parsed(|reader, command, args| read_or_judge(reader, command, args, just::read)),
    )
    .valued("-f --justfile -d --working-directory --shell --color --dotenv-path")
    .options(&[("-l --list --summary -s --show --dump -n --dry-run", Instead(Nothing))])
    .leading(),
    program(
        "task go-task",
        Parsed(|reader, command, args| read_or_judge(reader, command, args, taskfile::read)),
    )
    .valued("-t --taskfile -o --output")
    .options(&[
        ("-d --dir", Directory),
        ("-l --list -a --list-all -n --dry --summary", Instead(RunsCode)),
    ]),
    program("poe", Parsed(poe)),
    program("invoke inv doit moon earthly mage", RUNS_TASKS)
        .options(&[("-l --list", Instead(RunsCode))]),
];

fn poe(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_declared = python_task(reader, command.name, args.operand(0));
    if !is_declared {
        RUNS_TASKS.report(reader, command, args);
    }
}

/// `text` with each `{{ … }}` replaced by what `value` makes of its inside, or else by a hole.
fn interpolate(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut done = String::new();
    let mut rest = text;
    while done.len() <= limits::SCRIPT_BYTES
        && let Some((before, after)) = rest.split_once("{{")
        && let Some((inside, after)) = after.split_once("}}")
    {
        done += before;
        done += &value(inside.trim()).unwrap_or_else(|| HOLE.to_string());
        rest = after;
    }
    done + rest
}
