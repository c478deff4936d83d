//! `termaxa restore`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use termaxa_cli::Failure;
use termaxa_insure::Moment;

use crate::clock;
use crate::exit::Exit;
use crate::out::{BOLD, printable, say};
use crate::restoring::span::{OFFERED, sort_by_likeness};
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
                print_file(path, &moment, &backups)?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        let restore = backups.store.plan_restore_at(&paths, &moment)?;
        let time = match &moment {
            Moment::Backup(backup) => backup.time(),
            Moment::Time(time) => *time,
        };
        say!("{BOLD}as at {}{BOLD:#}", clock::local(time));
        carry_out(vec![Planned { backups: &backups, restore }], "restore", &self.consent)
    }
}

/// A pipe gets the exact bytes. A terminal gets text that cannot command it.
fn print_file(path: &Path, moment: &Moment, backups: &Backups) -> Result<(), Failure> {
    if !io::stdout().is_terminal() {
        return Ok(backups.store.write_file_at(path, moment, &mut io::stdout().lock())?);
    }
    let mut content = Vec::new();
    backups.store.write_file_at(path, moment, &mut content)?;
    for line in String::from_utf8_lossy(&content).lines() {
        say!("{}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
    }
    Ok(())
}

fn find_moment(text: &str, backups: &Backups) -> Result<Moment, Failure> {
    if let Some(time) = clock::parse(text) {
        if time > SystemTime::now() {
            return Err(Failure::usage(
                format!("`{text}` has not come yet"),
                "Give a time in the past.",
            ));
        }
        return Ok(Moment::Time(time));
    }
    let mut named = backups.store.named_checkpoints()?;
    if let Some(checkpoint) = named.iter().find(|checkpoint| checkpoint.command == text) {
        return Ok(Moment::Backup(Box::new(checkpoint.clone())));
    }
    if text.starts_with("b-")
        && let Ok(backup) = backups.store.find(text)
    {
        return Ok(Moment::Backup(Box::new(backup)));
    }
    let mut next_step = format!("Give a checkpoint's name, {}.", clock::FORMS);
    sort_by_likeness(&mut named, text, |checkpoint| checkpoint.command.clone());
    if !named.is_empty() {
        next_step += " The nearest names are:";
    }
    for checkpoint in named.iter().take(OFFERED) {
        next_step += &format!("\n  {}  {}", clock::local(checkpoint.time()), checkpoint.command);
    }
    Err(Failure::usage(format!("`{text}` is no checkpoint, time or backup"), next_step))
}
