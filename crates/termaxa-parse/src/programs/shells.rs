//! Shells, and files that are run by their path.

use std::rc::Rc;

use super::table::{Command, Does, Program, program};
use super::words::{extension, is_in_project_or_temp, place_of};
use crate::languages::bash::{self, Dialect, OnError, Start};
use crate::languages::code;
use crate::limits::Limit;
use crate::model::word::{HOLE, is_absolute, is_hole};
use crate::reader::{Reader, Source, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, Place, Via, Word, programs};

const SHELLS: &str = "sh bash zsh dash ksh mksh ash rbash yash fish csh tcsh";
/// An installed tool's script that is longer than this is a program, and is not looked into.
const MAX_INSTALLED_BYTES: usize = 16 << 10;

pub(super) const PROGRAMS: &[Program] = &[program(SHELLS, Does::Grammar(shell))];

/// How a shell was asked to start.
#[derive(Default)]
struct Invocation<'a> {
    /// The letters of the options that are on.
    flags: String,
    /// The file that `--rcfile` names.
    startup: Option<&'a Word>,
    operands: &'a [Word],
}

impl<'a> Invocation<'a> {
    fn parse(mut rest: &'a [Word]) -> Self {
        let mut invocation = Self::default();
        while let [word, after @ ..] = rest
            && word.text().starts_with(['-', '+'])
        {
            rest = after;
            match word.text() {
                "-" | "--" => break,
                "--rcfile" | "--init-file" => {
                    invocation.startup = rest.split_off_first().or(invocation.startup);
                }
                "--command" => invocation.flags.push('c'),
                "--noexec" | "--no-execute" => invocation.flags.push('n'),
                long if long.starts_with("--") => {}
                cluster => {
                    invocation.apply_cluster(cluster);
                    // The name of a setting follows these, as in `-o pipefail`.
                    if cluster.contains(['o', 'O']) {
                        rest.split_off_first();
                    }
                }
            }
        }
        Self { operands: rest, ..invocation }
    }

    /// `-ex` turns options on and `+ex` turns them off, but `+c` means the same as `-c`.
    fn apply_cluster(&mut self, cluster: &str) {
        if cluster.starts_with('-') {
            return self.flags.push_str(cluster);
        }
        self.flags.retain(|flag| !cluster.contains(flag));
        if cluster.contains('c') {
            self.flags.push('c');
        }
    }
}

fn shell(reader: &mut Reader<'_>, command: Command<'_>) {
    let Invocation { flags, startup, operands } = Invocation::parse(command.args);
    let only_checks_syntax = flags.contains('n') && !flags.contains('i');
    if only_checks_syntax {
        if !flags.contains('c')
            && let Some(file) = operands.first()
        {
            reader.read(file);
        }
        return;
    }
    let dialect = Dialect::of(command.name);
    let inherited = reader.scope.environment.remove("BASH_ENV");
    for file in startup.into_iter().chain(&inherited) {
        run_script(reader, file, &[], dialect.into());
    }
    let on_error = if flags.contains('e') { OnError::Exit } else { OnError::Continue };
    let start = Start { dialect, on_error };
    let name = Word::new(command.name);
    match operands {
        [text, arguments @ ..] if flags.contains('c') => {
            let arguments =
                if arguments.is_empty() { std::slice::from_ref(&name) } else { arguments };
            reader.through(Via::Inline, |reader| {
                bash::read_with(reader, text.text(), arguments, start)
            });
        }
        [file, args @ ..] if !flags.contains('s') => run_script(reader, file, args, start),
        _ if reader.scope.stdin.source == Source::None => {
            reader.effect_in(Act::RunCode { what: command.name.to_owned() }, Manner::Interactive);
        }
        args => run_script(reader, &Word::new("/dev/stdin"), args, start),
    }
}

fn run_script(reader: &mut Reader<'_>, file: &Word, args: &[Word], start: Start) {
    let Some((text, via)) = script(reader, file) else { return };
    reader.through(via, |reader| {
        if via == Via::Stdin && !file.text().starts_with("/dev/fd/") {
            reader.scope.stdin = Stream::unknown();
        }
        let arguments = [std::slice::from_ref(file), args].concat();
        bash::read_with(reader, &text, &arguments, start);
    });
}

