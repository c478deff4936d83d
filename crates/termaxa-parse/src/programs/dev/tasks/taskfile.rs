//! Task: the tasks of a `Taskfile.yml`.

use serde_json::Value;

use super::declared::{Task, calls_in, strings_or_fields};
use super::{declared, interpolate};
use crate::Word;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::effects::run_task_code;
use crate::programs::table::Command;
use crate::programs::words::quoted;
use crate::reader::Reader;
use crate::text::yaml;

const USUAL_FILES: &str = "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml";

struct Taskfile<'a> {
    root: Word,
    content: Value,
    /// The `NAME=value` operands.
    assignments: Vec<&'a str>,
    /// What follows `--`.
    cli_args: &'a [Word],
}

pub(super) fn read(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    run_task_code(reader, command.name, args.operand(0));
    let names = args.value("-t --taskfile").map_or(USUAL_FILES, Word::text);
    let Some((root, text)) = launch::nearest(reader, names) else { return };
    let Some(content) = yaml::parse(&text) else { return };
    let operands = args.before_dashes().iter().map(Word::text);
    let (assignments, mut goals): (Vec<_>, Vec<_>) = operands.partition(|word| word.contains('='));
    if goals.is_empty() {
        goals.push("default");
    }
    let goals = goals.into_iter().map(str::to_owned).collect();
    let file = Taskfile { root, content, assignments, cli_args: args.after_dashes() };
    declared::run(reader, &file.root, goals, |name| file.task(name));
}

impl Taskfile<'_> {
    fn task(&self, name: &str) -> Task {
        let task = &self.content["tasks"][name];
        // A task may be just its commands.
        let commands = task.get("cmds").unwrap_or(task);
        Task {
            directory: task["dir"].as_str().map(|directory| self.fill(task, directory)),
            calls: [strings_or_fields(&task["deps"], "task"), calls_in(commands)].concat(),
            commands: strings_or_fields(commands, "cmd")
                .iter()
                .map(|text| self.fill(task, text))
                .collect(),
        }
    }

    /// `text` with each `{{.NAME}}` filled in.
    fn fill(&self, task: &Value, text: &str) -> String {
        interpolate(text, |reference| self.variable(task, reference.strip_prefix('.')?))
    }

    fn variable(&self, task: &Value, name: &str) -> Option<String> {
        match name {
            "CLI_ARGS" => Some(quoted(self.cli_args)),
            "ROOT_DIR" | "TASKFILE_DIR" => Some(self.root.text().to_owned()),
            _ => {
                let given = self
                    .assignments
                    .iter()
                    .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
                let text =
                    task["vars"][name].as_str().or(given).or(self.content["vars"][name].as_str())?;
                // A variable's own references are not followed.
                Some(interpolate(text, |_| None))
            }
        }
    }
}
