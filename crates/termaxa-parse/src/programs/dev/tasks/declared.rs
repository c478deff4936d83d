//! Tasks that are declared in YAML, TOML or JSON: those of Task, mise, Composer and Deno.

use std::collections::BTreeSet;

use serde_json::Value;

use super::interpolate;
use crate::Word;
use crate::model::word::quote;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::table::Command;
use crate::reader::Reader;
use crate::text::listed;
use crate::text::matches_wildcard;

/// A task as every runner has it.
#[derive(Default)]
struct Task {
    directory: Option<String>,
    /// The other tasks that it runs.
    calls: Vec<String>,
    commands: Vec<String>,
}

/// Reads the named tasks and those that they call, each once.
fn run(
    reader: &mut Reader<'_>,
    root: &Word,
    mut pending: Vec<String>,
    task: impl Fn(&str) -> Task,
) {
    let mut seen = BTreeSet::new();
    while let Some(name) = pending.pop().filter(|_| !reader.is_recursing()) {
        if seen.insert(name.clone()) {
            let Task { directory, calls, commands } = task(&name);
            pending.extend(calls);
            reader.scoped(|reader| {
                reader.change_directory(root);
                let directory = Word::new(directory.unwrap_or_else(|| ".".to_owned()));
                commands.iter().for_each(|text| launch::script(reader, &directory, text, &[]));
            });
        }
    }
}

/// A list's items, or a lone value as a list of one.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The text of an item, which is a string or has one under `key`.
fn texts(value: &Value, key: &str) -> Vec<String> {
    let text = |item: &Value| item.as_str().or(item[key].as_str()).map(str::to_owned);
    items(value).iter().filter_map(text).collect()
}

/// The tasks that a list of commands calls, as `{ task: name }`.
fn calls_in(commands: &Value) -> Vec<String> {
    items(commands).iter().filter_map(|item| item["task"].as_str().map(str::to_owned)).collect()
}

fn quoted(words: &[Word]) -> String {
    words.iter().map(|word| quote(word.text())).collect::<Vec<_>>().join(" ")
}

pub(super) fn taskfile(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(format!("{} {}", command.name, args.operand(0)).trim_end());
    let usual = "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml";
    let names = args.value("-t --taskfile").map_or(usual, Word::text);
    let Some((root, text)) = launch::nearest(reader, names) else { return };
    let Some(file) = crate::text::yaml::parse(&text) else { return };
    let (own, extra) = args.operands.split_at(args.dash_dash.unwrap_or(args.operands.len()));
    let (given, goals): (Vec<_>, Vec<_>) =
        own.iter().map(Word::text).partition(|word| word.contains('='));
    let goals = if goals.is_empty() { vec!["default"] } else { goals };
    run(reader, &root, goals.into_iter().map(str::to_owned).collect(), |name| {
        let task = &file["tasks"][name];
        let value = |reference: &str| match reference.strip_prefix('.')? {
            "CLI_ARGS" => Some(quoted(extra)),
            "ROOT_DIR" | "TASKFILE_DIR" => Some(root.text().to_owned()),
            name => {
                let given =
                    given.iter().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
                let text = task["vars"][name].as_str().or(given).or(file["vars"][name].as_str())?;
                Some(interpolate(text, |_| None))
            }
        };
        let commands = task.get("cmds").unwrap_or(task);
        Task {
            directory: task["dir"].as_str().map(|directory| interpolate(directory, value)),
            calls: [texts(&task["deps"], "task"), calls_in(commands)].concat(),
            commands: texts(commands, "cmd").iter().map(|text| interpolate(text, value)).collect(),
        }
    });
}

