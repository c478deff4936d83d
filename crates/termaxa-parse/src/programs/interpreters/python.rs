//! `python`, and the modules that it launches.

use super::interpret;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Word, programs};

pub(super) const PROGRAMS: &[Program] =
    &[program("python pythonw pypy py ipython", Does::Grammar(python))];

fn python(reader: &mut Reader<'_>, command: Command<'_>) {
    // `-c` and `-m` end the options: what follows their value belongs to the code.
    let options =
        |count: usize| Args::leading(&command.args[..count], "-c -m -W -X --check-hash-based-pycs");
    let is_complete = |count: &usize| {
        let args = options(*count);
        args.value("-c -m").is_some() || !args.operands.is_empty()
    };
    let count = (1..command.args.len().min(32)).find(is_complete).unwrap_or(command.args.len());
    let mut args = options(count);
    args.operands.extend_from_slice(&command.args[count..]);
    if args.has("-V --version -h --help") {
        return;
    }
    match args.value("-m") {
        Some(name) => module(reader, command, name, &args.operands),
        None => interpret(reader, command, args.values("-c"), &args.operands),
    }
}

fn module(reader: &mut Reader<'_>, command: Command<'_>, name: &Word, args: &[Word]) {
    let path = name.text().replace('.', "/");
    let sources = [format!("{path}.py"), format!("{path}/__main__.py"), format!("src/{path}.py")];
    let source = sources.map(Word::new).into_iter().find(|file| reader.entry(file).is_some());
    let program = match name.text() {
        "django" => "django-admin".to_owned(),
        "awscli" => "aws".to_owned(),
        other => other.replace('_', "-"),
    };
    match (name.text(), source) {
        (_, Some(source)) => code::read_file(reader, command.name, &source, args),
        ("json.tool", _) => {
            let files = Args::parse(args, "--indent");
            files.files(0).take(1).for_each(|file| reader.read(file));
            files.files(1).for_each(|file| reader.write(file, None));
        }
        ("venv", _) => {
            let args = Args::parse(args, "--prompt");
            for directory in &args.operands {
                if args.has("--clear") && reader.entry(directory).is_some() {
                    reader.delete(directory, Manner::Recursive);
                }
                reader.make_directory(directory);
            }
        }
        ("pdb" | "cProfile" | "profile" | "trace", _) => {
            let args = Args::leading(args, "-o -s -c -C");
            interpret(reader, command, [].iter(), &args.operands);
        }
        // These share a name with a program that does something else.
        (name, _) if listed("build test time code gzip base64 site zipfile tarfile uuid", name) => {
            reader.run_code(name);
        }
        _ if programs::is_known(&program) => reader.run(&[&[Word::new(program)], args].concat()),
        _ => reader.run_code(&format!("{} -m {}", command.name, name.text())),
    }
}
