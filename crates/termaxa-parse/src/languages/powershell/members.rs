//! .NET properties and methods: `$file.FullName`, `$file.Delete()`, `[IO.File]::Delete(…)`.
//!
//! A member comes here as it is spelt, in lower case: `.delete` or `[io.file]::delete`.

use std::mem;

use super::processes::are_own;
use super::{PowerShell, Value, unknown_value};
use crate::languages::windows::environment;
use crate::languages::windows::files::{Transfer, each, forced_if, recursive_if, transfer};
use crate::languages::windows::paths::native;
use crate::model::word::{FRESH_HOLE, NAME_HOLE};
use crate::reader::Reader;
use crate::text::{host_of, listed};
use crate::{Act, Cause, Word};

/// Methods that only compute, by how their names start.
const PURE_PREFIXES: &str = "to get is has contains starts ends index lastindex trim split join \
    substring pad format round floor ceiling min max abs sqrt pow parse tryparse match escape \
    equals compare add insert append from read exists combine new where foreach select count sort \
    reverse concat urlencode urldecode computehash close dispose flush writeline sleep elapsed \
    stop clear startnew";

pub(super) fn property(object: Value, spelling: &str) -> Value {
    match spelling {
        ".fullname" | ".path" | ".pspath" | ".providerpath" => object,
        ".id" | ".owningprocess" if are_own(&object) => object,
        ".name" | ".basename" | ".extension" | ".id" | ".count" | ".length" => {
            vec![Word::new(NAME_HOLE)]
        }
        _ => unknown_value(),
    }
}

/// Whether a method, as it is written, puts more into the list that it is called on.
pub(super) fn adds_items(method: &str) -> bool {
    listed(".add .addrange .insert .insertrange .push .enqueue", &method.to_lowercase())
}

impl PowerShell<'_, '_> {
    pub(super) fn method(&mut self, object: &[Word], spelling: &str, arguments: &[Word]) -> Value {
        if !spelling.contains("::") {
            return self.call(object, spelling, arguments);
        }
        let location =
            mem::replace(&mut self.reader.scope.directory, self.process_directory.clone());
        let value = self.call(object, spelling, arguments);
        self.reader.scope.directory = location;
        value
    }

    fn call(&mut self, object: &[Word], spelling: &str, arguments: &[Word]) -> Value {
        let name = spelling.rsplit(['.', ':']).next().unwrap_or(spelling);
        // A static method takes as its first argument what another is called on.
        let is_static = spelling.contains("::");
        let operands = if is_static { arguments.to_vec() } else { [object, arguments].concat() };
        let first = operands.get(..1).unwrap_or_default();
        let reader = &mut *self.reader;
        match name {
            "delete" => {
                let is_recursive = arguments.last().is_some_and(|last| last.text() == "true");
                let manner = recursive_if(is_recursive) | forced_if(is_recursive);
                let paths = if is_static { first } else { object };
                each(reader, paths, |reader, path| reader.delete(path, manner));
            }
            // These are Visual Basic's, and those of the `FileSystemObject`.
            "deletefile" | "deletedirectory" | "deletefolder" => {
                each(reader, arguments.get(..1).unwrap_or_default(), Reader::delete_tree);
                // An object of that name may as well be a client of some server.
                if !spelling.contains("filesystem]") {
                    reader.unknown(Cause::Program(format!("{}()", Word::new(spelling))));
                }
            }
            "create" | "createtext" if spelling.contains("file]") => {
                each(reader, first, |reader, path| reader.write(path, None));
            }
            "readlines" | "opentext" | "openread" => each(reader, first, Reader::read),
            "getenvironmentvariable" if let [name] = arguments => {
                return vec![environment(reader, name.text())];
            }
            "setenvironmentvariable" => match arguments {
                [name, value, scope] if scope.text().eq_ignore_ascii_case("process") => {
                    self.variables.remove(&format!("env:{}", name.text().to_lowercase()));
                    reader.scope.environment.insert(name.text().to_uppercase(), value.clone());
                }
                _ => reader.effect(Act::System { what: format!("set {}", Word::list(first)) }),
            },
            "getfolderpath" if let [folder] = arguments => {
                return vec![special_folder(reader, folder.text())];
            }
            "move" | "moveto" | "copy" | "copyto" => {
                let how = if name.starts_with("move") { Transfer::Move } else { Transfer::Copy };
                if let Some(destination) = operands.get(1) {
                    transfer(reader, first, destination, how);
                }
            }
            "createdirectory" => each(reader, first, Reader::make_directory),
            "kill" => {
                reader.effect(Act::Signal { own: are_own(object), process: Word::list(object) })
            }
            "downloadstring" => {
                self.has_download = true;
                reader.effect(Act::Network { host: host_of(&Word::list(arguments)).to_owned() });
            }
            "gettemppath" => return vec![environment(reader, "TEMP").join("")],
            "newguid" | "getrandomfilename" => return vec![Word::new(reader.fresh_name())],
            "gettempfilename" => {
                return vec![environment(reader, "TEMP").join(&reader.fresh_name())];
            }
            "getfullpath" => {
                return first.iter().map(|path| reader.absolute(&native(reader, path))).collect();
            }
            "tostring" if !is_static && object.iter().all(is_fresh) => return object.to_vec(),
            "combine" => {
                let parts: Vec<_> = operands.iter().map(Word::text).collect();
                return vec![Word::new(parts.join("/"))];
            }
            _ => {
                if name.starts_with("writeall") {
                    each(reader, first, |reader, path| reader.write(path, None));
                } else if name.starts_with("appendall") || name == "appendtext" {
                    each(reader, first, Reader::edit);
                } else if name.starts_with("readall") {
                    each(reader, first, Reader::read);
                } else if !only_computes(name, spelling, arguments) {
                    reader.unknown(Cause::Program(format!("{}()", Word::new(spelling))));
                }
            }
        }
        unknown_value()
    }
}

/// What `[Environment]::GetFolderPath` gives. OneDrive may have moved the Desktop and the Documents.
fn special_folder(reader: &Reader<'_>, name: &str) -> Word {
    let variable = match name.to_lowercase().as_str() {
        "userprofile" => "USERPROFILE",
        "applicationdata" => "APPDATA",
        "localapplicationdata" => "LOCALAPPDATA",
        "programfiles" => "PROGRAMFILES",
        "windows" => "WINDIR",
        _ => return Word::unknown(),
    };
    environment(reader, variable)
}

fn is_fresh(word: &Word) -> bool {
    word.text().starts_with(FRESH_HOLE)
}

fn only_computes(name: &str, spelling: &str, arguments: &[Word]) -> bool {
    // These are harmless on a text or a list, and not on a file.
    if matches!(name, "replace" | "remove") {
        return !spelling.contains("file]") && !spelling.contains("directory]");
    }
    // `[IO.StreamWriter]::new(…)` empties a file, and `.ForEach("Delete")` calls the method.
    let opens_file = spelling.contains("writer]") || spelling.contains("stream]");
    let names_destroyer =
        arguments.iter().any(|word| listed("delete kill", &word.text().to_lowercase()));
    let has_pure_name =
        PURE_PREFIXES.split_ascii_whitespace().any(|prefix| name.starts_with(prefix));
    has_pure_name && !opens_file && !names_destroyer
}
