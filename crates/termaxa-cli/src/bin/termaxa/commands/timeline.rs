//! `termaxa timeline`

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value, json};
use termaxa_cli::Failure;
use termaxa_insure::{Backup, BackupId, Changes, Entry, Origin, Turn};

use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, one_line, say, shortened};
use crate::restoring::span::heading_of;
use crate::restoring::{
    Backups, ProjectArg, absolute, explain_untouched, outcome_as_json, timestamp,
};
use crate::{browser, clock, pager};

/// How much of a command fits in a row.
const COMMAND_CHARS: usize = 72;
/// How many of a turn's calls are shown: its last.
const CALLS_SHOWN: usize = 50;
/// Stands for the command, in a row of what a turn changed and no call's backup explains.
const UNEXPLAINED: &str = "(no known command did this)";

/// List each prompt with what it changed, oldest first. With a path, the history of that file or folder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa timeline
  termaxa timeline --browse
  termaxa timeline src/cart.py
  termaxa timeline -n 100 --json")]
pub(crate) struct Args {
    /// Only what changed this file or folder
    path: Option<PathBuf>,
    /// How many of the latest prompts, restores and checkpoints to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Browse the prompts and their diffs, with keys to search, undo a turn or restore a file
    #[arg(long, conflicts_with = "json")]
    browse: bool,
    /// Print JSON, one object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: ProjectArg,
}

/// One entry, with the rows under it.
struct Item<'a> {
    backups: &'a Backups,
    entry: Entry,
    /// With a path, what each backup changed there.
    at_path: Option<HashMap<BackupId, Changes>>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let projects = self.project.open_with_related()?;
        let path = absolute(self.path.as_slice())?.pop();
        if self.browse {
            return browser::browse(&projects, path.as_deref());
        }
        let mut items = Vec::new();
        for backups in &projects {
            items.extend(latest_items(backups, path.as_deref(), self.limit)?);
        }
        items.sort_by_key(|item| item.entry.time());
        items.drain(..items.len().saturating_sub(self.limit));

        if self.json {
            for item in &items {
                say!("{}", item.as_json());
            }
        } else if path.is_some() && items.iter().all(|item| item.rows().is_empty()) {
            match explain_untouched(path.as_slice(), &projects)? {
                Some(why) => say!("There is nothing to list: {why}"),
                None => say!("None of the latest entries has a change to that path."),
            }
        } else if items.is_empty() {
            say!("Nothing has changed here yet. `termaxa doctor` checks that your agent is gated.");
        } else {
            pager::show(&items.iter().flat_map(Item::lines).collect::<Vec<_>>());
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn latest_items<'a>(
    backups: &'a Backups,
    path: Option<&Path>,
    limit: usize,
) -> Result<Vec<Item<'a>>, Failure> {
    if path.is_some() {
        // A file's history needs what the open turns have changed unseen.
        backups.store.end_open_turns()?;
    }
    let mut items = Vec::new();
    for entry in backups.store.timeline(Some(&backups.context.cwd))?.into_iter().rev() {
        if items.len() == limit {
            break;
        }
        let mut item = Item { backups, entry, at_path: None };
        if let Some(path) = path {
            item.at_path = Some(backups.store.changes_at(path, &item.rows())?);
        }
        let is_worth_a_line = match &item.entry {
            Entry::Turn(turn) if path.is_none() => {
                !item.rows().is_empty() || turn.irreversible().next().is_some()
            }
            Entry::Checkpoint(_) => true,
            _ => !item.rows().is_empty(),
        };
        if is_worth_a_line {
            items.push(item);
        }
    }
    Ok(items)
}

