//! Calls into the project's own modules.
//!
//! An application reaches much that it seldom does, so of what a script file imports only the
//! deletions count, and only in the Python modules beside it.

use super::machine::Machine;
use super::value::{Arguments, Value};
use super::{Code, Language};
use crate::reader::Reader;
use crate::{Entry, Kind, Via, Word};

/// The most calls that are followed, since each reads its module afresh.
const CALLS: usize = 16;

/// A function to call once its module has loaded.
#[derive(Clone, Copy)]
pub(super) struct Import<'a> {
    pub(super) function: &'a str,
    pub(super) arguments: &'a Arguments,
}

impl Machine<'_, '_> {
    /// Reads the function with this dotted name, if a file of the project holds it.
    pub(super) fn follow(&mut self, name: &str, arguments: &Arguments) {
        let Some((module, function)) = name.rsplit_once('.') else { return };
        let is_script = self.code.file.is_some();
        if is_script && self.code.language != Language::Python
            || self.code.import.is_some()
            || self.followed >= CALLS
        {
            return;
        }
        let Some(file) = self.source_of(module) else { return };
        let Some(text) = self.reader.text_of(&file) else { return };
        self.followed += 1;
        let arguments = Arguments {
            positional: arguments.positional.iter().map(portable).collect(),
            named: arguments
                .named
                .iter()
                .map(|(name, value)| (name.clone(), portable(value)))
                .collect(),
        };
        let interpreter = if self.code.language == Language::Python { "python" } else { "node" };
        let code = Code {
            language: Language::of(interpreter, Some(&file)),
            file: Some(&file),
            args: &[],
            import: Some(Import { function, arguments: &arguments }),
        };
        let read = |reader: &mut Reader<'_>| {
            reader.through(Via::Script, |reader| {
                reader.scope.code_files.push(file.clone());
                reader.step(name, &[], None, |reader| code.read(reader, &text));
            })
        };
        self.reader.revising(read, |_, effect| !is_script || effect.kind() == Kind::Delete);
    }

    fn source_of(&self, module: &str) -> Option<Word> {
        let candidates = if let Some(script) = self.code.file {
            vec![format!("{}/{module}.py", super::value::parent(script.text()))]
        } else if self.code.language == Language::Python {
            let path = module.replace('.', "/");
            vec![format!("{path}.py"), format!("{path}/__init__.py"), format!("src/{path}.py")]
        } else if module.starts_with(['.', '/']) {
            let stem = module.trim_end_matches(".js");
            ["", ".js", ".ts", "/index.js", "/index.ts"].map(|end| format!("{stem}{end}")).into()
        } else {
            return None;
        };
        let is_file = |file: &Word| matches!(self.reader.entry(file), Some(Entry::File { .. }));
        candidates.into_iter().map(Word::new).find(is_file)
    }
}

/// Objects and functions mean something only to the machine that made them.
fn portable(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(portable).collect()),
        Value::Text(_) | Value::Path(_) | Value::Bool(_) | Value::Number(_) | Value::Missing => {
            value.clone()
        }
        _ => Value::Unknown,
    }
}
