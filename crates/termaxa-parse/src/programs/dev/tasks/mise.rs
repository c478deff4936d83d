//! mise: the tasks of a `mise.toml`, and those that are files.

use serde_json::Value;

use super::declared::{Task, calls_in, strings, strings_or_fields};
use super::{declared, interpolate};
use crate::Word;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::effects::run_task_code;
use crate::programs::table::Command;
use crate::programs::words::{quoted, with_program, without_leading_dashes};
use crate::reader::Reader;
use crate::text::matches_wildcard;

const TASK_FOLDERS: [&str; 4] = ["mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks"];

/// A task that the command line names. `:::` stands between one and the next.
struct Goal<'a> {
    name: &'a str,
    args: &'a [Word],
}

pub(in crate::programs::dev) fn mise(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    run_task_code(reader, command.name, args.operand(0));
    let mut goals = Vec::new();
    for words in args.operands.split(|word| word.text() == ":::") {
        if let [name, args @ ..] = words {
            goals.push(Goal { name: name.text(), args });
        }
    }
    for goal in &goals {
        run_file_task(reader, goal);
    }
    let Some((root, text)) = launch::nearest(reader, "mise.toml .mise.toml") else { return };
    let Ok(file) = toml::from_str::<Value>(&text) else { return };
    let names = goals.iter().map(|goal| goal.name.to_owned()).collect();
    declared::run(reader, &root, names, |name| match file["tasks"].get(name) {
        Some(task) => declared_task(task, &root, goals.iter().find(|goal| goal.name == name)),
        None => Task { calls: tasks_matching(&file["tasks"], name), ..Task::default() },
    });
}

/// The task `db:reset` may be the file `mise-tasks/db/reset`.
fn run_file_task(reader: &mut Reader<'_>, goal: &Goal<'_>) {
    for folder in TASK_FOLDERS {
        let file = Word::new(folder).join(&goal.name.replace(':', "/"));
        if reader.text_of(&file).is_some() {
            reader.run(&with_program(file.text(), goal.args));
        }
    }
}

/// The tasks that a pattern such as `test:*`, or an alias, stands for.
fn tasks_matching(tasks: &Value, wanted: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (name, task) in tasks.as_object().into_iter().flatten() {
        let has_alias = strings(&task["alias"]).iter().any(|alias| alias == wanted);
        if has_alias || matches_wildcard(wanted, name) {
            names.push(name.clone());
        }
    }
    names
}

fn declared_task(task: &Value, root: &Word, goal: Option<&Goal<'_>>) -> Task {
    // A task may be just its commands.
    let steps = task.get("run").unwrap_or(task);
    let mut commands: Vec<_> = strings(steps).iter().map(|text| fill(text, root)).collect();
    // The arguments go to the last command, unless that is a script of several lines.
    if let Some(goal) = goal
        && let Some(last) = commands.last_mut()
        && !last.contains('\n')
    {
        *last = format!("{last} {}", quoted(without_leading_dashes(goal.args)));
    }
    let mut calls = strings_or_fields(&task["depends"], "task");
    calls.extend(strings_or_fields(&task["depends_post"], "task"));
    calls.extend(calls_in(steps));
    let directory = task["dir"].as_str().map(|directory| fill(directory, root));
    Task { directory, calls, commands }
}

fn fill(text: &str, root: &Word) -> String {
    interpolate(text, |name| match name {
        "config_root" => Some(root.text().to_owned()),
        _ => None,
    })
}
