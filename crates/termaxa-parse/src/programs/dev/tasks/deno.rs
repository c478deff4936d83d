//! `deno task`, which falls back on the scripts of a `package.json`.

use serde_json::Value;

use super::declared::{self, Task, strings, strings_or_fields};
use crate::Word;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::table::Command;
use crate::programs::words::quoted;
use crate::reader::Reader;

pub(in crate::programs) fn deno_task(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some((goal, goal_args)) = args.operands.split_first() else { return };
    reader.run_code(&format!("{} {}", command.name, goal.text()));
    let Some((root, text)) = launch::nearest(reader, "deno.json deno.jsonc package.json") else {
        return;
    };
    let Some(file) = declared::parse_jsonc(&text) else { return };
    let tasks = file.get("tasks").unwrap_or(&file["scripts"]);
    declared::run(reader, &root, vec![goal.text().to_owned()], |name| {
        let args = if name == goal.text() { goal_args } else { &[] };
        task(&tasks[name], args)
    });
}

fn task(declaration: &Value, args: &[Word]) -> Task {
    let lines = strings_or_fields(declaration, "command");
    Task {
        directory: None,
        calls: strings(&declaration["dependencies"]),
        commands: lines.iter().map(|line| format!("{line} {}", quoted(args))).collect(),
    }
}
