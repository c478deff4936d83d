//! Nix, and the environments that are built on it.

use super::launch;
use super::launch::launcher;
use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, InstallsSystem, Nothing, Parsed, RunsCode,
};
use crate::programs::table::Opt::{Instead, Runs};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, program};
use crate::programs::words::with_program;
use crate::reader::Reader;
use crate::text::listed;

pub(super) const PROGRAMS: &[Program] = &[
    program("nix", RunsCode)
        .valued("--extra-experimental-features --experimental-features")
        .subcommands(&[
            program("develop shell", Grammar(shell)),
            program("run", Parsed(run)),
            program("profile registry upgrade-nix", InstallsSystem)
                .subcommands(&[program("list history", Nothing)]),
            program("store", RunsCode).subcommands(&[program("gc delete", ChangesSystem)]),
            program("copy", CHANGES_REMOTE),
        ]),
    program("nix-shell", RunsCode).options(&[("--run --command", Runs)]),
    program(
        "nix-build nix-instantiate nix-prefetch-url nix-hash nixfmt nixpkgs-fmt alejandra statix \
         deadnix",
        RunsCode,
    ),
    program("nix-env nix-channel", InstallsSystem)
        .options(&[("-q --query --list --list-generations", Instead(Nothing))]),
    program("nix-store", RunsCode).options(&[("--gc --delete", Instead(ChangesSystem))]),
    program("nix-collect-garbage", ChangesSystem).options(&[("--dry-run", Instead(Nothing))]),
    program("nixos-rebuild darwin-rebuild home-manager", ChangesSystem)
        .valued("--flake")
        .subcommands(&[program("build dry-build dry-run generations news", RunsCode)]),
    program("devbox devenv", RunsCode)
        .subcommands(&[launcher("run shell"), program("global", InstallsSystem)]),
    program("cachix", ChangesSystem).subcommands(&[program("push", CHANGES_REMOTE)]),
];

/// Everything after `--command` is the command.
fn shell(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run_code(command.name);
    if let Some(at) = command.args.iter().position(|word| listed("-c --command", word.text())) {
        launch::dependency(reader, &command.args[at + 1..]);
    }
}

fn run(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.operand(0).strip_prefix("nixpkgs#") {
        Some(package) => launch::fetched(reader, &with_program(package, args.operands_after(1))),
        None => reader.run_code(command.name),
    }
}
