//! The `termaxa` binary. It only wires the libraries together and prints.

mod agents;
mod checkup;
mod commands;
mod failure;
mod figures;
mod gate;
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
    // The hook runs for every tool call, and has no use for the argument parser.
    if std::env::args_os().skip(1).eq(["hook"]) {
        return commands::hook::run();
    }
    commands::Cli::parse().run().unwrap_or_else(|failure| {
        note!("{BAD}error:{BAD:#} {failure}");
        ExitCode::from(failure::STATUS)
    })
}
