//! `termaxa restore`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Error, Moment};

use crate::clock;
use crate::exit::Exit;
use crate::out::{BOLD, printable, say};
use crate::progress::{PLANNING, spinning};
use crate::restoring::span::find_moment;
use crate::restoring::{Backups, Consent, Planned, ProjectArg, absolute, carry_out};

/// Make files as they were at a checkpoint or a time, whoever has changed them since
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa restore notes.txt --at 12:30
  termaxa restore src --at before-lunch --dry-run
  termaxa restore notes.txt --at 2h --stdout

What is there now is saved first, and `termaxa redo` brings it back.")]
pub(crate) struct Args {
    /// The files and folders
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// A checkpoint's name, an age such as 2h, a time such as 12:30, or a backup's id
    #[arg(long, value_name = "WHEN")]
    at: String,
    /// Print the file as it was, and change nothing
    #[arg(long)]
    stdout: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let backups = self.project.open()?;
        let moment = find_moment(&self.at, &backups)?;
        let paths = absolute(&self.paths)?;
        if self.stdout {
            for path in &paths {
                print_file(path, &moment, &backups).map_err(explain)?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        let restore = spinning(PLANNING, || backups.store.plan_restore_at(&paths, &moment))
            .map_err(explain)?;
        say!("{BOLD}as at {}{BOLD:#}", clock::local(moment.time()));
        carry_out(vec![Planned { backups: &backups, restore }], "restore", &self.consent)
    }
}

/// A pipe gets the exact bytes. A terminal gets text that cannot command it.
fn print_file(path: &Path, moment: &Moment, backups: &Backups) -> Result<(), Error> {
    if !io::stdout().is_terminal() {
        return backups.store.write_file_at(path, moment, &mut io::stdout().lock());
    }
    let mut content = Vec::new();
    backups.store.write_file_at(path, moment, &mut content)?;
    for line in String::from_utf8_lossy(&content).lines() {
        say!("{}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
    }
    Ok(())
}

/// Adds the nearest time that there is to the error for one that is too early.
fn explain(error: Error) -> Failure {
    let Error::NotInAnyBackup { path, next: Some((id, time)) } = &error else {
        return error.into();
    };
    Failure::usage(
        format!("no backup from that time has {path}"),
        format!("The nearest that does is {id}, of {}.", clock::local(*time)),
    )
}
