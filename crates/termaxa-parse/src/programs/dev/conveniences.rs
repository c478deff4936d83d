//! Editors, hook managers, watchers and the launchers that prepare an environment.

use super::launch;
use crate::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, InstallsSystem, Nothing, Parsed, RunsCode,
};
use crate::programs::table::Opt::{Builds, Directory, Instead, Runs};
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("open xdg-open wslview subl zed idea", RunsCode),
    program("code code-insiders codium cursor", RunsCode)
        .options(&[("--install-extension --uninstall-extension", Instead(InstallsSystem))]),
    program(
        "pre-commit prek lefthook hk overcommit act k6 newman chromium google-chrome",
        RunsCode,
    ),
    program("hyperfine", Parsed(hyperfine))
        .valued(
            "-w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell \
                 -u --time-unit --style --input --output",
        )
        .options(&[
            ("-p --prepare -s --setup -c --cleanup -C --conclude", Runs),
            ("--export-json --export-csv --export-markdown", Builds),
        ]),
    program("watchexec", Parsed(watchexec))
        .valued("-w --watch -e --exts -i --ignore -f --filter -d --debounce -s --signal --shell")
        .options(&[("--workdir", Directory)])
        .leading(),
    program("entr", Parsed(watchexec)).leading(),
    program("cross-env", Grammar(with_assignments)),
    program("dotenv dotenvx env-cmd", Parsed(dotenv))
        .valued("-e -f --file --env-file -v -c -p")
        .leading()
        .subcommands(&[
            program("run", Parsed(dotenv)).leading(),
            program(
                "set unset encrypt decrypt",
                Parsed(|reader, _, args| {
                    reader.edit(args.value("-f --file --env-file").unwrap_or(&Word::new(".env")));
                }),
            ),
        ]),
    program("pm2", ChangesSystem).subcommands(&[
        program("list ls l status logs show describe info jlist", Nothing),
        program("start", RunsCode),
    ]),
    program("adb", RunsCode).valued("-s -t").subcommands(&[
        program("uninstall reboot root remount sideload", ChangesSystem),
        program(
            "shell",
            Parsed(|reader, command, args| {
                reader.run_code(command.name);
                reader.on_host(&Word::new("device"), |reader| {
                    reader.scope.in_code = true;
                    reader.run_shell(&joined(&args.operands), Via::Inline);
                });
            }),
        )
        .leading(),
    ]),
    program("mkcert", RunsCode)
        .single_dash()
        .options(&[("-install -uninstall", Instead(ChangesSystem))]),
];

fn joined(words: &[Word]) -> String {
    words.iter().map(Word::text).collect::<Vec<_>>().join(" ")
}

fn hyperfine(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    // The operands of a parameter list cannot be told from commands here.
    reader.scope.in_code |= args.has("-L -P --parameter-list --parameter-scan");
    args.operands.iter().for_each(|line| reader.run_shell(line.text(), Via::Inline));
}

fn watchexec(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    reader.run_shell(&joined(&args.operands), Via::Inline);
}

fn with_assignments(reader: &mut Reader<'_>, command: Command<'_>) {
    let assignments = command.args.iter().map_while(|word| word.text().split_once('='));
    for (name, value) in assignments.clone() {
        reader.scope.environment.insert(name.to_owned(), Word::new(value));
    }
    launch::dependency(reader, &command.args[assignments.count()..]);
}

fn dotenv(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    launch::dependency(reader, &args.operands);
}
