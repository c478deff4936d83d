//! The `termaxa` binary: it reads arguments, calls the libraries and prints.

mod agents;
mod browser;
mod clock;
mod commands;
mod exit;
mod figures;
mod help;
mod interactive;
mod launch;
mod likeness;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod maths;
mod out;
mod pager;
mod progress;
mod render;
mod restoring;
mod sessions;
#[cfg(unix)]
mod shim;
mod wiring_up;

use std::env;
use std::panic::{self, PanicHookInfo};
use std::process::{self, ExitCode};

use clap::{CommandFactory, FromArgMatches};

use crate::commands::Cli;
use crate::exit::Exit;
use crate::out::{BAD, note};

fn main() -> ExitCode {
    panic::set_hook(Box::new(refuse_on_panic));
    run().unwrap_or_else(|failure| {
        note!("{BAD}error:{BAD:#} {failure}");
        ExitCode::from(exit::ERROR)
    })
}

fn run() -> Exit {
    #[cfg(unix)]
    if let Some(shim) = termaxa_harness::wrap::Shim::from_arguments(env::args_os()) {
        return shim::stand_in(&shim);
    }
    if let Some(hook) = commands::hook::Args::read_quickly() {
        return Ok(hook.run());
    }
    if env::args_os().skip(1).eq([termaxa_cli::gate::watcher::ARGUMENT]) {
        termaxa_cli::gate::watcher::run(std::io::stdin().lock())?;
        return Ok(ExitCode::SUCCESS);
    }
    let matches = match help::grouped(Cli::command()).try_get_matches() {
        Ok(matches) => matches,
        Err(error) if help::is_about_json(&error) => return Err(help::no_json(&Cli::command())),
        Err(error) => error.exit(),
    };
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).run()
}

/// A crash must not look like a verdict, or like the status of a command that the gate ran.
fn refuse_on_panic(panic: &PanicHookInfo<'_>) {
    note!(
        "[termaxa] internal error, so nothing is allowed: {panic}\nPlease report it, with the command."
    );
    process::exit(exit::ERROR.into());
}
