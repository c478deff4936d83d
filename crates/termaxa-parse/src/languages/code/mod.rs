//! Code in other languages than the shell. Reading it only adds the effects that it recognises.
//!
//! Python and JavaScript are lowered to one small [`tree`], which the [`machine`] runs on values
//! that may be unknown, so only code that is reached counts. Other languages get a [`scan`].

mod argparse;
mod calls;
mod effects;
mod imports;
mod javascript;
mod library;
mod machine;
mod methods;
mod python;
pub(crate) mod scan;
mod services;
mod tree;
mod value;

use machine::Machine;

use crate::limits::Limit;
use crate::model::word::{is_hole, show};
use crate::reader::{Last, Reader, Source, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, Place, Via, Word, programs};

/// A built file longer than this is a bundle of other people's code.
const BUNDLE_BYTES: usize = 64 << 10;
/// How many scripts deep one script may start another before the rest is left unread.
const SCRIPT_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Python,
    JavaScript,
    TypeScript,
    Perl,
    Ruby,
    Php,
    Go,
    /// Lua, R, Julia, AppleScript and the rest.
    Other,
}

impl Language {
    fn of(interpreter: &str, file: Option<&Word>) -> Self {
        let name = interpreter.rsplit('/').next().unwrap_or(interpreter);
        let name = name.split(' ').next().unwrap_or(name);
        let extension = file.and_then(|file| file.text().rsplit_once('.')).map(|(_, end)| end);
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pythonw" | "pypy" | "py" | "ipython" | "uv" => Self::Python,
            _ if extension.is_some_and(|end| listed("js mjs cjs jsx", end)) => Self::JavaScript,
            _ if extension.is_some_and(|end| listed("ts mts cts", end)) => Self::TypeScript,
            "node" | "nodejs" | "zx" => Self::JavaScript,
            "deno" | "bun" | "tsx" | "ts-node" | "vite-node" => Self::TypeScript,
            "perl" => Self::Perl,
            "ruby" | "irb" | "jruby" => Self::Ruby,
            "php" => Self::Php,
            "go" => Self::Go,
            _ => Self::Other,
        }
    }
}

/// A piece of code, and what it is started with.
#[derive(Clone, Copy)]
struct Code<'a> {
    language: Language,
    /// The script that holds it, unless it is on the command line.
    file: Option<&'a Word>,
    args: &'a [Word],
    /// Set when the file is loaded as a module, and not run as a script.
    import: Option<imports::Import<'a>>,
}

/// Reads a script file that `interpreter`, as named by its `#!` line or by a launcher, would run.
pub(crate) fn read_file(reader: &mut Reader<'_>, interpreter: &str, file: &Word, args: &[Word]) {
    if listed("- /dev/stdin /dev/fd/0", file.text()) {
        return read_stdin(reader, interpreter, args);
    }
    if let Some(program) = launched_program(file) {
        return reader.run(&[&[Word::new(program)], args].concat());
    }
    let Stream { text, source } = reader.stream_of(file);
    if source == Source::Download {
        return reader.through(Via::Script, |reader| run_download(reader, &show(interpreter)));
    }
    reader.through(Via::Script, |reader| {
        reader.run_code(file.text());
        if reader.path(file).is_none() {
            programs::judge_by_name(reader, file.text(), args);
        }
        let open = &reader.scope.code_files;
        if open.contains(file) || open.len() >= SCRIPT_DEPTH {
            return;
        }
        let is_own = |place| matches!(place, Place::Project | Place::Temp | Place::Secret);
        if reader.is_too_long(file) && is_own(reader.target(file, Last::Follow).place) {
            return reader.unknown(Cause::Limit(Limit::ScriptBytes));
        }
        let is_bundle = text.len() > BUNDLE_BYTES
            && reader.target(file, Last::Follow).place == Place::Rebuildable;
        if !is_bundle {
            reader.scope.code_files.push(file.clone());
            let language = Language::of(interpreter, Some(file));
            Code { language, file: Some(file), args, import: None }.read(reader, &text);
        }
    });
}

/// Reads code that is given in an argument, as by `bun -e`.
pub(crate) fn read_inline(reader: &mut Reader<'_>, interpreter: &str, code: &Word, args: &[Word]) {
    reader.through(Via::Inline, |reader| read_given(reader, interpreter, code.text(), args));
}

/// Reads what an interpreter does with no script: it runs its input, or else prompts.
pub(crate) fn read_stdin(reader: &mut Reader<'_>, interpreter: &str, args: &[Word]) {
    let stdin = reader.scope.stdin.clone();
    let what = show(interpreter).into_owned();
    match stdin.source {
        Source::None => reader.effect_in(Act::RunCode { what }, Manner::Interactive),
        Source::Download => reader.through(Via::Stdin, |reader| run_download(reader, &what)),
        _ => reader.through(Via::Stdin, |reader| {
            reader.scope.stdin = Stream::none();
            read_given(reader, interpreter, &stdin.text, args);
        }),
    }
}

/// Reports that `who` runs code from the network, which counts even inside a script.
pub(crate) fn run_download(reader: &mut Reader<'_>, who: &str) {
    let cause = Cause::Dynamic(format!("{who} runs downloaded code"));
    reader.through(Via::Download, |reader| reader.effect(Act::Unknown { cause }));
}

fn read_given(reader: &mut Reader<'_>, interpreter: &str, text: &str, args: &[Word]) {
    reader.run_code(interpreter);
    if text.lines().any(|line| !line.trim().is_empty() && line.trim().chars().all(is_hole)) {
        let who = show(interpreter);
        reader.unknown(Cause::Dynamic(format!("{who} runs code that is decided at run time")));
    }
    Code { language: Language::of(interpreter, None), file: None, args, import: None }
        .read(reader, text);
}

/// The known program that a script is the entry point of: `manage.py`, `node_modules/.bin/prisma`.
fn launched_program(file: &Word) -> Option<&str> {
    let name = file.text().rsplit('/').next()?;
    match (name, file.text().rsplit_once("node_modules/")) {
        ("manage.py", _) => Some("django-admin"),
        ("artisan" | "rails" | "rake", _) => Some(name),
        ("console", _) if file.text().ends_with("bin/console") => Some("symfony-console"),
        (_, Some((_, package))) => {
            let package = package.trim_start_matches(".bin/").split('/').next()?;
            programs::is_known(package).then_some(package)
        }
        _ => None,
    }
}

impl Code<'_> {
    fn read(self, reader: &mut Reader<'_>, text: &str) {
        let lowered = match self.language {
            Language::Python | Language::JavaScript | Language::TypeScript
                if !library::may_have_effects(text)
                    && (self.file.is_some()
                        || !text.contains("import") && !text.contains("require")) =>
            {
                return;
            }
            Language::Python => python::lower(text),
            Language::JavaScript => {
                javascript::lower(text, tree_sitter_javascript::LANGUAGE.into())
            }
            Language::TypeScript => {
                javascript::lower(text, tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())
            }
            language => Some(scan::lower(text, language, self.file.is_some())),
        };
        let Some(program) = lowered else { return reader.unknown(Cause::Limit(Limit::Time)) };
        reader.scoped(|reader| Machine::new(reader, self, text).run(&program));
    }
}
