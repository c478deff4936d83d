//! Development tasks for this repository.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "it is a command-line tool")]

mod bench;
mod bridges;
mod docs;
mod fixtures;
mod layers;
mod live;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Development tasks for this repository.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure time and memory against baselines, as in docs/performance.md (needs git and GNU time)
    Bench(bench::Options),
    /// Type-check the Pi and OpenCode bridges against those agents' own types (needs npm)
    Bridges,
    /// Write the command reference, the list of programs, the presets and the schema
    Docs(docs::Options),
    /// Run the cases under fixtures/ against their snapshots
    Fixtures(fixtures::Options),
    /// Check that each crate depends only on what the architecture allows
    Layers,
    /// Drive the real agent CLIs through the gate, offline, against a mock model (needs Linux and npm)
    Live(live::Options),
}

fn main() -> ExitCode {
    let done = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Bridges => bridges::run(),
        Task::Docs(options) => docs::run(&options),
        Task::Fixtures(options) => fixtures::run(&options),
        Task::Layers => layers::run(),
        Task::Live(options) => live::run(&options),
    };
    done.inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The top of the repository.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// Cargo's output folder.
fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The cargo that is running this task, at the top of the repository.
fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Runs a command that must succeed.
fn execute(command: &mut Command) -> Result {
    let program = command.get_program().display().to_string();
    let status = command.status().map_err(|error| format!("cannot start `{program}`: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("`{program}` ended with {status}").into()) }
}
