//! `python`, and the modules that it launches.

use super::interpret;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::programs::words::with_program;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Word, programs};

pub(super) const PROGRAMS: &[Program] =
    &[program("python pythonw pypy py ipython", Does::Grammar(python))];

fn python(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = parse(command.args);
    if args.has("-V --version -h --help") {
        return;
    }
    match args.value("-m") {
        Some(name) => module(reader, command, name, &args.operands),
        None => interpret(reader, command, args.values("-c"), &args.operands),
    }
}

/// `-c` and `-m` end the options, as a script's name does: what follows belongs to the code.
fn parse(words: &[Word]) -> Args {
    const VALUED: &str = "-c -m -W -X --check-hash-based-pycs";
    // Each try splits the words again, so the search is kept short.
    const MAX_OWN_WORDS: usize = 32;
    for count in 1..words.len().min(MAX_OWN_WORDS) {
        let (own, rest) = words.split_at(count);
        let mut args = Args::leading(own, VALUED);
        if args.value("-c -m").is_some() || !args.operands.is_empty() {
            args.operands.extend_from_slice(rest);
            return args;
        }
    }
    Args::leading(words, VALUED)
}

/// `python -m NAME`. A module of the project's own wins over an installed one.
fn module(reader: &mut Reader<'_>, command: Command<'_>, name: &Word, args: &[Word]) {
    let path = name.text().replace('.', "/");
    let sources = [format!("{path}.py"), format!("{path}/__main__.py"), format!("src/{path}.py")];
    if let Some(source) = sources.map(Word::new).iter().find(|file| reader.entry(file).is_some()) {
        return code::read_file(reader, command.name, source, args);
    }
    match name.text() {
        "json.tool" => json_tool(reader, &Args::parse(args, "--indent")),
        "venv" => venv(reader, &Args::parse(args, "--prompt")),
        "pdb" | "cProfile" | "profile" | "trace" => {
            let args = Args::leading(args, "-o -s -c -C");
            super::run_script_or_stdin(reader, command, &args.operands);
        }
        // These share a name with a program that does something else.
        name if listed("build test time code gzip base64 site zipfile tarfile uuid", name) => {
            reader.run_code(name);
        }
        name => match program_for(name) {
            Some(program) => reader.run(&with_program(&program, args)),
            None => reader.run_code(&format!("{} -m {name}", command.name)),
        },
    }
}

/// The known program that does what a module does when it is run.
fn program_for(module: &str) -> Option<String> {
    let program = match module {
        "django" => "django-admin".to_owned(),
        "awscli" => "aws".to_owned(),
        other => other.replace('_', "-"),
    };
    if programs::is_known(&program) { Some(program) } else { None }
}

fn json_tool(reader: &mut Reader<'_>, args: &Args) {
    if let Some(input) = args.files().next() {
        reader.read(input);
    }
    for output in args.files_after(1) {
        reader.write(output, None);
    }
}

fn venv(reader: &mut Reader<'_>, args: &Args) {
    for directory in &args.operands {
        if args.has("--clear") && reader.entry(directory).is_some() {
            reader.delete(directory, Manner::Recursive);
        }
        reader.make_directory(directory);
    }
}
