//! `termaxa rollback`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Backup, EditKind};

use crate::exit::Exit;
use crate::out::{printable, say};
use crate::progress::{PLANNING, spinning};
use crate::restoring::{Backups, Consent, Planned, ProjectArg, Queue, Scope, carry_out, introduce};

/// Revert what one command changed, keeping later work. Exits 1 if declined or incomplete
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa rollback
  termaxa rollback b-hpm3k2x9qa
  termaxa rollback b-hpm3 --dry-run
  termaxa rollback b-hpm3 src/main.rs --yes
  termaxa rollback b-hpm3 --stash")]
pub(crate) struct Args {
    /// A backup's id, or the start of one. By default, the last command that changed something
    id: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// Compare the backup with the present, and not with the end of its command
    #[arg(long)]
    all: bool,
    /// Change no file, and make a stash entry of the edits that a git command discarded
    #[arg(long, conflicts_with_all = ["all", "paths", "force"])]
    stash: bool,
    /// Change nothing, and write the backup's copies of databases to files in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["all", "paths", "force", "stash"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub(crate) fn run(mut self) -> Exit {
        let found = self.project.find_or_last(self.id.as_deref(), &mut self.scope.paths)?;
        let Some((backups, backup)) = found else {
            say!("There is nothing to roll back. `termaxa timeline` shows what has happened here.");
            return Ok(ExitCode::FAILURE);
        };
        if self.stash && self.consent.dry_run {
            return preview_stash(&backup, &backups);
        }
        if self.stash {
            return make_stash(&backup, &backups);
        }
        if let Some(folder) = &self.export {
            return export(&backup, &backups, folder, &self.consent);
        }
        let queue = Queue::join(std::slice::from_ref(&backups))?;
        let mut selection = self.scope.selection(&backups)?;
        selection.everything = self.all;
        let restore = spinning(PLANNING, || backups.store.plan_rollback(&backup, &selection))?;
        if !self.all && !restore.edits().iter().any(|edit| edit.kind == EditKind::Other) {
            check_that_it_changed(&selection.paths, &backup, &backups)?;
        }
        introduce(&backup);
        let command = format!("rollback {}", backup.id);
        carry_out(vec![Planned { backups: &backups, restore }], queue, &command, &self.consent)
    }
}

fn preview_stash(backup: &Backup, backups: &Backups) -> Exit {
    let paths = backups.store.discarded_edits(backup)?;
    if paths.is_empty() {
        return Err(nothing_to_stash(backup));
    }
    introduce(backup);
    for path in paths {
        say!("  {:<10} {}", "stash", backups.display_path(&path));
    }
    Ok(ExitCode::SUCCESS)
}

fn nothing_to_stash(backup: &Backup) -> Failure {
    Failure::usage(
        "that command was not known to discard edits to files that git tracks",
        format!("`termaxa rollback {}` reverts what it did.", backup.id),
    )
}

fn make_stash(backup: &Backup, backups: &Backups) -> Exit {
    let made = backups.store.stash(backup)?;
    if made.is_empty() {
        return Err(nothing_to_stash(backup));
    }
    for stashed in made {
        let commit = stashed.commit;
        if backups.store.project().starts_with(&stashed.work_tree) {
            say!("The edits are now stash entry {commit:.12}. `git stash pop` applies them.");
        } else {
            let top = backups.display_path(&stashed.work_tree);
            say!(
                "The edits are now stash entry {commit:.12} in {top}. `git stash pop` there applies them."
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn export(backup: &Backup, backups: &Backups, folder: &Path, consent: &Consent) -> Exit {
    let (verb, files) = if consent.dry_run {
        ("Would write", backups.store.plan_export(backup, folder)?)
    } else {
        ("Wrote", backups.store.export_databases(backup, folder)?)
    };
    if files.is_empty() {
        return Err(Failure::usage(
            "that backup holds no copy of a database",
            "`termaxa backups` shows what kinds each backup holds.",
        ));
    }
    for (file, what) in files {
        say!("{}", printable(&format!("{verb} {what} to {}", file.display())));
    }
    Ok(ExitCode::SUCCESS)
}

/// A mistyped path must not pass for one that needs no restoring.
fn check_that_it_changed(
    paths: &[PathBuf],
    backup: &Backup,
    backups: &Backups,
) -> Result<(), Failure> {
    for path in paths {
        if !backups.store.has_a_change_at(backup, path)? {
            return Err(Failure::usage(
                format!("that command did not change {}", backups.display_path(path)),
                format!("`termaxa diff {} --name-only` lists what it did.", backup.id),
            ));
        }
    }
    Ok(())
}
