//! Node, Deno and the runners of TypeScript.

use super::interpret;
use crate::Word;
use crate::languages::code;
use crate::languages::run_download;
use crate::programs::args::Args;
use crate::programs::dev::deno_task;
use crate::programs::table::{CHANGES_REMOTE, Command, Does, Opt, Program, program};
use crate::reader::Reader;

const NODE_VALUED: &str = "-e --eval -p --print -r --require --import --loader \
    --experimental-loader -C --conditions --env-file --input-type --run --title --watch-path \
    --test-reporter --test-name-pattern --tsconfig -P --project -O --compiler-options \
    --compilerOptions";

pub(super) const PROGRAMS: &[Program] = &[
    program("node nodejs tsx ts-node ts-node-esm vite-node zx", Does::Grammar(node)),
    program("deno", Does::Grammar(deno)).subcommands(&[
        program("run serve eval repl", Does::Grammar(deno)),
        program("task", Does::Parsed(deno_task)).leading(),
        program("test bench compile bundle jupyter", Does::RunsCode),
        program("check lint doc info types coverage outdated completions help", Does::Nothing),
        program("fmt", Does::RunsCode),
        program("add remove cache install init uninstall", Does::Installs)
            .options(&[("-g --global", Opt::Instead(Does::InstallsSystem))]),
        program("upgrade", Does::InstallsSystem),
        program("publish deploy", CHANGES_REMOTE)
            .options(&[("--dry-run", Opt::Instead(Does::Nothing))]),
    ]),
];

/// Node's arguments in a form that [`Args`] can split.
fn respell(command: Command<'_>) -> Vec<Word> {
    // In `-p -e CODE` the `-p` takes no value, and `tsx watch FILE` runs the file as `tsx FILE` does.
    let words = match command.args {
        [first, second, ..] if first.text() == "-p" && second.text() == "-e" => &command.args[1..],
        [first, rest @ ..] if command.name == "tsx" && first.text() == "watch" => rest,
        all => all,
    };
    let mut words = words.to_vec();
    for word in &mut words {
        // Node has no clusters, so this is one option.
        if word.text() == "-pe" {
            *word = Word::new("-p");
        }
    }
    words
}

fn node(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(&respell(command), NODE_VALUED);
    if let Some(script) = args.value("--run") {
        reader.run(&[Word::new("npm"), Word::new("run"), script.clone()]);
    } else if args.has("-c --check") {
        for file in args.files() {
            reader.read(file);
        }
    } else if args.has("--test") {
        reader.run_code("node --test");
        for file in args.files() {
            if !reader.is_directory(file) && reader.entry(file).is_some() {
                code::read_file(reader, command.name, file, &[]);
            }
        }
    } else if !args.has("-v --version -h --help") {
        interpret(reader, command, args.values("-e --eval -p --print"), &args.operands);
    }
}

fn deno(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::leading(command.args, "-c --config --import-map --lock --ext --cert --seed -L");
    if args.has("-V --version -h --help") {
        return;
    }
    match args.operands.split_first() {
        Some((text, rest)) if command.name == "deno eval" => {
            code::read_inline(reader, "deno", text, rest)
        }
        Some((url, _)) if url.text().contains("://") => run_download(reader, "deno"),
        Some((package, rest)) if let Some(name) = package.text().strip_prefix("npm:") => {
            reader.run(&[&[Word::new("npx"), Word::new(name)], rest].concat());
        }
        _ => super::run_script_or_stdin(reader, command, &args.operands),
    }
}
