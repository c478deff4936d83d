//! Development tasks for this repository, run as `cargo xtask TASK`.
//!
//! They are Rust and not shell scripts, so that they can use the crates themselves and need nothing
//! but the toolchain to start. Each task is one module, with a function `run`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "it is a command-line tool")]

mod bench;
mod bridges;
mod cross;
mod dist;
mod docs;
mod fixtures;
mod layers;
mod live;
mod options;
mod picture;
mod playground;
mod windows;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use clap::Parser;
use flate2::Compression;
use flate2::write::GzEncoder;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Development tasks for this repository.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure time and memory against baselines, as in docs/performance.md (needs git and GNU time)
    Bench(bench::Options),
    /// Type-check the Pi and OpenCode bridges against those agents' own types (needs npm)
    Bridges,
    /// Run cargo for another system, such as macOS or Windows (needs Linux, and micromamba or rustup's target)
    Cross(cross::Options),
    /// Pack the binary as archives, wheels, npm and Debian packages, a formula and a plugin
    Dist(dist::Options),
    /// Write the command reference, the list of programs, the README's picture, the presets and the schema
    Docs(docs::Options),
    /// Run the cases under fixtures/ against their snapshots
    Fixtures(fixtures::Options),
    /// Check that each crate depends only on what the architecture allows
    Layers,
    /// Drive the real agent CLIs through the gate, offline, against a mock model (needs Linux and npm)
    Live(live::Options),
    /// Compare the reader's lists of options with the help of the programs that are installed
    Options,
    /// Build the playground, a page that runs the reader and the policy as WebAssembly (needs npm)
    Playground(playground::Options),
    /// Build for Windows, and run the tests under Wine (needs Linux, Wine and MinGW)
    Windows(windows::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Bridges => bridges::run(),
        Task::Cross(options) => cross::run(&options),
        Task::Dist(options) => dist::run(&options),
        Task::Docs(options) => docs::run(&options),
        Task::Fixtures(options) => fixtures::run(&options),
        Task::Layers => layers::run(),
        Task::Live(options) => live::run(&options),
        Task::Options => options::run(),
        Task::Playground(options) => playground::run(&options),
        Task::Windows(options) => windows::run(&options),
    };
    if let Err(error) = result {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// The top of the repository.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// Cargo's output folder.
fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The cargo that is running this task, at the top of the repository.
fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Runs a command that must succeed.
fn execute(command: &mut Command) -> Result {
    let program = command.get_program().display().to_string();
    let status = command.status().map_err(|error| format!("cannot start `{program}`: {error}"))?;
    if !status.success() {
        return Err(format!("`{program}` ended with {status}").into());
    }
    Ok(())
}

/// Runs npm in `folder`.
fn npm(folder: &Path, arguments: &[&str]) -> Result {
    execute(Command::new("npm").args(arguments).current_dir(folder))
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

/// Makes `folder` exist, with nothing in it.
fn empty_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)
}

/// Writes a file, with the folders that it needs.
fn write_file(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, text)
}
