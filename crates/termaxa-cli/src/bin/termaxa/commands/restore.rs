//! `termaxa restore`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Error, Moment};

use crate::clock;
use crate::exit::Exit;
use crate::out::{BOLD, printable_with_tabs, say};
use crate::progress::{PLANNING, spinning};
use crate::restoring::span::find_moment;
use crate::restoring::{Backups, Consent, Planned, ProjectArg, Queue, absolute, carry_out};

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
        let projects = self.project.open_with_those_below()?;
        let paths = absolute(&self.paths)?;
        let backups = self.choose_project(&projects, &paths);
        let moment = find_moment(&self.at, backups)?;
        if self.stdout {
            for path in &paths {
                print_file(path, &moment, backups).map_err(explain)?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        let queue = Queue::join(std::slice::from_ref(backups))?;
        let restore = spinning(PLANNING, || backups.store.plan_restore_at(&paths, &moment))
            .map_err(explain)?;
        say!("{BOLD}as at {}{BOLD:#}", clock::local(moment.time()));
        carry_out(vec![Planned { backups, restore }], queue, "restore", &self.consent)
    }

    /// From a folder of repositories, the one that holds the paths, if its backups reach that far back.
    fn choose_project<'a>(&self, projects: &'a [Backups], paths: &[PathBuf]) -> &'a Backups {
        for backups in &projects[1..] {
            if paths.iter().all(|path| path.starts_with(backups.store.project()))
                && let Ok(moment) = find_moment(&self.at, backups)
                && backups.store.can_tell_of(paths, &moment)
            {
                return backups;
            }
        }
        &projects[0]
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
        say!("{}", printable_with_tabs(line));
    }
    Ok(())
}

/// Adds the next step, such as the nearest time that there is for one that is too early.
fn explain(error: Error) -> Failure {
    match &error {
        Error::NotInAnyBackup { path, next: Some((id, time)) } => Failure::usage(
            format!("no backup from that time has {path}"),
            format!("The nearest that does is {id}, of {}.", clock::local(*time)),
        ),
        Error::NotAFileThen { .. } => Failure::usage(
            error.to_string(),
            "With --dry-run in place of --stdout, this lists what differs there.",
        ),
        _ => error.into(),
    }
}
