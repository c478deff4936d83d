//! `termaxa man`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use termaxa_cli::Failure;

use crate::exit::Exit;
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
    pub(crate) fn run(self, termaxa: clap::Command) -> Exit {
        if let Some(folder) = self.folder {
            write_pages(termaxa, &folder).map_err(|error| {
                let next_step = "Name a folder that you can write to.";
                Failure::system(folder.display().to_string(), error, next_step)
            })?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(termaxa).render(&mut page)?;
            say!("{}", String::from_utf8_lossy(&page).trim_end());
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn write_pages(termaxa: clap::Command, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    clap_mangen::generate_to(termaxa, folder)
}
