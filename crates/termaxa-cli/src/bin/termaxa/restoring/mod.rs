//! What the subcommands that show and restore backups have in common.

mod backups;
mod carry_out;
mod losses;
mod patch;
mod paths;
mod project;
mod queue;
pub(crate) mod span;
mod untouched;

use std::path::PathBuf;
use std::time::SystemTime;

pub(crate) use backups::Backups;
pub(crate) use carry_out::{Planned, carry_out};
pub(crate) use losses::complete_report;
pub(crate) use patch::{Detail, LineKind, PatchLine};
pub(crate) use paths::absolute;
pub(crate) use project::ProjectArg;
pub(crate) use queue::Queue;
use serde_json::{Value, json};
use termaxa_audit::{Timestamp, redact};
use termaxa_cli::Failure;
use termaxa_insure::{Backup, Changes, Outcome, Selection};
pub(crate) use untouched::explain_untouched;

use crate::clock;
use crate::out::{BOLD, DIM, display_command, say};

/// Says why a comparison may hold more than one command's work.
pub(crate) const AGAINST_PRESENT: &str =
    "Compared with the present, not with the end of a command.";

/// Whether to go ahead.
#[derive(clap::Args, Default)]
pub(crate) struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show what would change, and stop
    #[arg(short = 'n', long)]
    pub(crate) dry_run: bool,
}

/// How much to restore.
#[derive(clap::Args)]
pub(crate) struct Scope {
    /// Restore only these files and folders
    pub(crate) paths: Vec<PathBuf>,
    /// Overwrite later work too. It is backed up first
    #[arg(long)]
    force: bool,
}

impl Scope {
    pub(crate) fn selection(&self, backups: &Backups) -> Result<Selection, Failure> {
        let mut selection = Selection::default();
        selection.paths = absolute(&self.paths)?;
        selection.force = self.force;
        selection.folder = Some(backups.context.cwd.clone());
        Ok(selection)
    }
}

/// The line that heads a backup.
pub(crate) fn heading_of(backup: &Backup) -> String {
    let time = clock::local(backup.time());
    format!("{BOLD}{}{BOLD:#}  {DIM}{time}{DIM:#}  {}", backup.id, display_command(&backup.command))
}

pub(crate) fn introduce(backup: &Backup) {
    say!("{}", heading_of(backup));
}

/// What a backup's command did, in numbers, or null if its end is not known.
pub(crate) fn outcome_as_json(backup: &Backup) -> Value {
    let Some(Outcome { created, changed, deleted, other, only_copies, .. }) = backup.outcome else {
        return Value::Null;
    };
    json!({ "created": created, "changed": changed, "deleted": deleted, "other": other, "only_copies": only_copies })
}

/// `changes` as JSON may have them. A change to git or a database can quote a secret.
pub(crate) fn redacted(mut changes: Changes) -> Changes {
    for line in &mut changes.other {
        *line = redact(line);
    }
    changes
}

/// A time as JSON has it.
pub(crate) fn timestamp(time: SystemTime) -> Timestamp {
    time.into()
}
