//! Code in other languages than the shell: `python -c …`, `node script.js`, a heredoc for `ruby`.
//!
//! Reading code only adds the effects that it recognises. Whatever else it does is covered by the
//! checkpoint that is taken before any code runs, so an unknown function asks nothing.
//!
//! 1. [`python`] and [`javascript`] lower a syntax tree to one small language, [`tree`]. Other
//!    languages get a [`scan`] of their tokens, which gives only the calls that it knows by name.
//! 2. The [`machine`] runs that on [`value`]s that may be unknown, so only code that is reached
//!    counts, and a path that is built from pieces is still known.
//! 3. [`library`] says which [`op`] a function such as `shutil.rmtree` stands for. [`calls`] works
//!    out those that only compute, and [`effects`] reports the rest.
//!
//! A [`notebook`] is read as the script that its cells make up, after [`ipython`] has made Python of
//! its magics.
//!
//! To teach it a new function, add its name to a table in [`library`].

mod argparse;
mod calls;
mod effects;
mod format;
mod globals;
mod imports;
mod ipython;
mod javascript;
mod library;
mod lowering;
mod machine;
mod methods;
mod notebook;
mod op;
mod paths;
mod python;
pub(crate) mod scan;
mod services;
mod tree;
mod value;

use std::borrow::Cow;

use machine::Machine;
use tree::Expr;

use super::{optional, run_download};
use crate::limits::Limit;
use crate::model::word::{is_hole, show};
use crate::reader::{Last, Reader, Source, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, Place, Via, Word, programs};

/// A built file longer than this is a bundle of other people's code.
const BUNDLE_BYTES: usize = 64 << 10;
/// How many scripts deep one script may start another before the rest is left unread.
const MAX_SCRIPT_DEPTH: usize = 4;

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
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let extension =
            file.and_then(|file| file.text().rsplit_once('.')).map_or("", |(_, end)| end);
        match (name, extension) {
            ("python" | "pythonw" | "pypy" | "py" | "ipython" | "uv", _) => Self::Python,
            // Most JavaScript runtimes run both languages, so the file's name comes first.
            (_, "js" | "mjs" | "cjs" | "jsx") => Self::JavaScript,
            (_, "ts" | "mts" | "cts") => Self::TypeScript,
            ("node" | "nodejs" | "zx", _) => Self::JavaScript,
            ("deno" | "bun" | "tsx" | "ts-node" | "vite-node", _) => Self::TypeScript,
            ("perl", _) => Self::Perl,
            ("ruby" | "irb" | "jruby", _) => Self::Ruby,
            ("php", _) => Self::Php,
            ("go", _) => Self::Go,
            _ => Self::Other,
        }
    }

    /// The Cargo feature that has its grammar, if this build leaves that out.
    fn missing_feature(self) -> Option<&'static str> {
        match self {
            Self::Python if optional::python().is_none() => Some("python"),
            Self::JavaScript | Self::TypeScript if optional::javascript().is_none() => {
                Some("javascript")
            }
            _ => None,
        }
    }

    /// The interpreter for other files that code in this language loads.
    fn interpreter_of_modules(self) -> &'static str {
        if self == Self::Python { "python" } else { "node" }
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
    let Stream { text, source, .. } = reader.stream_of(file);
    if source == Source::Download {
        return reader.through(Via::Script, |reader| run_download(reader, &show(interpreter)));
    }
    reader.through(Via::Script, |reader| {
        reader.run_code(file.text());
        if reader.path(file).is_none() {
            programs::judge_by_name(reader, file.text(), args);
        }
        programs::expose_to_script(reader, file);
        read_script(reader, interpreter, file, args, &text);
    });
}

/// Whether a file is a Jupyter notebook, or an R Markdown or a Quarto document.
pub(crate) fn is_notebook(file: &Word) -> bool {
    file.text().ends_with(".ipynb") || notebook::is_markdown(file)
}

/// Reads a notebook that runs in its own folder.
pub(crate) fn run_notebook(reader: &mut Reader<'_>, file: &Word) {
    let notebook = reader.absolute(file);
    reader.scoped(|reader| {
        reader.change_directory(&Word::new(paths::parent(notebook.text())));
        read_file(reader, "ipython", &notebook, &[]);
    });
}

