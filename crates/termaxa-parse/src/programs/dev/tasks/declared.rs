//! What the runners share whose tasks are declared in YAML, TOML or JSON.

use std::collections::BTreeSet;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::Value;

use crate::Word;
use crate::programs::dev::launch;
use crate::reader::Reader;

/// The parser recurses, so a file with more brackets than any real one is left to the checkpoint.
const MOST_BRACKETS: usize = 1_000;

/// A task as every runner has it.
#[derive(Default)]
pub(super) struct Task {
    /// Relative to the file that declares the task.
    pub(super) directory: Option<String>,
    /// The other tasks that it runs.
    pub(super) calls: Vec<String>,
    pub(super) commands: Vec<String>,
}

/// Reads the `goals` and the tasks that they call, each once. `root` holds the file that declares them.
pub(super) fn run(
    reader: &mut Reader<'_>,
    root: &Word,
    goals: Vec<String>,
    look_up: impl Fn(&str) -> Task,
) {
    if reader.is_recursing() {
        return;
    }
    let mut pending = goals;
    let mut seen = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if seen.contains(&name) {
            continue;
        }
        let task = look_up(&name);
        seen.insert(name);
        pending.extend(task.calls);
        let directory = Word::new(task.directory.as_deref().unwrap_or("."));
        reader.scoped(|reader| {
            reader.change_directory(root);
            for text in &task.commands {
                launch::script(reader, &directory, text, &[]);
            }
        });
    }
}

/// Parses JSON that may have comments and trailing commas.
pub(super) fn parse_jsonc(text: &str) -> Option<Value> {
    if text.matches(['[', '{']).count() > MOST_BRACKETS {
        return None;
    }
    parse_to_serde_value(text.trim_start_matches('\u{feff}'), &ParseOptions::default()).ok()?
}

/// A list's items, or a lone value as a list of one.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The items that are strings.
pub(super) fn strings(value: &Value) -> Vec<String> {
    items(value).iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The text of each item, which is a string or has one under `key`.
pub(super) fn strings_or_fields(value: &Value, key: &str) -> Vec<String> {
    let texts = items(value).iter().filter_map(|item| item.as_str().or(item[key].as_str()));
    texts.map(str::to_owned).collect()
}

/// The tasks that a list of commands calls, as `{ task: name }`.
pub(super) fn calls_in(commands: &Value) -> Vec<String> {
    items(commands).iter().filter_map(|item| item["task"].as_str()).map(str::to_owned).collect()
}
