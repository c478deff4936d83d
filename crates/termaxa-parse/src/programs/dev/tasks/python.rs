//! The tasks that Python's runners declare in TOML.

use serde_json::Value;

use super::declared;
use super::declared::{Task, strings};
use crate::programs::dev::launch;
use crate::reader::Reader;

/// The keys under which one runner or another keeps a task's commands, or the tasks that it calls.
const STEP_KEYS: [&str; 6] = ["cmd", "shell", "composite", "sequence", "chain", "depends-on"];

/// Reads the task `name` of a runner such as `pdm`, and says whether there is one.
pub(in crate::programs::dev) fn python_task(
    reader: &mut Reader<'_>,
    runner: &str,
    name: &str,
) -> bool {
    let (manifest, table) = match runner {
        "poe" => ("pyproject.toml", "/tool/poe/tasks"),
        "pdm" => ("pyproject.toml", "/tool/pdm/scripts"),
        "rye" => ("pyproject.toml", "/tool/rye/scripts"),
        "hatch" => ("pyproject.toml", "/tool/hatch/envs/default/scripts"),
        "pixi" => ("pixi.toml", "/tasks"),
        "pipenv" => ("Pipfile", "/scripts"),
        _ => return false,
    };
    let Some((root, text)) = launch::nearest(reader, manifest) else { return false };
    let Ok(file) = toml::from_str::<Value>(&text) else { return false };
    let Some(tasks) = file.pointer(table) else { return false };
    if tasks.get(name).is_none() {
        return false;
    }
    reader.run_code(name);
    declared::run(reader, &root, vec![name.to_owned()], |name| task(tasks, name));
    true
}

fn task(tasks: &Value, name: &str) -> Task {
    let declaration = &tasks[name];
    let mut steps = Vec::new();
    for key in STEP_KEYS {
        steps.extend(strings(&declaration[key]));
    }
    steps.extend(strings(declaration));
    // A step that is the name of another task calls it. In `mypy = "mypy"`, it is the program.
    let (calls, commands) =
        steps.into_iter().partition(|step| step != name && tasks.get(step).is_some());
    Task { directory: None, calls, commands }
}
