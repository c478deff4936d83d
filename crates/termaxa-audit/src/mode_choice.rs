//! The mode that a user has chosen for themselves, without editing a policy.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::{Home, Project, Result, disk};

const FILE: &str = "mode.json";

/// Where one such choice is kept. Making one does no I/O.
pub struct ModeChoice {
    file: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    mode: String,
}

impl Project {
    /// The user's choice for this project.
    pub fn mode_choice(&self) -> ModeChoice {
        ModeChoice { file: self.path.join(FILE) }
    }
}

impl Home {
    /// The user's choice for projects that have no policy.
    pub fn mode_choice(&self) -> ModeChoice {
        ModeChoice { file: self.path().join(FILE) }
    }
}

impl ModeChoice {
    /// The mode's name. A choice that cannot be read is none, which leaves the policy's mode.
    pub fn get(&self) -> Option<String> {
        Some(disk::load::<Stored>(&self.file).ok()??.mode)
    }

    /// Chooses the mode of this name.
    pub fn set(&self, mode: &str) -> Result<()> {
        disk::store(&self.file, &Stored { mode: mode.to_owned() })
    }

    /// Goes back to having chosen nothing.
    pub fn clear(&self) -> Result<()> {
        disk::if_present(fs::remove_file(&self.file)).at(&self.file)?;
        Ok(())
    }
}
