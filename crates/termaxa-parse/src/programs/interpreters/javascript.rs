//! Node, Deno and the runners of TypeScript.

use super::interpret;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::{ResourceOp, Word};

const NODE_VALUED: &str = "-e --eval -p --print -r --require --import --loader --experimental-loader -C --conditions \
    --env-file --input-type --run --title --watch-path --test-reporter --test-name-pattern --tsconfig -P --project \
    -O --compiler-options --compilerOptions";

pub(super) const PROGRAMS: &[Program] = &[
    program("node nodejs tsx ts-node ts-node-esm vite-node zx", Does::Grammar(node)),
    program("deno", Does::Grammar(deno)).subcommands(&[
        program("run serve eval repl", Does::Grammar(deno)),
        program("task", Does::Parsed(crate::programs::dev::deno_task)).leading(),
        program("test bench compile bundle jupyter", Does::RunsCode),
        program("check lint doc info types coverage outdated completions help", Does::Nothing),
        program("fmt", Does::RunsCode),
        program("add remove cache install init uninstall", Does::Installs)
            .options(&[("-g --global", Opt::Instead(Does::InstallsSystem))]),
        program("upgrade", Does::InstallsSystem),
        program("publish deploy", Does::Resource(ResourceOp::Change))
            .options(&[("--dry-run", Opt::Instead(Does::Nothing))]),
    ]),
];

fn node(reader: &mut Reader<'_>, command: Command<'_>) {
    // Node has no clusters: `-pe` is one option, and the `-p` of `-p -e` takes nothing.
    let mut words = command.args.to_vec();
    if words.len() > 1 && words[0].text() == "-p" && words[1].text() == "-e"
        || command.name == "tsx" && words.first().is_some_and(|word| word.text() == "watch")
    {
        words.remove(0);
    }
    words.iter_mut().filter(|word| word.text() == "-pe").for_each(|word| *word = Word::new("-p"));
    let args = Args::leading(&words, NODE_VALUED);
    if let Some(script) = args.value("--run") {
        reader.run(&[Word::new("npm"), Word::new("run"), script.clone()]);
    } else if args.has("-c --check") {
        args.files(0).for_each(|file| reader.read(file));
    } else if args.has("--test") {
        reader.run_code("node --test");
    } else if !args.has("-v --version -h --help") {
        interpret(reader, command, args.values("-e --eval -p --print"), &args.operands);
    }
}

fn deno(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::leading(command.args, "-c --config --import-map --lock --ext --cert --seed -L");
    match args.operands.split_first() {
        _ if args.has("-V --version -h --help") => {}
        Some((text, rest)) if command.name == "deno eval" => {
            code::read_inline(reader, "deno", text, rest)
        }
        Some((url, _)) if url.text().contains("://") => code::run_download(reader, "deno"),
        Some((package, rest)) if let Some(name) = package.text().strip_prefix("npm:") => {
            reader.run(&[&[Word::new("npx"), Word::new(name)], rest].concat());
        }
        _ => interpret(reader, command, [].iter(), &args.operands),
    }
}
