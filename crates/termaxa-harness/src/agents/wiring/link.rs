//! The link through which hook entries find the binary.
//!
//! A bare name fails when the agent's `PATH` lacks it, and a full path fails for everyone else who
//! checks the file out. So the entries name a link in the state folder, which each person's `init`
//! points at their own copy. On Windows a link takes a privilege, so a few small files stand for it.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::WiringError;
use super::files;
use super::site::Site;

/// The file that says that the user no longer relies on the gate, though its state is kept.
const RETIRED: &str = "link/retired";
/// On Windows, the file that holds the program's path.
const PROGRAM: &str = "link/program";

/// Where the link is, in a state folder.
pub(super) fn path_in(state: &Path) -> PathBuf {
    state.join("link/termaxa")
}

/// The program that the link in a state folder starts, if both are there.
pub(super) fn program_in(state: &Path) -> Option<PathBuf> {
    let program = if cfg!(windows) {
        fs::read_to_string(state.join(PROGRAM)).ok()?.into()
    } else {
        path_in(state)
    };
    if program.is_file() { Some(program) } else { None }
}

impl Site {
    /// Points the link at `program`.
    pub(super) fn link_to(&self, program: &Path) -> Result<(), WiringError> {
        self.write_is_ungated_script()?;
        _ = fs::remove_file(self.state.join(RETIRED));
        self.point(program)
    }

    /// Lays the script beside the link that an entry consults once the program has gone.
    fn write_is_ungated_script(&self) -> Result<(), WiringError> {
        files::write_private(&self.state.join("link/is-ungated"), include_str!("is-ungated.sh"))
    }

    /// Lets the binary go: an entry that is still on some branch will then refuse nothing for its lack.
    pub fn retire(&self) -> Result<(), WiringError> {
        if self.state.exists() {
            self.write_is_ungated_script()?;
            files::write_private(&self.state.join(RETIRED), "")?;
        }
        Ok(())
    }
}

#[cfg(unix)]
impl Site {
    fn point(&self, program: &Path) -> Result<(), WiringError> {
        let link = path_in(&self.state);
        if program == link || fs::read_link(&link).is_ok_and(|target| target == program) {
            return Ok(());
        }
        // A rename leaves no moment at which a running agent's hook would find nothing.
        let aside = link.with_extension(std::process::id().to_string());
        let made = std::os::unix::fs::symlink(program, &aside);
        made.and_then(|()| fs::rename(aside, &link)).map_err(|error| WiringError::io(&link, error))
    }
}

#[cfg(not(unix))]
impl Site {
    fn point(&self, program: &Path) -> Result<(), WiringError> {
        write_pointers(&self.state, program, &self.home)
    }
}

/// Writes the program's path for PowerShell and the bridges, and a script for Git Bash and for cmd.
#[cfg(any(not(unix), test))]
pub(super) fn write_pointers(state: &Path, program: &Path, home: &Path) -> Result<(), WiringError> {
    let text = program.to_string_lossy();
    files::write_private(&state.join(PROGRAM), &text)?;
    let quoted = text.replace('\\', "/").replace('\'', r"'\''");
    files::write_private(&path_in(state), &format!("#!/bin/sh\nexec '{quoted}' \"$@\"\n"))?;

    // cmd reads a script in the machine's code page, so only a variable can carry other letters.
    let (start, rest) = match program.strip_prefix(home) {
        Ok(in_home) => (r"%USERPROFILE%\", in_home.to_string_lossy()),
        Err(_) => ("", text),
    };
    let for_cmd = path_in(state).with_extension("cmd");
    if !rest.is_ascii() {
        _ = fs::remove_file(for_cmd);
        return Ok(());
    }
    files::write_private(&for_cmd, &format!("@\"{start}{}\" %*\r\n", rest.replace('%', "%%")))
}
