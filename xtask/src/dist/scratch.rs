//! A throwaway home, in which the gate and the installers see nothing of the real one.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::Result;

pub(super) struct Scratch {
    folder: TempDir,
}

impl Scratch {
    pub(super) fn new() -> Result<Self> {
        let scratch = Self { folder: tempfile::tempdir()? };
        fs::create_dir(scratch.home())?;
        Ok(scratch)
    }

    /// It has a space, as many people's do.
    pub(super) fn home(&self) -> PathBuf {
        self.folder.path().join("a home")
    }

    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.home());
        command.env("HOME", self.home()).env("USERPROFILE", self.home());
        // Windows starts little without this.
        command.envs(env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        command
    }
}

/// What a command prints. If it fails, the error holds all of that.
pub(super) fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot start `{program}`: {error}"))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        let arguments = Vec::from_iter(command.get_args());
        let errors = String::from_utf8_lossy(&output.stderr);
        let status = output.status;
        return Err(
            format!("{program} {arguments:?} ended with {status}\n{printed}{errors}").into()
        );
    }
    Ok(printed.into_owned())
}
