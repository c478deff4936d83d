//! `termaxa man`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::failure::{Exit, Failure};
use crate::out::say;

/// Print the man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa man | man -l -
  termaxa man ~/.local/share/man/man1")]
pub(crate) struct Args {
    /// The folder to write the pages to
    folder: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let command = super::Cli::command();
        if let Some(folder) = self.folder {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder));
            written.map_err(|error| {
                Failure::new(format!(
                    "{}: {error}. Name a folder that you can write to.",
                    folder.display()
                ))
            })?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            say!("{}", String::from_utf8_lossy(&page).trim_end());
        }
        Ok(ExitCode::SUCCESS)
    }
}
