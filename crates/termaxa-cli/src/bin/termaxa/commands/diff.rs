//! `termaxa diff`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::exit::Exit;
use crate::out::{printable, say};
use crate::restoring::{ProjectArg, absolute, say_against_present};

/// Show what a backup's command changed. The content of secret files is never shown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa diff b-hpm3k2x9qa
  termaxa diff b-hpm3 src --name-only")]
pub(crate) struct Args {
    /// A backup's id, or the start of one
    id: String,
    /// Only these files and folders
    paths: Vec<PathBuf>,
    /// List what changed, without the lines
    #[arg(long)]
    name_only: bool,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let (backups, backup) = self.project.find(&self.id)?;
        let (mut changes, paths) = (backups.store.changes(&backup)?, absolute(&self.paths)?);
        if !paths.is_empty() {
            changes.files.retain(|change| paths.iter().any(|path| change.path.starts_with(path)));
            changes.other.clear();
        }
        if self.json {
            say!("{}", serde_json::to_string(&changes)?);
            return Ok(ExitCode::SUCCESS);
        }
        backups.introduce(&backup);
        backup.notes.iter().for_each(|note| say!("{}", printable(note)));
        if changes.against_present {
            say_against_present();
        }
        backups.show_changes(&changes, self.name_only)?;
        Ok(ExitCode::SUCCESS)
    }
}
