//! Cargo, rustup and the tools around them.

use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Formats, Grammar, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Wraps,
};
use crate::programs::table::Opt::{Builds, Directory, Instead, Runs};
use crate::programs::table::{
    CHANGES_REMOTE, Command, Program, READS_REMOTE, RUNS_NAMESAKE, build_into, packed, program,
};
use crate::programs::task_names::RUNS_TASKS;
use crate::programs::words::place_of;
use crate::reader::Reader;
use crate::{Manner, Place};

pub(super) const PROGRAMS: &[Program] = &[
    program("cargo cross", Grammar(cargo)),
    program("rustup", InstallsSystem).subcommands(&[
        program("run", Wraps(1)),
        program("show which check doc help completions", Nothing),
        program("toolchain target component override", InstallsSystem)
            .subcommands(&[program("list", Nothing)]),
    ]),
    program("rustc rustdoc", RunsCode).options(&[("-o --out-dir", Builds)]),
    program("rustfmt", Formats).options(&[("--check", Instead(RunsCode))]),
    program("rust-analyzer bacon wasm-bindgen cbindgen bindgen", RunsCode),
    program("mdbook trunk", RunsCode).options(&[("-d --dest-dir --dist", Builds)]),
    program("wasm-pack", RunsCode).subcommands(&[program("publish", CHANGES_REMOTE)]),
];

const CARGO: Program = program("cargo", RunsCode)
    .valued("--color --config -Z --manifest-path -p --package --target-dir")
    .options(&[("-C", Directory), ("--dry-run", Instead(RunsCode))])
    .subcommands(&[
        program("add remove rm update fetch generate-lockfile", Installs),
        program("vendor", Parsed(vendor)).valued("-s --sync"),
        program("install uninstall binstall install-update", Parsed(install))
            .valued("--root --path --git --version")
            .options(&[("--list", Instead(Nothing))]),
        program("version help locate-project pkgid", Nothing),
        program("search info", READS_REMOTE),
        program("publish yank owner", CHANGES_REMOTE)
            .options(&[("-n", Instead(RunsCode)), ("-l --list", Instead(READS_REMOTE))]),
        program("release", RunsCode).options(&[("-x --execute", Instead(CHANGES_REMOTE))]),
        program("workspaces ws", RunsCode)
            .subcommands(&[program("publish version", CHANGES_REMOTE)]),
        program("login logout", ChangesSystem),
        program("clean", Parsed(clean)),
        program("xtask make", RUNS_TASKS).leading(),
        program("watch", RunsCode).options(&[("-s --shell", Runs)]),
        program("sqlx", RUNS_NAMESAKE),
    ]);

fn cargo(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = match command.args {
        [toolchain, rest @ ..] if toolchain.text().starts_with('+') => rest,
        all => all,
    };
    packed!(CARGO).read(reader, Command { args, ..command });
}

fn install(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let root = args.value("--root").map(|root| place_of(reader, root));
    let is_local = matches!(
        root,
        Some(Place::Project | Place::WholeProject | Place::Rebuildable | Place::Temp)
    );
    let does = if is_local { Installs } else { InstallsSystem };
    does.report(reader, command, args);
}

/// `cargo clean` removes whichever directory it is told is the target.
fn clean(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.value("--target-dir") {
        Some(directory) => reader.delete(directory, Manner::Recursive),
        None => reader.run_code(command.name),
    }
}

/// It removes from its directory whatever is not a dependency.
fn vendor(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    Installs.report(reader, command, args);
    for directory in args.files() {
        build_into(reader, directory);
    }
}
