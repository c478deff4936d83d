//! What code knows of its surroundings: its own file, its arguments and its environment.

use super::machine::Machine;
use super::paths;
use super::value::{Origin, Value};
use crate::reader::Source;
use crate::{Via, Word};

/// Longer dotted names come from loops, and mean nothing.
const MAX_NAME_BYTES: usize = 200;

impl Machine<'_, '_> {
    /// The value of a global or an imported name.
    pub(super) fn library(&self, name: &str) -> Value {
        if name.len() > MAX_NAME_BYTES {
            return Value::Unknown;
        }
        match name {
            "__name__" if self.code.import.is_some() => Value::text("module"),
            "__name__" => Value::text("__main__"),
            "__file__" | "__filename" | "import.meta.url" | "import.meta.filename" => {
                self.script_path().map_or(Value::Unknown, |path| Value::text(path.text()))
            }
            "__dirname" | "import.meta.dirname" | "import.meta.dir" => match self.script_path() {
                Some(path) => Value::text(&paths::parent(path.text())),
                None => Value::text("."),
            },
            "Deno.args" => self.arguments_after(0),
            "sys.argv" => self.arguments_after(1),
            // These start with the runtime and the script, of which `node -e` has none.
            "process.argv" | "Bun.argv" => {
                let has_no_script =
                    self.code.is_inline() && self.reader.scope.via.contains(Via::Inline);
                self.arguments_after(if has_no_script { 1 } else { 2 })
            }
            "sys.executable" => Value::text("python"),
            "process.execPath" => Value::text("node"),
            "os.sep" | "path.sep" => Value::text("/"),
            "sys.stdin" if self.reader.scope.stdin.source == Source::Download => {
                Value::Opaque(Origin::Download)
            }
            _ => Value::Library(name.into()),
        }
    }

    fn script_path(&self) -> Option<Word> {
        self.code.file.map(|file| self.reader.absolute(file))
    }

    /// The script's arguments, after `leading` items that name the program.
    fn arguments_after(&self, leading: usize) -> Value {
        let mut items = vec![Value::text("script"); leading];
        items.extend(self.code.args.iter().map(|arg| Value::text(arg.text())));
        Value::list(items)
    }

    /// The value of an environment variable.
    pub(super) fn variable(&self, name: &str) -> Value {
        if let Some(exported) = self.reader.scope.environment.get(name) {
            return Value::text(exported.text());
        }
        let word = match name {
            "HOME" | "USERPROFILE" => self.home(),
            "PWD" => self.reader.scope.directory.clone(),
            _ => Word::inherited(name),
        };
        Value::text(word.text())
    }

    pub(super) fn home(&self) -> Word {
        self.reader.world.layout().home.as_ref().map_or_else(Word::unknown, Word::from_path)
    }
}
