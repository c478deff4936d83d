//! Starts the program that `run`, `wrap` or a shim was given, in a sandbox if that was asked for.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

#[cfg(unix)]
use termaxa_cli::Context;
use termaxa_cli::Failure;
#[cfg(unix)]
use termaxa_harness::{
    Agent,
    sandbox::{Grants, Sandbox},
    wrap::Relay,
};

/// The sandbox around the project, with what its policy grants.
#[cfg(unix)]
pub(crate) fn sandbox(context: &Context, agent: Option<Agent>) -> Result<Sandbox, Failure> {
    context.require_accepted_policy()?;
    let home = context.home()?;
    // A sandbox can only shut out a folder that exists, and this creates the state folder.
    home.folder("run")?;
    let granted = context.policy.sandbox();
    let grants = Grants { read: &granted.read, write: &granted.write };
    Ok(Sandbox::new(&context.layout, home.path(), agent, grants)?)
}

/// What to start for a program's name. Windows itself finds only an `.exe`, and `npm` is `npm.cmd`.
pub(crate) fn program_file(name: &OsStr) -> PathBuf {
    if cfg!(windows)
        && let Ok(file) = which::which(name)
    {
        return file;
    }
    name.into()
}

/// Runs `program` to its end, and passes signals on to it.
#[cfg(unix)]
pub(crate) fn run_to_end(
    program: &mut Command,
    sandbox: Option<&Sandbox>,
) -> Result<ExitStatus, Failure> {
    let relay = Relay::new()?;
    let child = match sandbox {
        Some(sandbox) => sandbox.spawn(program)?,
        None => program.spawn().map_err(|error| cannot_start(program, error))?,
    };
    Ok(relay.wait(child)?)
}

/// Runs `program` to its end.
#[cfg(not(unix))]
pub(crate) fn run_to_end(program: &mut Command) -> Result<ExitStatus, Failure> {
    program.status().map_err(|error| cannot_start(program, error))
}

pub(crate) fn cannot_start(program: &Command, error: io::Error) -> Failure {
    let name = program.get_program().display();
    Failure::system(format!("`{name}` could not start"), error, "Check its name and PATH.")
}