pub(in crate::programs::dev) fn mise(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(format!("{} {}", command.name, args.operand(0)).trim_end());
    let invocations: Vec<_> = args
        .operands
        .split(|word| word.text() == ":::")
        .filter_map(<[Word]>::split_first)
        .collect();
    for (name, rest) in &invocations {
        for folder in ["mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks"] {
            let file = Word::new(folder).join(&name.text().replace(':', "/"));
            if reader.text_of(&file).is_some() {
                reader.run(&[&[file], *rest].concat());
            }
        }
    }
    let Some((root, text)) = launch::nearest(reader, "mise.toml .mise.toml") else { return };
    let Ok(file) = toml::from_str::<Value>(&text) else { return };
    let goals = invocations.iter().map(|(name, _)| name.text().to_owned()).collect();
    run(reader, &root, goals, |name| {
        let all = file["tasks"].as_object().into_iter().flatten();
        let Some(task) = file["tasks"].get(name) else {
            let is_named = |key: &str, task: &Value| {
                matches_wildcard(name, key)
                    || texts(&task["alias"], "").iter().any(|alias| alias == name)
            };
            let calls = all.filter(|(key, task)| is_named(key, task)).map(|(key, _)| key.clone());
            return Task { calls: calls.collect(), ..Task::default() };
        };
        let fill = |text: &str| {
            interpolate(text, |name| (name == "config_root").then(|| root.text().to_owned()))
        };
        let steps = task.get("run").unwrap_or(task);
        let mut commands: Vec<_> = texts(steps, "").iter().map(|text| fill(text)).collect();
        if let Some((_, rest)) = invocations.iter().find(|(goal, _)| goal.text() == name)
            && let Some(last) = commands.last_mut().filter(|last| !last.contains('\n'))
        {
            let has_dashes = rest.first().is_some_and(|word| word.text() == "--");
            *last = format!("{last} {}", quoted(&rest[usize::from(has_dashes)..]));
        }
        Task {
            directory: task["dir"].as_str().map(fill),
            calls: [
                texts(&task["depends"], "task"),
                texts(&task["depends_post"], "task"),
                calls_in(steps),
            ]
            .concat(),
            commands,
        }
    });
}

pub(in crate::programs::dev) fn composer(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    args: &Args,
) {
    let name = args.operand(usize::from(listed("run run-script", args.operand(0))));
    reader.run_code(format!("{} {name}", command.name).trim_end());
    let Some((root, text)) = launch::nearest(reader, "composer.json") else { return };
    let Ok(file) = serde_json::from_str::<Value>(&text) else { return };
    run(reader, &root, vec![name.to_owned()], |name| {
        let mut task = Task::default();
        for line in texts(&file["scripts"][name], "") {
            match line.strip_prefix('@') {
                Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => {
                    task.commands.push(rest.to_owned())
                }
                Some(rest) => task.calls.extend(rest.split(' ').next().map(str::to_owned)),
                None => task.commands.push(line),
            }
        }
        task
    });
}

/// `deno task`, which falls back on the scripts of a `package.json`.
pub(in crate::programs) fn deno_task(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some((name, rest)) = args.operands.split_first() else { return };
    reader.run_code(&format!("{} {}", command.name, name.text()));
    let Some((root, text)) = launch::nearest(reader, "deno.json deno.jsonc package.json") else {
        return;
    };
    let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let Ok(file) = serde_json::from_str::<Value>(&lines.join("\n")) else { return };
    run(reader, &root, vec![name.text().to_owned()], |wanted| {
        let task = &file.get("tasks").unwrap_or(&file["scripts"])[wanted];
        let rest = quoted(if wanted == name.text() { rest } else { &[] });
        Task {
            commands: texts(task, "command").iter().map(|line| format!("{line} {rest}")).collect(),
            calls: texts(&task["dependencies"], ""),
            directory: None,
        }
    });
}

/// Reads a task that a Python runner declares in TOML, and says whether there is one.
pub(in crate::programs::dev) fn python_task(
    reader: &mut Reader<'_>,
    runner: &str,
    name: &str,
) -> bool {
    let (manifest, table) = match runner.split(' ').next() {
        Some("poe") => ("pyproject.toml", "/tool/poe/tasks"),
        Some("pdm") => ("pyproject.toml", "/tool/pdm/scripts"),
        Some("rye") => ("pyproject.toml", "/tool/rye/scripts"),
        Some("hatch") => ("pyproject.toml", "/tool/hatch/envs/default/scripts"),
        Some("pixi") => ("pixi.toml", "/tasks"),
        Some("pipenv") => ("Pipfile", "/scripts"),
        _ => return false,
    };
    let Some((root, text)) = launch::nearest(reader, manifest) else { return false };
    let Ok(file) = toml::from_str::<Value>(&text) else { return false };
    let Some(tasks) = file.pointer(table).filter(|tasks| tasks.get(name).is_some()) else {
        return false;
    };
    reader.run_code(name);
    run(reader, &root, vec![name.to_owned()], |wanted| {
        let task = &tasks[wanted];
        let keys = ["cmd", "shell", "composite", "sequence", "chain", "depends-on"];
        let lines =
            keys.iter().map(|key| &task[key]).chain([task]).flat_map(|value| texts(value, ""));
        let (calls, commands) = lines.partition(|line| line != wanted && tasks.get(line).is_some());
        Task { directory: None, calls, commands }
    });
    true
}
