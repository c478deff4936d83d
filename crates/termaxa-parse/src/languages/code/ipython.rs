//! IPython's additions to Python, such as `!rm x` and `%cd ..`, rewritten as the Python that does
//! the same.

use std::collections::BTreeSet;

use crate::languages::bash::syntax::is_name;
use crate::text::listed;

const OS: &str = "__import__('os')";
/// The magics that run the program of the same name.
const PROGRAMS: &str = "rm rmdir mv cp mkdir cat pip conda mamba uv";
/// The magics that run the Python which they are given.
const MEASURING: &str = "time timeit prun capture";
/// The cell magics that give the cell to the program of the same name.
const INTERPRETERS: &str = "bash sh zsh python python3 pypy perl ruby";

/// The Python that does what these cells do, one after another.
pub(super) fn to_python(cells: &[impl AsRef<str>]) -> String {
    let mut translator = Translator::default();
    for cell in cells {
        translator.cell(cell.as_ref().trim_start_matches(['\r', '\n']));
    }
    translator.python
}

#[derive(Default)]
struct Translator {
    python: String,
    /// The names that Python has bound so far. In a command, any other `$name` is the shell's.
    variables: BTreeSet<String>,
}

impl Translator {
    fn cell(&mut self, cell: &str) {
        let (first_line, body) = cell.split_once('\n').unwrap_or((cell, ""));
        let Some(magic) = first_line.strip_prefix("%%") else {
            // In a cell of one line, a magic needs no `%`.
            let (name, arguments) = split_magic(first_line);
            let is_magic = listed(PROGRAMS, name) || listed("cd run", name);
            if is_magic && body.trim().is_empty() && !arguments.starts_with(['=', '(']) {
                return self.lines(&format!("%{first_line}"));
            }
            return self.lines(cell);
        };
        let statement = match split_magic(magic) {
            (name, _) if listed(MEASURING, name) => return self.lines(body),
            (name, _) if listed(INTERPRETERS, name) => run_with_input(name, body),
            ("script", program) => run_with_input(program.trim_start_matches("--bg "), body),
            ("sx" | "system" | "!", _) => run_with_input("sh", body),
            ("writefile" | "file", arguments) => write_file(arguments, body),
            _ => return,
        };
        self.python += &statement;
        self.python.push('\n');
    }

    fn lines(&mut self, text: &str) {
        for line in text.replace("\\\n", " ").lines() {
            let code = line.trim_start();
            let indent = &line[..line.len() - code.len()];
            let (target, value) = match code.split_once('=') {
                Some((name, value)) if is_name(name.trim()) => (&code[..=name.len()], value.trim()),
                _ => ("", code),
            };
            let value = self.special(value).unwrap_or_else(|| value.to_owned());
            // Only the space after a `=` is dropped, so `a == b` is put together as it was.
            self.python += &format!("{indent}{target}{value}\n");
            self.note_bindings(code);
        }
    }

    /// The Python for a line that starts with `!` or `%`, if it is one of IPython's.
    fn special(&self, code: &str) -> Option<String> {
        if code.starts_with('!') && !code.starts_with("!=") {
            return Some(self.shell(code.trim_start_matches('!')));
        }
        let magic = code.strip_prefix('%')?;
        let (name, arguments) = split_magic(magic);
        if !is_name(name) {
            return None;
        }
        Some(match name {
            "sx" | "system" => self.shell(arguments),
            "run" => self.shell(&format!("ipython {}", arguments.trim_start_matches("-i "))),
            "cd" => {
                let path = arguments.trim_start_matches("-q ").trim_matches(['"', '\'']);
                let path = self.interpolate(if path.is_empty() { "~" } else { path });
                format!("{OS}.chdir({OS}.path.expanduser({path}))")
            }
            name if listed(PROGRAMS, name) => self.shell(magic),
            name if listed(MEASURING, name) && arguments.starts_with('!') => {
                self.special(arguments)?
            }
            name if listed(MEASURING, name) => arguments.to_owned(),
            _ => "None".to_owned(),
        })
    }

    fn shell(&self, command: &str) -> String {
        format!("{OS}.system({})", self.interpolate(command))
    }

    /// An expression for `text`, in which `{name}` and `$name` stand for Python's values.
    fn interpolate(&self, text: &str) -> String {
        let mut expression = String::new();
        let mut copied = 0;
        for (at, sign) in text.match_indices(['{', '$']) {
            if at < copied {
                continue;
            }
            let rest = &text[at + 1..];
            let name_end =
                rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            if !self.variables.contains(&rest[..name_end]) {
                continue;
            }
            let (value, length) = match (sign, rest.find('}')) {
                ("$", _) => (&rest[..name_end], name_end),
                (_, Some(end)) => (&rest[..end], end + 1),
                (_, None) => break,
            };
            expression += &format!("{} + str({value}) + ", literal(&text[copied..at]));
            copied = at + 1 + length;
        }
        expression + &literal(&text[copied..])
    }

    /// Notes the names before a `=`, and those of a `for`, a `def` or an `import`.
    fn note_bindings(&mut self, code: &str) {
        let is_binding = ["for ", "def ", "with ", "import ", "from "]
            .iter()
            .any(|keyword| code.starts_with(keyword));
        let (targets, _value) = code.split_once('=').unwrap_or_default();
        let bound = if is_binding { code } else { targets };
        if code.starts_with(['!', '%']) {
            return;
        }
        let words = bound.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.variables.extend(words.filter(|word| is_name(word)).map(str::to_owned));
    }
}

fn split_magic(magic: &str) -> (&str, &str) {
    let (name, arguments) = magic.split_once(' ').unwrap_or((magic, ""));
    (name.trim(), arguments.trim())
}

/// A JSON string is also one of Python's.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn run_with_input(program: &str, input: &str) -> String {
    let program = program.split_whitespace().next().unwrap_or("sh");
    format!("__import__('subprocess').run([{}], input={})", literal(program), literal(input))
}

fn write_file(arguments: &str, text: &str) -> String {
    let (option, rest) = split_magic(arguments);
    let appends = listed("-a --append", option);
    let path = if appends { rest } else { arguments };
    let path = format!("{OS}.path.expanduser({})", literal(path.trim_matches(['"', '\''])));
    if appends {
        format!("open({path}, 'a')")
    } else {
        format!("__import__('pathlib').Path({path}).write_text({})", literal(text))
    }
}