/// Reports that a shell runs a file or a pipe, and gives its text if that is to be read.
pub(crate) fn script(reader: &mut Reader<'_>, file: &Word) -> Option<(Rc<str>, Via)> {
    match reader.pipe_of(file) {
        Some(pipe) if pipe.source == Source::Download => {
            reader.through(Via::Stdin, report_download);
            None
        }
        Some(pipe) => Some((pipe.text, Via::Stdin)),
        None if reader.is_downloaded(file) => {
            reader.through(Via::Script, report_download);
            None
        }
        None => Some((script_file(reader, file)?, Via::Script)),
    }
}

fn script_file(reader: &mut Reader<'_>, file: &Word) -> Option<Rc<str>> {
    let is_wholly_unknown = file.text().starts_with(HOLE) && file.text().chars().all(is_hole);
    if is_wholly_unknown || reader.is_generated(file) {
        let why = format!("the script `{}` is decided at run time", file.written());
        reader.unknown(Cause::Dynamic(why));
    }
    reader.through(Via::Script, |reader| reader.run_code(file.text()));
    let place = place_of(reader, file);
    if place == Place::Credentials {
        reader.read(file);
    }
    let is_installed = reader.is_installed_tool(file);
    if !is_installed && reader.is_too_long(file) {
        reader.unknown(Cause::Limit(Limit::ScriptBytes));
    }
    if reader.path(file).is_none() {
        programs::judge_by_name(reader, file.text(), &[]);
    }
    let text = reader.text_of(file)?;
    if is_installed && text.len() > MAX_INSTALLED_BYTES {
        return None;
    }
    // A script saved on Windows is judged by what its author meant.
    if text.starts_with('\u{feff}') || text.contains("\r\n") {
        return Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into());
    }
    Some(text)
}

/// Reports code that comes from the network. That counts even inside a script: nobody has seen it.
pub(crate) fn report_download(reader: &mut Reader<'_>) {
    reader.through(Via::Download, |reader| {
        reader.effect(Act::Unknown {
            cause: Cause::Dynamic("code that is downloaded and run unseen".into()),
        });
    });
}

/// Reads a program that is named by its path and is not known by name.
pub(crate) fn run_file(reader: &mut Reader<'_>, file: &Word, args: &[Word]) {
    if reader.is_downloaded(file) {
        return report_download(reader);
    }
    let text = reader.text_of(file).filter(|text| !is_binary(text));
    let declared = text.as_deref().and_then(declared_interpreter);
    let interpreter = declared.as_deref().or(interpreter_for(extension(file)));
    match interpreter {
        Some("pwsh" | "cmd") => crate::languages::windows::run_script(reader, file, args),
        Some(name) if !listed(SHELLS, name) => code::read_file(reader, name, file, args),
        None if text.is_none() && !reader.is_generated(file) => run_binary(reader, file, args),
        // A text file with no `#!` line is run by the shell itself.
        shell => run_script(reader, file, args, Dialect::of(shell.unwrap_or("sh")).into()),
    }
}

fn is_binary(text: &str) -> bool {
    text.chars().take(512).any(|c| c == '\0')
}

/// A program that cannot be read is project code if the project may have built it.
fn run_binary(reader: &mut Reader<'_>, file: &Word, args: &[Word]) {
    let path = file.text();
    let is_below_here = !is_absolute(path) && !path.starts_with(HOLE) && !path.starts_with("..");
    let is_own = is_below_here
        || is_in_project_or_temp(reader, file)
        || place_of(reader, file) == Place::Repository;
    if is_own {
        reader.run_code(file.text());
    } else {
        programs::read_unknown(reader, file.text(), args);
    }
}

/// The program on a `#!` line, seen through `env`.
fn declared_interpreter(text: &str) -> Option<String> {
    let line = text.trim_start_matches('\u{feff}').strip_prefix("#!")?.lines().next()?;
    let names =
        line.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
    names
        .filter_map(|name| programs::usual_name(&Word::new(name)))
        .find(|name| !listed("env busybox", name))
}

fn interpreter_for(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "sh" | "bash" => "sh",
        "zsh" => "zsh",
        "py" => "python",
        "js" | "mjs" | "cjs" | "ts" => "node",
        "rb" => "ruby",
        "pl" => "perl",
        "ps1" => "pwsh",
        "bat" | "cmd" => "cmd",
        _ => return None,
    })
}
