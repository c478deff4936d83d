//! `termaxa backups`

use std::process::ExitCode;

use serde_json::{Value, json};
use termaxa_insure::Backup;
use termaxa_preview::{counted, size};

use crate::exit::Exit;
use crate::out::{BAD, DIM, GOOD, WARN, printable, say, shortened};
use crate::restoring::{Backups, ProjectArg, timestamp};

/// How much of a command fits in a row.
const COMMAND_CHARS: usize = 70;

/// List this project's backups, oldest first; prune or verify them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa backups
  termaxa backups --prune
  termaxa backups --verify
  termaxa backups --project ~/code/deleted-app")]
pub(crate) struct Args {
    /// Remove what the policy's `retention` does not keep, and free its disk
    #[arg(long, group = "action")]
    prune: bool,
    /// Read every backup, and check that it could be restored. Exits 1 if one could not
    #[arg(long, group = "action")]
    verify: bool,
    /// List every project that has backups, deleted ones included
    #[arg(long, group = "action")]
    projects: bool,
    /// Print JSON, one object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let project = self.project.open()?;
        match self {
            Self { prune: true, json, .. } => prune(&project, json),
            Self { verify: true, json, .. } => verify(&project, json),
            Self { projects: true, json, .. } => projects(&project, json),
            Self { json, .. } => list(&project, json),
        }
    }
}

fn list(project: &Backups, json: bool) -> Exit {
    let mut backups = project.store.list()?;
    backups.retain(Backup::is_listed);
    if json {
        backups.iter().for_each(|backup| say!("{}", as_json(backup)));
    } else if backups.is_empty() {
        say!(
            "There are no backups here. `termaxa backups --projects` lists the projects that have some."
        );
    } else {
        say!(
            "{DIM}{:<12}  {:<20}  {:<14} {:>7} {:>9} {:>9}  command{DIM:#}",
            "id",
            "time",
            "kind",
            "files",
            "size",
            "added"
        );
        backups.iter().for_each(|backup| row(project, backup));
        say!(
            "{}, {} on disk",
            counted(backups.len() as u64, "backup"),
            size(project.store.size()?)
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn row(project: &Backups, backup: &Backup) {
    let Backup { id, files, .. } = backup;
    let (time, kinds) = (timestamp(id.time()), backup.kinds().join("+"));
    let (bytes, added) = (size(backup.bytes), size(backup.stored));
    let command = shortened(&backup.command, COMMAND_CHARS);
    say!("{id}  {DIM}{time}{DIM:#}  {kinds:<14} {files:>7} {bytes:>9} {added:>9}  {command}");
    if let Some(first) = backup.not_saved.first() {
        let more = (backup.missed > 1).then(|| format!(", and {} more", backup.missed - 1));
        say!(
            "  {WARN}not saved:{WARN:#} {} ({}){}",
            project.display_path(&first.path),
            first.why,
            more.unwrap_or_default()
        );
    }
}

fn as_json(backup: &Backup) -> Value {
    let outcome = backup.outcome.map(|it| {
        json!({ "created": it.created, "changed": it.changed, "deleted": it.deleted, "other": it.other, "only_copies": it.only_copies })
    });
    json!({
        "id": backup.id,
        "ts": timestamp(backup.id.time()).to_string(),
        "origin": backup.origin,
        "kinds": backup.kinds(),
        "command": backup.command,
        "session": backup.session,
        "files": backup.files,
        "bytes": backup.bytes,
        "stored": backup.stored,
        "missed": backup.missed,
        "not_saved": backup.not_saved,
        "notes": backup.notes,
        "outcome": outcome,
    })
}

fn prune(project: &Backups, json: bool) -> Exit {
    // An unreadable policy may keep more than the defaults do.
    project.context.valid_policy()?;
    let pruned = project.store.prune(&project.context.retention())?;
    if json {
        say!("{}", serde_json::to_string(&pruned)?);
    } else {
        let (removed, left) =
            (counted(pruned.removed.len() as u64, "backup"), size(project.store.size()?));
        say!("Removed {removed} and freed {}. {left} is left on disk.", size(pruned.freed));
    }
    Ok(ExitCode::SUCCESS)
}

fn verify(project: &Backups, json: bool) -> Exit {
    let verified = project.store.verify()?;
    if json {
        say!("{}", serde_json::to_string(&verified)?);
    } else {
        say!("{GOOD}✓{GOOD:#} {} whole", counted(verified.whole, "backup"));
        for id in &verified.damaged {
            say!(
                "{BAD}✗{BAD:#} {id} is damaged, or needs a key that is not here. Its other files can still be restored by name."
            );
        }
    }
    Ok(if verified.damaged.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn projects(project: &Backups, json: bool) -> Exit {
    for state in project.context.home()?.projects()? {
        let store = project.context.store(&state)?;
        let (backups, bytes) = (store.ids()?.len() as u64, store.size()?);
        let root = state.root().map(|root| root.to_string_lossy());
        let is_deleted = state.root().is_some_and(|root| !root.exists());
        if backups == 0 {
            continue;
        }
        if json {
            say!(
                "{}",
                json!({ "project": root, "deleted": is_deleted, "backups": backups, "stored": bytes })
            );
        } else {
            let root = printable(root.as_deref().unwrap_or("outside any project"));
            let gone = if is_deleted { " (deleted)" } else { "" };
            say!("{:>14} {:>9}  {root}{gone}", counted(backups, "backup"), size(bytes));
        }
    }
    Ok(ExitCode::SUCCESS)
}
