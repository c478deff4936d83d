//! `termaxa backups`

use std::process::ExitCode;

use serde_json::{Value, json};
use termaxa_insure::{Backup, Pruned};
use termaxa_preview::{counted, size};

use crate::agents::show_news_of_namesake;
use crate::clock;
use crate::exit::Exit;
use crate::out::{BAD, DIM, GOOD, WARN, printable, say, shortened};
use crate::progress::spinning;
use crate::restoring::{Backups, ProjectArg, outcome_as_json, timestamp};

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
    /// Remove what `retention` does not keep, here and in deleted projects, and free its disk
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Text,
    Json,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let project = self.project.open()?;
        let output = if self.json { Output::Json } else { Output::Text };
        if self.prune {
            prune(&project, output)
        } else if self.verify {
            verify(&project, output)
        } else if self.projects {
            list_projects(&project, output)
        } else {
            list(&project, output)
        }
    }
}

fn list(project: &Backups, output: Output) -> Exit {
    let mut backups = project.list_with_related()?;
    backups.retain(Backup::is_listed);
    if output == Output::Json {
        for backup in &backups {
            say!("{}", as_json(backup));
        }
    } else if backups.is_empty() {
        say!(
            "There are no backups here. `termaxa backups --projects` lists the projects that have some."
        );
    } else {
        say!(
            "{DIM}{:<12}  {:<19}  {:<14} {:>7} {:>9} {:>9}  command{DIM:#}",
            "id",
            "time",
            "kind",
            "files",
            "size",
            "added"
        );
        for backup in &backups {
            print_row(project, backup);
        }
        say!(
            "{}, {} on disk",
            counted(backups.len() as u64, "backup"),
            size(project.store.size()?)
        );
    }
    if output == Output::Text {
        show_news_of_namesake(&project.context);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_row(project: &Backups, backup: &Backup) {
    let Backup { id, files, .. } = backup;
    let time = clock::local(backup.time());
    let kinds = backup.kinds().join("+");
    let bytes = size(backup.bytes);
    let added = size(backup.stored);
    let command = shortened(&backup.command, COMMAND_CHARS);
    say!("{id}  {DIM}{time}{DIM:#}  {kinds:<14} {files:>7} {bytes:>9} {added:>9}  {command}");
    if let Some(first) = backup.not_saved.first() {
        let mut gaps = format!("{} ({})", project.display_path(&first.path), first.why);
        if backup.missed > 1 {
            gaps.push_str(&format!(", and {} more", backup.missed - 1));
        }
        if backup.linked > 0 {
            gaps.push_str(&format!("; {} linked against deletion", counted(backup.linked, "file")));
        }
        say!("  {WARN}not saved:{WARN:#} {gaps}");
    }
}

fn as_json(backup: &Backup) -> Value {
    json!({
        "id": backup.id,
        "ts": timestamp(backup.time()).to_string(),
        "origin": backup.origin,
        "kinds": backup.kinds(),
        "command": backup.command,
        "session": backup.session,
        "files": backup.files,
        "bytes": backup.bytes,
        "stored": backup.stored,
        "missed": backup.missed,
        "linked": backup.linked,
        "unprotected": backup.unprotected,
        "not_saved": backup.not_saved,
        "notes": backup.notes,
        "outcome": outcome_as_json(backup),
        "agent": backup.agent,
    })
}

fn prune(project: &Backups, output: Output) -> Exit {
    let mut pruned = Pruned::default();
    let deleted = project.context.deleted_projects()?;
    if !deleted.iter().any(|state| state.id() == project.state.id()) {
        // An unreadable policy may keep more than the defaults do.
        project.context.valid_policy()?;
        pruned = project.store.prune(&project.context.retention())?;
    }
    for state in &deleted {
        // This project's policy has no say over another's backups.
        let store = project.context.store(state)?;
        let more = store.prune(&store.last_retention()?)?;
        pruned.removed.extend(more.removed);
        pruned.freed += more.freed;
    }
    if output == Output::Json {
        say!("{}", serde_json::to_string(&pruned)?);
    } else {
        let removed = counted(pruned.removed.len() as u64, "backup");
        let left = size(project.store.size()?);
        say!("Removed {removed} and freed {}. {left} is left on disk.", size(pruned.freed));
    }
    Ok(ExitCode::SUCCESS)
}

fn verify(project: &Backups, output: Output) -> Exit {
    let verified = spinning("reading every backup", || project.store.verify())?;
    if output == Output::Json {
        say!("{}", serde_json::to_string(&verified)?);
    } else {
        say!("{GOOD}✓{GOOD:#} {} whole", counted(verified.whole, "backup"));
        for id in &verified.damaged {
            say!(
                "{BAD}✗{BAD:#} {id} is damaged, or needs a key that is not here. What is whole in it can still be restored by name."
            );
        }
    }
    Ok(if verified.damaged.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn list_projects(project: &Backups, output: Output) -> Exit {
    let deleted = project.context.deleted_projects()?;
    for state in project.context.home()?.projects()? {
        let store = project.context.store(&state)?;
        if store.ids()?.is_empty() {
            continue;
        }
        let backups = store.list()?.iter().filter(|backup| backup.is_listed()).count() as u64;
        let bytes = store.size()?;
        let root = state.root().map(|root| root.to_string_lossy());
        let is_deleted = deleted.iter().any(|gone| gone.id() == state.id());
        if output == Output::Json {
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