fn read_script(reader: &mut Reader<'_>, interpreter: &str, file: &Word, args: &[Word], text: &str) {
    let being_read = &reader.scope.code_files;
    if being_read.contains(&reader.absolute(file)) || being_read.len() >= MAX_SCRIPT_DEPTH {
        return;
    }
    if is_notebook(file) {
        return notebook::read(reader, file);
    }
    if reader.is_too_long(file) && !reader.is_installed_tool(file) {
        return reader.unknown(Cause::Limit(Limit::ScriptBytes));
    }
    let is_bundle =
        text.len() > BUNDLE_BYTES && reader.target(file, Last::Follow).place == Place::Rebuildable;
    if is_bundle {
        return;
    }
    reader.scope.code_files.push(reader.absolute(file));
    let language = Language::of(interpreter, Some(file));
    let text = without_magics(interpreter, text);
    Code { language, file: Some(file), args, import: None }.read(reader, &text);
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
        Source::Local => reader.through(Via::Stdin, |reader| {
            reader.scope.stdin = Stream::none();
            read_given(reader, interpreter, &stdin.text, args);
        }),
    }
}

/// Reads code that the command line itself holds.
fn read_given(reader: &mut Reader<'_>, interpreter: &str, text: &str, args: &[Word]) {
    reader.run_code(interpreter);
    reader.note_files_mentioned(text);
    // A hole within a line is taken for a value. One that fills a line may be any code at all.
    let has_unknown_line =
        text.lines().map(str::trim).any(|line| !line.is_empty() && line.chars().all(is_hole));
    if has_unknown_line {
        let who = show(interpreter);
        reader.unknown(Cause::Dynamic(format!("{who} runs code that is decided at run time")));
    }
    let code = Code { language: Language::of(interpreter, None), file: None, args, import: None };
    code.read(reader, &without_magics(interpreter, text));
}

fn without_magics<'t>(interpreter: &str, text: &'t str) -> Cow<'t, str> {
    if interpreter == "ipython" { ipython::to_python(&[text]).into() } else { text.into() }
}

/// The known program that a script is the entry point of: `manage.py`, `node_modules/.bin/prisma`.
fn launched_program(file: &Word) -> Option<&str> {
    let path = file.text();
    match path.rsplit('/').next()? {
        "manage.py" => Some("django-admin"),
        name @ ("artisan" | "rails" | "rake") => Some(name),
        "console" if path.ends_with("bin/console") => Some("symfony-console"),
        _ => {
            let (_, inside) = path.rsplit_once("node_modules/")?;
            let package = inside.trim_start_matches(".bin/").split('/').next()?;
            if programs::is_known(package) { Some(package) } else { None }
        }
    }
}

impl Code<'_> {
    /// Whether it is on the command line, and so was written for this one run.
    fn is_inline(self) -> bool {
        self.file.is_none()
    }

    fn read(self, reader: &mut Reader<'_>, text: &str) {
        if let Some(feature) = self.language.missing_feature() {
            return optional::report_left_out(reader, feature);
        }
        if !self.is_worth_reading(text) {
            return;
        }
        match self.lower(text) {
            Some(program) => reader.scoped(|reader| Machine::new(reader, self, text).run(&program)),
            None => reader.unknown(Cause::Limit(Limit::Time)),
        }
    }

    /// Parsing is slow, so it is skipped for code in which nothing could be recognised.
    fn is_worth_reading(self, text: &str) -> bool {
        let is_parsed =
            matches!(self.language, Language::Python | Language::JavaScript | Language::TypeScript);
        if !is_parsed || library::may_have_effects(text) {
            return true;
        }
        // Inline code may still call into the project's modules.
        self.is_inline() && (text.contains("import") || text.contains("require"))
    }

    /// `None` if parsing takes too much work.
    fn lower(self, text: &str) -> Option<Expr> {
        match self.language {
            Language::Python => python::lower(text, &optional::python()?),
            Language::JavaScript => javascript::lower(text, &optional::javascript()?),
            Language::TypeScript => javascript::lower(text, &optional::typescript()?),
            _ => Some(scan::lower(text, self)),
        }
    }
}
