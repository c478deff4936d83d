//! `python`, and the modules that it launches.

use super::interpret;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::files::archives;
use crate::programs::table::{Command, Does, Program, program};
use crate::programs::words::with_program;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Word, programs};

pub(super) const PROGRAMS: &[Program] =
    &[program("python pythonw pypy py ipython", Does::Grammar(python))];

/// The modules of the standard library, and of common build tools, that do no more than project
/// code. Some share a name with a program that does something else.
const HARMLESS_PACKAGES: &str = "ast asyncio base64 build calendar code compileall dis doctest \
    ensurepip filecmp grpc_tools http inspect ipykernel json mimetypes nuitka pickle pickletools \
    platform pstats py_compile pyclbr pydoc random setuptools setuptools_scm site symtable \
    sysconfig tabnanny test this time timeit tokenize torch unittest uuid webbrowser wheel zipapp \
    debugpy piptools PyInstaller sphinx";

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
    let sources = [
        format!("{path}.py"),
        format!("{path}/__main__.py"),
        format!("src/{path}.py"),
        format!("src/{path}/__main__.py"),
    ];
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
        "zipfile" | "tarfile" => archives::python_module(reader, args),
        "gzip" => reader.run(&with_program("gzip", &[&["-k", "-f"].map(Word::new), args].concat())),
        name => other_module(reader, command, name, args),
    }
}

fn other_module(reader: &mut Reader<'_>, command: Command<'_>, name: &str, args: &[Word]) {
    let package = name.split('.').next().unwrap_or_default();
    let what = format!("{} -m {name}", command.name);
    if listed(HARMLESS_PACKAGES, package) {
        reader.run_code(&what);
    } else if let Some(program) = program_for(name) {
        reader.run(&with_program(&program, args));
    } else if is_in_project(reader, package) {
        reader.run_code(&what);
    } else {
        programs::read_unknown(reader, &what, args);
    }
}

fn is_in_project(reader: &Reader<'_>, package: &str) -> bool {
    let search_path = reader.scope.environment.get("PYTHONPATH").map_or("", Word::text);
    let roots = [".", "src"].into_iter().chain(search_path.split_terminator(':'));
    for root in roots.map(Word::new) {
        if reader.is_directory(&root.join(package))
            || reader.entry(&root.join(&format!("{package}.py"))).is_some()
        {
            return true;
        }
    }
    false
}

/// The known program that does what a module does when it is run.
fn program_for(module: &str) -> Option<String> {
    let program = match module {
        "django" => "django-admin".to_owned(),
        "IPython" => "ipython".to_owned(),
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
