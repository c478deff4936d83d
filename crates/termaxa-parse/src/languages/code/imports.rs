//! Calls into the project's own modules.
//!
//! An application reaches much that it seldom does, so of what a script file imports only the
//! deletions count, and only in the Python modules beside it.

use super::machine::Machine;
use super::value::{Arguments, Value};
use super::{Code, Language, paths};
use crate::reader::Reader;
use crate::{Entry, Kind, Via, Word};

/// The most calls that are followed, since each reads its module afresh.
const MAX_FOLLOWED_CALLS: usize = 16;
/// Parsing is slow, so a script's module is loaded only if it has one of these.
const DELETION_HINTS: [&str; 4] = ["rmtree", "unlink", "os.remove", "rm -"];

/// What is done with a module of the project.
#[derive(Clone, Copy)]
pub(super) enum Import<'a> {
    /// Only its top level runs.
    Load,
    /// A function is called once it has loaded.
    Call { function: &'a str, arguments: &'a Arguments },
}

impl Machine<'_, '_> {
    /// Reads the function with this dotted name, if a file of the project holds it.
    pub(super) fn follow(&mut self, name: &str, arguments: &Arguments) {
        if !self.may_read_modules() || self.followed_calls >= MAX_FOLLOWED_CALLS {
            return;
        }
        let Some((module, function)) = name.rsplit_once('.') else { return };
        let Some(file) = self.source_of(module) else { return };
        let Some(text) = self.reader.text_of(&file) else { return };
        self.followed_calls += 1;
        let arguments = portable_arguments(arguments);
        self.read_module(name, &file, &text, Import::Call { function, arguments: &arguments });
    }

    /// Reads what importing a module runs, if a file of the project holds it.
    pub(super) fn load(&mut self, module: &str) {
        let is_python = self.code.language == Language::Python;
        let module = if is_python { module.trim_start_matches('.') } else { module };
        let has_room = self.loaded_modules.len() < MAX_FOLLOWED_CALLS;
        if module.is_empty() || module.ends_with(".json") || !self.may_read_modules() || !has_room {
            return;
        }
        let Some(file) = self.source_of(module) else { return };
        if self.loaded_modules.contains(&file) {
            return;
        }
        self.loaded_modules.push(file.clone());
        let Some(text) = self.reader.text_of(&file) else { return };
        if self.code.is_inline() || DELETION_HINTS.iter().any(|hint| text.contains(hint)) {
            self.read_module(module, &file, &text, Import::Load);
        }
    }

    fn read_module(&mut self, name: &str, file: &Word, text: &str, import: Import<'_>) {
        let code = Code {
            language: Language::of(self.code.language.interpreter_of_modules(), Some(file)),
            file: Some(file),
            args: &[],
            import: Some(import),
        };
        let read = |reader: &mut Reader<'_>| {
            reader.through(Via::Script, |reader| {
                reader.scope.code_files.push(reader.absolute(file));
                reader.step(name, &[], None, |reader| code.read(reader, text));
            })
        };
        let is_inline = self.code.is_inline();
        self.reader.revising(read, |effect| is_inline || effect.kind() == Kind::Delete);
    }

    fn may_read_modules(&self) -> bool {
        let is_imported = self.code.import.is_some();
        !is_imported && (self.code.is_inline() || self.code.language == Language::Python)
    }

    fn source_of(&self, module: &str) -> Option<Word> {
        let candidates = if let Some(script) = self.code.file {
            vec![format!("{}/{module}.py", paths::parent(script.text()))]
        } else if self.code.language == Language::Python {
            let path = module.replace('.', "/");
            vec![format!("{path}.py"), format!("{path}/__init__.py"), format!("src/{path}.py")]
        } else if module.starts_with(['.', '/']) {
            let stem = module.trim_end_matches(".js");
            ["", ".js", ".ts", "/index.js", "/index.ts"].map(|end| format!("{stem}{end}")).into()
        } else {
            return None;
        };
        let mut files = candidates.into_iter().map(Word::new);
        files.find(|file| matches!(self.reader.entry(file), Some(Entry::File { .. })))
    }
}

fn portable_arguments(arguments: &Arguments) -> Arguments {
    let named = arguments.named.iter().map(|(name, value)| (name.clone(), portable(value)));
    Arguments {
        positional: arguments.positional.iter().map(portable).collect(),
        named: named.collect(),
    }
}

/// A value for another machine. Objects and functions mean something only to the one that made
/// them.
fn portable(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(portable).collect()),
        Value::Text(_) | Value::Path(_) | Value::Bool(_) | Value::Number(_) | Value::Missing => {
            value.clone()
        }
        _ => Value::Unknown,
    }
}
