//! What the subcommands that show and restore backups have in common.

mod carry_out;
mod changes;
mod paths;
mod project;

use std::path::PathBuf;
use std::time::SystemTime;

pub(crate) use paths::absolute;
pub(crate) use project::{Backups, ProjectArg};
use termaxa_audit::Timestamp;
use termaxa_cli::Failure;
use termaxa_insure::Selection;

use crate::out::{WARN, say};

/// Whether to go ahead.
#[derive(clap::Args)]
pub(crate) struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show what would change, and stop
    #[arg(short = 'n', long)]
    dry_run: bool,
}

/// How much to restore.
#[derive(clap::Args)]
pub(crate) struct Scope {
    /// Restore only these files and folders
    paths: Vec<PathBuf>,
    /// Overwrite later work too. It is backed up first
    #[arg(long)]
    force: bool,
}

impl Scope {
    pub(crate) fn selection(&self) -> Result<Selection, Failure> {
        let mut selection = Selection::default();
        selection.paths = absolute(&self.paths)?;
        selection.force = self.force;
        Ok(selection)
    }
}

/// Says why a comparison may hold more than one command's work.
pub(crate) fn say_against_present() {
    say!("{WARN}Compared with the present,{WARN:#} not with the end of a command.");
}

pub(crate) fn timestamp(time: SystemTime) -> Timestamp {
    time.into()
}