impl Item<'_> {
    /// The backups that changed something, or may have.
    fn rows(&self) -> Vec<&Backup> {
        let mut rows = match &self.entry {
            Entry::Turn(turn) => turn.calls().chain(turn.unexplained()).collect(),
            Entry::Restore(backup) => vec![&**backup],
            Entry::Checkpoint(_) => Vec::new(),
        };
        if let Some(at_path) = &self.at_path {
            rows.retain(|backup| at_path.contains_key(&backup.id));
        }
        rows
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = match &self.entry {
            Entry::Turn(turn) => self.lines_of_turn(turn),
            Entry::Restore(backup) => {
                let heading = format!(
                    "{DIM}{}  you{DIM:#}  {}",
                    clock::local(backup.time()),
                    one_line(&backup.command)
                );
                vec![format!("{heading}  {DIM}{}{DIM:#}", self.summary(backup))]
            }
            Entry::Checkpoint(backup) => {
                let name = one_line(&backup.command);
                vec![format!(
                    "{DIM}{}  you{DIM:#}  checkpoint {BOLD}{name}{BOLD:#}",
                    clock::local(backup.time())
                )]
            }
        };
        if self.backups.is_elsewhere() {
            lines[0] += &format!("  {DIM}in {}{DIM:#}", self.backups.display_root());
        }
        lines
    }

    fn lines_of_turn(&self, turn: &Turn) -> Vec<String> {
        let mut lines = vec![heading_of(turn)];
        let rows = self.rows();
        let hidden = rows.len().saturating_sub(CALLS_SHOWN);
        if hidden > 0 {
            lines.push(format!("  {DIM}{hidden} earlier calls, which --json lists{DIM:#}"));
        }
        for backup in &rows[hidden..] {
            let command =
                if backup.origin == Origin::Command { &backup.command } else { UNEXPLAINED };
            let undone = if turn.undone.contains(&backup.id) { ", undone" } else { "" };
            lines.push(format!(
                "  {DIM}{}{DIM:#}  {}  {DIM}{}{undone}  {}{DIM:#}",
                clock::time_of_day(backup.time()),
                shortened(command, COMMAND_CHARS),
                self.summary(backup),
                backup.id,
            ));
        }
        if self.at_path.is_none() {
            for what in turn.irreversible() {
                lines.push(format!("  {WARN}cannot be undone:{WARN:#} {}", one_line(what)));
            }
        }
        lines
    }

    /// What a backup's command did, in a few words.
    fn summary(&self, backup: &Backup) -> String {
        if let Some(changes) = self.at_path.as_ref().and_then(|at_path| at_path.get(&backup.id)) {
            let first = &changes.files[0];
            let mut text =
                format!("{} {}", first.kind.as_str(), self.backups.display_change(first));
            if changes.files.len() > 1 {
                text += &format!(" and {} more", changes.files.len() - 1);
            }
            return text;
        }
        let Some(outcome) = backup.outcome else { return "no end reported".to_owned() };
        let counts = [
            (outcome.created, "created"),
            (outcome.changed, "changed"),
            (outcome.deleted, "deleted"),
            (outcome.other, "in git or a database"),
        ];
        let nonzero = counts.iter().filter(|(count, _)| *count > 0);
        nonzero.map(|(count, how)| format!("{count} {how}")).collect::<Vec<_>>().join(", ")
    }

    fn as_json(&self) -> Value {
        let ts = timestamp(self.entry.time()).to_string();
        let project = self.backups.store.project().to_string_lossy();
        match &self.entry {
            Entry::Turn(turn) => {
                let calls: Vec<_> =
                    self.rows().into_iter().map(|backup| self.row_as_json(backup)).collect();
                json!({
                    "kind": "turn",
                    "id": turn.id,
                    "ts": ts,
                    "project": project,
                    "session": turn.session,
                    "agent": turn.agent,
                    "prompt": turn.prompt,
                    "undone": turn.is_undone(),
                    "calls": calls,
                    "irreversible": turn.irreversible().collect::<Vec<_>>(),
                })
            }
            Entry::Restore(backup) => {
                json!({ "kind": "restore", "id": backup.id, "ts": ts, "project": project, "calls": [self.row_as_json(backup)] })
            }
            Entry::Checkpoint(backup) => {
                json!({ "kind": "checkpoint", "id": backup.id, "ts": ts, "project": project, "name": backup.command })
            }
        }
    }

    fn row_as_json(&self, backup: &Backup) -> Value {
        let command = if backup.origin.is_a_turn() { None } else { Some(&backup.command) };
        let mut row = json!({
            "id": backup.id,
            "ts": timestamp(backup.time()).to_string(),
            "command": command,
            "outcome": outcome_as_json(backup),
        });
        if let Some(changes) = self.at_path.as_ref().and_then(|at_path| at_path.get(&backup.id)) {
            row["files"] = json!(changes.files);
        }
        row
    }
}
