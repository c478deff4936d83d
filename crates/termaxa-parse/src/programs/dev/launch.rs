//! What package managers and task runners share: starting a dependency, a fetched package or a
//! script, and finding the project file that declares it.

use std::rc::Rc;

use crate::model::word::quote;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::programs::{is_known, names_known_program, verbs};
use crate::reader::{Reader, Source};
use crate::{Via, Word};

/// A subcommand that runs its operands among the project's own dependencies: `bundle exec`.
pub(super) const fn launcher(names: &'static str) -> Program {
    program(names, RUNS_DEPENDENCY).leading()
}

/// [`dependency`], in the form that the table takes.
pub(super) const RUNS_DEPENDENCY: Does =
    Does::Parsed(|reader, _, args| dependency(reader, &args.operands));

/// [`fetched`], in the form that the table takes.
pub(super) const FETCHES: Does = Does::Parsed(|reader, _, args| fetched(reader, &args.operands));

/// Runs a command among the project's dependencies, where an unknown program is project code unless
/// its words say that it destroys or publishes.
pub(super) fn dependency(reader: &mut Reader<'_>, words: &[Word]) {
    let Some((first, args)) = words.split_first() else { return };
    reader.run_code(first.text());
    let is_unknown = first.known().is_some() && !names_known_program(first);
    if is_unknown && !first.text().contains('/') {
        verbs::report_if_drastic(reader, Command { name: first.text(), args });
    }
    reader.scoped(|reader| {
        reader.scope.in_code |= is_unknown;
        reader.run(words);
    });
}

/// Runs a command in an environment that may hold any program, so an unknown one stays unknown.
pub(super) fn in_environment(reader: &mut Reader<'_>, words: &[Word]) {
    let Some(first) = words.first() else { return };
    reader.run_code(first.text());
    reader.run(words);
}

/// Runs the program of a package that is fetched for the occasion. An unknown one stays unknown.
pub(super) fn fetched(reader: &mut Reader<'_>, words: &[Word]) {
    let Some((package, args)) = words.split_first() else { return };
    let name = program_of(package.text());
    reader.run_code(package.text());
    if name.starts_with("create-") || name == "create" {
        create(reader, package.text(), args);
    } else {
        reader.run(&[&[Word::new(name)], args].concat());
    }
}

/// A `create-…` package, which `npm create` and its kin run too.
pub(super) fn create(reader: &mut Reader<'_>, name: &str, words: &[Word]) {
    // The package manager keeps the first `--` for itself.
    let words: Vec<_> = words.iter().filter(|word| word.text() != "--").cloned().collect();
    let valued = "-t -e --template --example --framework --package-manager --import-alias";
    scaffold(reader, name, &Args::parse(&words, valued), 0);
}

/// A project generator, which by force writes over the directory that this operand names.
pub(super) fn scaffold(reader: &mut Reader<'_>, name: &str, args: &Args, operand: usize) {
    reader.run_code(name);
    let here = Word::new(".");
    let directory = args.operands.get(operand).unwrap_or(&here);
    if args.is_on("-f --force --overwrite") {
        reader.overwrite_within(directory);
    } else if reader.is_directory(directory) && reader.scope.stdin.source != Source::None {
        // A generator offers to empty a directory that is in use, and its input may say yes.
        reader.overwrite_within(directory);
    }
}

/// A package's name without its version or extras: `@a/b` for `@a/b@5`, `black` for `black[d]==24`.
pub(super) fn package_of(spec: &str) -> &str {
    // The first character is skipped, because a scope starts with `@` too.
    let end = spec.char_indices().skip(1).find(|(_, c)| "@=<>[".contains(*c));
    end.map_or(spec, |(at, _)| &spec[..at])
}

/// The program that a package is known for.
pub(super) fn program_of(spec: &str) -> &str {
    let package = package_of(spec);
    let name = match package {
        "typescript" => "tsc",
        "aws-cdk" => "cdk",
        "awscli" => "aws",
        "firebase-tools" => "firebase",
        "httpie" => "http",
        "@angular/cli" => "ng",
        "@nestjs/cli" => "nest",
        "@anthropic-ai/claude-code" => "claude",
        _ => match package.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
            Some(("changesets", _)) => "changeset",
            Some((scope, "cli" | "test")) => scope,
            Some((_, name)) => name,
            None => package,
        },
    };
    // A package such as `netlify-cli` installs the program `netlify`.
    match name.strip_suffix("-cli") {
        Some(stem) if !is_known(name) && is_known(stem) => stem,
        _ => name,
    }
}

/// Runs what follows `--`, for the launchers whose own operands come first: `mise x node -- …`.
pub(super) fn after_dashes(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.run(args.after_dashes());
}

/// Reads a task's shell text in `directory`, with `arguments` after it.
pub(super) fn script(reader: &mut Reader<'_>, directory: &Word, text: &str, arguments: &[Word]) {
    let mut line = text.trim_end().to_owned();
    for argument in arguments {
        line.push(' ');
        line.push_str(&quote(argument.text()));
    }
    reader.scoped(|reader| {
        reader.change_directory(directory);
        reader.run_shell(&line, Via::Script);
    });
}

/// The working directory and those above it, nearest first.
pub(super) fn ancestors(reader: &Reader<'_>) -> Vec<Word> {
    let Some(here) = reader.path(&Word::new(".")) else { return Vec::new() };
    here.ancestors().map(Word::from_path).collect()
}

/// The nearest directory that holds one of these files, and the file's text.
pub(super) fn nearest(reader: &mut Reader<'_>, names: &str) -> Option<(Word, Rc<str>)> {
    for directory in ancestors(reader) {
        for name in names.split_ascii_whitespace() {
            if let Some(text) = reader.text_of(&directory.join(name)) {
                let is_affordable = reader.spend(text.len());
                return if is_affordable { Some((directory, text)) } else { None };
            }
        }
    }
    None
}
