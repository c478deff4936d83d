//! `termaxa checkpoint`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use termaxa_audit::redact;
use termaxa_cli::Failure;
use termaxa_insure::BackupId;
use termaxa_preview::{counted, size};

use crate::clock;
use crate::exit::Exit;
use crate::out::{GOOD, WARN, printable, quoted, say};
use crate::progress::SavingBar;
use crate::restoring::ProjectArg;

/// A person is waiting, and can press Ctrl-C.
const PATIENCE: Duration = Duration::from_secs(3600);
const MAX_NAME_CHARS: usize = 100;

/// Save the project as it is now, under a name that `restore --at` takes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa checkpoint before-lunch
  termaxa restore src --at before-lunch")]
pub(crate) struct Args {
    /// Its name. A name that is in use passes to the new checkpoint
    name: String,
    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let name = &self.name;
        check_name(name)?;
        let backups = self.project.open()?;
        let budget = backups.context.budget(Instant::now() + PATIENCE);
        let mut backup = None;
        if backups.state.root().is_some() {
            let bar = SavingBar::new("checkpoint")?;
            let linked = backups.context.linked_to(backups.store.project(), &budget);
            backup = backups
                .store
                .name_checkpoint(name, &linked, &budget, &|progress| bar.show(progress))?;
        }
        let Some(backup) = backup else {
            return Err(Failure::usage(
                "there is no project here to checkpoint",
                "Run it in a project's folder.",
            ));
        };
        let amount = format!("{}, {}", counted(backup.files, "file"), size(backup.bytes));
        say!(
            "{GOOD}✓{GOOD:#} Saved {amount}. To go back: termaxa restore . --at {}",
            printable(&quoted(name.as_ref()))
        );
        let Some(first) = backup.not_saved.first() else { return Ok(ExitCode::SUCCESS) };
        let path = backups.display_path(&first.path);
        say!(
            "{WARN}Not saved:{WARN:#} {}, such as {path} ({}).",
            counted(backup.missed, "item"),
            first.why
        );
        Ok(ExitCode::FAILURE)
    }
}

fn check_name(name: &str) -> Result<(), Failure> {
    let cause = if name.trim().is_empty() || name.chars().count() > MAX_NAME_CHARS {
        format!("a checkpoint's name has 1 to {MAX_NAME_CHARS} characters")
    } else if clock::parse(name).is_some() || name.parse::<BackupId>().is_ok() {
        format!("`--at {name}` would read as a time or a backup's id")
    } else if name.starts_with('-') {
        format!("`--at {name}` would read as an option")
    } else if redact(name) != name {
        "that name looks like a secret, and names are stored as they are".to_owned()
    } else {
        return Ok(());
    };
    Err(Failure::usage(cause, "Choose another, such as before-lunch."))
}
