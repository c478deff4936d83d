//! Shells, and files that are run by their path.

use std::rc::Rc;

use super::table::{Command, Does, Program, program};
use crate::languages::{bash, code};
use crate::limits::Limit;
use crate::model::word::{HOLE, is_hole};
use crate::reader::{Last, Reader, Source, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, Place, Via, Word, programs};

const SHELLS: &str = "sh bash zsh dash ksh mksh ash rbash yash fish csh tcsh";
/// A longer script from outside the project is an installed tool, and is not looked into.
const FOREIGN_BYTES: usize = 16 << 10;

pub(super) const PROGRAMS: &[Program] = &[program(SHELLS, Does::Grammar(shell))];

/// How a shell was asked to start.
#[derive(Default)]
struct Invocation<'a> {
    flags: String,
    startup: Option<&'a Word>,
    operands: &'a [Word],
}

impl<'a> Invocation<'a> {
    fn parse(mut rest: &'a [Word]) -> Self {
        let mut invocation = Self::default();
        while let [word, after @ ..] = rest
            && let text = word.text()
            && text.starts_with(['-', '+'])
        {
            rest = after;
            let is_long = text.starts_with("--");
            let is_startup = listed("--rcfile --init-file", text);
            if let (true, [value, after @ ..]) =
                (is_startup || !is_long && text.contains(['o', 'O']), rest)
            {
                invocation.startup = is_startup.then_some(value).or(invocation.startup);
                rest = after;
            }
            match text {
                "-" | "--" => break,
                "--command" => invocation.flags.push('c'),
                "--noexec" | "--no-execute" => invocation.flags.push('n'),
                _ if is_long => {}
                _ if text.starts_with('+') => invocation.flags.retain(|flag| !text.contains(flag)),
                _ => invocation.flags.push_str(text),
            }
            if text.starts_with('+') && text.contains('c') {
                invocation.flags.push('c');
            }
        }
        Self { operands: rest, ..invocation }
    }
}

fn shell(reader: &mut Reader<'_>, command: Command<'_>) {
    let Invocation { flags, startup, operands } = Invocation::parse(command.args);
    if flags.contains('n') && !flags.contains('i') {
        return operands
            .iter()
            .take(1)
            .filter(|_| !flags.contains('c'))
            .for_each(|file| reader.read(file));
    }
    let inherited = reader.scope.environment.remove("BASH_ENV");
    for file in startup.into_iter().chain(&inherited) {
        run_script(reader, file, &[], bash::OnError::Continue);
    }
    let on_error = if flags.contains('e') { bash::OnError::Exit } else { bash::OnError::Continue };
    let name = Word::new(command.name);
    match operands {
        [text, arguments @ ..] if flags.contains('c') => {
            let arguments =
                if arguments.is_empty() { std::slice::from_ref(&name) } else { arguments };
            reader.through(Via::Inline, |reader| {
                bash::read_with(reader, text.text(), arguments, on_error)
            });
        }
        [file, args @ ..] if !flags.contains('s') => run_script(reader, file, args, on_error),
        _ if reader.scope.stdin.source == Source::None => {
            reader.effect_in(Act::RunCode { what: command.name.to_owned() }, Manner::Interactive);
        }
        args => run_script(reader, &Word::new("/dev/stdin"), args, on_error),
    }
}

fn run_script(reader: &mut Reader<'_>, file: &Word, args: &[Word], on_error: bash::OnError) {
    let Some((text, via)) = script(reader, file) else { return };
    reader.through(via, |reader| {
        if via == Via::Stdin && !file.text().starts_with("/dev/fd/") {
            reader.scope.stdin = Stream::unknown();
        }
        let arguments = [std::slice::from_ref(file), args].concat();
        bash::read_with(reader, &text, &arguments, on_error);
    });
}

/// Reports that a shell runs a file or a pipe, and gives its text if that is to be read.
pub(crate) fn script(reader: &mut Reader<'_>, file: &Word) -> Option<(Rc<str>, Via)> {
    let pipe = reader.pipe_of(file);
    let via = if pipe.is_some() { Via::Stdin } else { Via::Script };
    if pipe
        .as_ref()
        .map_or_else(|| reader.is_downloaded(file), |pipe| pipe.source == Source::Download)
    {
        reader.through(via, report_download);
        return None;
    }
    if let Some(pipe) = pipe {
        return Some((pipe.text, via));
    }
    if file.text().starts_with(HOLE) && file.text().chars().all(is_hole)
        || reader.is_generated(file)
    {
        reader.unknown(Cause::Dynamic(format!(
            "the script `{}` is decided at run time",
            file.written()
        )));
    }
    reader.through(via, |reader| reader.run_code(file.text()));
    let place = reader.target(file, Last::Follow).place;
    if place == Place::Credentials {
        reader.read(file);
    }
    let is_own = matches!(place, Place::Project | Place::Temp | Place::Secret);
    if is_own && reader.is_too_long(file) {
        reader.unknown(Cause::Limit(Limit::ScriptBytes));
    }
    if reader.path(file).is_none() {
        programs::judge_by_name(reader, file.text(), &[]);
    }
    let text = reader.text_of(file).filter(|text| is_own || text.len() <= FOREIGN_BYTES)?;
    // A script saved on Windows is judged by what its author meant.
    let is_foreign = text.starts_with('\u{feff}') || text.contains("\r\n");
    Some((
        if is_foreign {
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into()
        } else {
            text
        },
        via,
    ))
}

/// Even inside a script, nobody has seen this code.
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
    let text = reader.text_of(file).filter(|text| !text.chars().take(512).any(|c| c == '\0'));
    let extension = file.text().rsplit_once('.').map_or("", |(_, extension)| extension);
    let interpreter = text
        .as_deref()
        .and_then(interpreter)
        .or_else(|| interpreter_for(extension).map(str::to_owned));
    let is_own = matches!(
        reader.target(file, Last::Follow).place,
        Place::Project | Place::Rebuildable | Place::Temp | Place::Repository
    ) || !file.text().starts_with(['/', HOLE]) && !file.text().starts_with("..");
    match interpreter.as_deref() {
        Some("pwsh" | "cmd") => crate::languages::windows::run_script(reader, file, args),
        Some(name) if !listed(SHELLS, name) => code::read_file(reader, name, file, args),
        // The shell runs a text file with no `#!` line itself.
        _ if interpreter.is_some() || text.is_some() || reader.is_generated(file) => {
            run_script(reader, file, args, bash::OnError::Continue)
        }
        _ if is_own => reader.run_code(file.text()),
        _ => reader.unknown(Cause::Program(file.to_string())),
    }
}

/// The program on a `#!` line, seen through `env`.
fn interpreter(text: &str) -> Option<String> {
    let line = text.trim_start_matches('\u{feff}').strip_prefix("#!")?.lines().next()?;
    let names =
        line.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
    names
        .filter_map(|name| programs::usual_name(&Word::new(name)))
        .find(|name| !listed("env busybox", name))
}

fn interpreter_for(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "sh" | "bash" | "zsh" => "sh",
        "py" => "python",
        "js" | "mjs" | "cjs" | "ts" => "node",
        "rb" => "ruby",
        "pl" => "perl",
        "ps1" => "pwsh",
        "bat" | "cmd" => "cmd",
        _ => return None,
    })
}
