//! The link through which hook entries find the binary.
//!
//! A bare name fails when the agent's `PATH` lacks it, and a full path fails for everyone else who
//! checks the file out. So the entries name a link in the state folder, which each person's `init`
//! points at their own copy. On Windows a link takes a privilege, and none is made.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::WiringError;
use super::files;
use super::site::Site;

/// The file that says that the user no longer relies on the gate, though its state is kept.
const RETIRED: &str = "link/retired";

/// Where the link is, in a state folder.
pub(super) fn path_in(state: &Path) -> PathBuf {
    state.join("link/termaxa")
}

impl Site {
    /// Points the link at `program`.
    pub(super) fn link_to(&self, program: &Path) -> Result<(), WiringError> {
        self.write_stand_in()?;
        _ = fs::remove_file(self.state.join(RETIRED));
        let link = path_in(&self.state);
        point(&link, program).map_err(|error| WiringError::io(&link, error))
    }

    /// Lays the script beside the link that an entry consults once the program has gone.
    fn write_stand_in(&self) -> Result<(), WiringError> {
        files::write_private(&self.state.join("link/is-ungated"), include_str!("is-ungated.sh"))
    }

    /// Lets the binary go: an entry that is still on some branch will then refuse nothing for its lack.
    pub fn retire(&self) -> Result<(), WiringError> {
        if self.state.exists() {
            self.write_stand_in()?;
            files::write_private(&self.state.join(RETIRED), "")?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn point(link: &Path, program: &Path) -> std::io::Result<()> {
    if program == link || fs::read_link(link).is_ok_and(|target| target == program) {
        return Ok(());
    }
    // A rename leaves no moment at which a running agent's hook would find nothing.
    let aside = link.with_extension(std::process::id().to_string());
    std::os::unix::fs::symlink(program, &aside)?;
    fs::rename(aside, link)
}

#[cfg(not(unix))]
fn point(_link: &Path, _program: &Path) -> std::io::Result<()> {
    Ok(())
}
