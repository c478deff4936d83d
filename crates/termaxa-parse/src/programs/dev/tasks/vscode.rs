//! The tasks in `.vscode/tasks.json`, which VS Code's agent runs by their id.

use serde_json::Value;

use super::declared::{self, Task, strings, strings_or_fields};
use crate::Word;
use crate::model::word::quote;
use crate::programs::dev::launch;
use crate::reader::Reader;

/// The key under which a task overrides its fields for this system.
const SYSTEM: &str = if cfg!(windows) {
    "windows"
} else if cfg!(target_os = "macos") {
    "osx"
} else {
    "linux"
};

/// Reads the task with this id: its label, perhaps after its type, as in `shell: build`.
pub(crate) fn editor_task(reader: &mut Reader<'_>, id: &str) {
    reader.run_code(id);
    let (root, text) = launch::nearest(reader, ".vscode/tasks.json")
        .unwrap_or_else(|| (reader.scope.directory.clone(), "".into()));
    let file = declared::parse_jsonc(&text).unwrap_or_default();
    let home = reader.home();
    declared::run(reader, &root, vec![id.to_owned()], |id| {
        let mut task = task(&file, id);
        for text in task.commands.iter_mut().chain(&mut task.directory) {
            *text = with_variables(text, &root, &home);
        }
        task
    });
}

fn task(file: &Value, id: &str) -> Task {
    let (kind, label) = id.split_once(": ").unwrap_or(("", id));
    let declarations = file["tasks"].as_array().map_or(&[][..], Vec::as_slice);
    let Some(declaration) =
        declarations.iter().find(|it| it["label"] == id || it["label"] == label)
    else {
        // The editor offers each of a package's scripts as a task, undeclared.
        let commands = if kind == "npm" { vec![npm_run(label)] } else { Vec::new() };
        return Task { commands, ..Task::default() };
    };
    let field = |name: &str| declaration[SYSTEM].get(name).unwrap_or(&declaration[name]);
    let mut commands = strings_or_fields(field("command"), "value");
    for line in &mut commands {
        for argument in strings_or_fields(field("args"), "value") {
            // The editor quotes only an argument with a space in it, and the shell expands the rest.
            line.push(' ');
            if argument.contains(' ') {
                line.push_str(&quote(&argument));
            } else {
                line.push_str(&argument);
            }
        }
    }
    commands.extend(declaration["script"].as_str().map(npm_run));
    let directory = field("options")["cwd"].as_str().or(file["options"]["cwd"].as_str());
    Task {
        directory: directory.map(str::to_owned),
        calls: strings(&declaration["dependsOn"]),
        commands,
    }
}

fn npm_run(script: &str) -> String {
    format!("npm run {}", quote(script))
}

/// Fills in the editor's variables that are known. The shell takes the rest for unknown ones.
fn with_variables(text: &str, root: &Word, home: &Word) -> String {
    text.replace("${workspaceFolder}", root.text())
        .replace("${workspaceRoot}", root.text())
        .replace("${userHome}", home.text())
        .replace("${env:HOME}", home.text())
        .replace("${env:", "${")
}
