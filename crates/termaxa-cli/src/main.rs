//! The `termaxa` binary. It only wires the libraries together and prints.

mod agents;
mod checkup;
mod commands;
mod failure;
mod figures;
mod gate;
#[cfg(unix)]
mod modes;
mod out;
mod render;
mod restoring;
mod site;

use std::process::ExitCode;

use clap::Parser;

use crate::out::{BAD, note};

fn main() -> ExitCode {
    // Exit 2 with a message is the one answer that blocks in every agent.
    std::panic::set_hook(Box::new(|panic| {
        note!(
            "[termaxa] internal error, so nothing is allowed: {panic}\nPlease report it, with the command."
        );
        std::process::exit(failure::STATUS.into());
    }));
    #[cfg(unix)]
    if let Some(shim) = termaxa_harness::wrap::Shim::from_arguments(std::env::args_os()) {
        return modes::shell::stand_in(&shim).unwrap_or_else(report);
    }
    // The hook runs for every tool call, and has no use for the argument parser.
    if std::env::args_os().skip(1).eq(["hook"]) {
        return commands::hook::run();
    }
    commands::Cli::parse().run().unwrap_or_else(report)
}

fn report(failure: failure::Failure) -> ExitCode {
    note!("{BAD}error:{BAD:#} {failure}");
    ExitCode::from(failure::STATUS)
}
