//! Composer: the scripts of a `composer.json`.

use serde_json::Value;

use super::declared;
use super::declared::{Task, strings};
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::effects::run_task_code;
use crate::programs::table::Command;
use crate::reader::Reader;

pub(in crate::programs::dev) fn composer(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    args: &Args,
) {
    let name = match args.operand(0) {
        "run" | "run-script" => args.operand(1),
        name => name,
    };
    run_task_code(reader, command.name, name);
    let Some((root, text)) = launch::nearest(reader, "composer.json") else { return };
    let Ok(file) = serde_json::from_str::<Value>(&text) else { return };
    declared::run(reader, &root, vec![name.to_owned()], |name| task(&file["scripts"][name]));
}

/// A line that starts with `@` calls another script, unless it names PHP or Composer itself.
fn task(script: &Value) -> Task {
    let mut task = Task::default();
    for line in strings(script) {
        match line.strip_prefix('@') {
            Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => {
                task.commands.push(rest.to_owned());
            }
            Some(rest) => task.calls.extend(rest.split(' ').next().map(str::to_owned)),
            None => task.commands.push(line),
        }
    }
    task
}
