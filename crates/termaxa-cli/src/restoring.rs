//! What the subcommands that show and restore backups have in common.

use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use termaxa_audit::{Change as Noted, Decision, Project, Source, Timestamp};
use termaxa_insure::{
    Backup, BackupId, Changes, Edit, EditKind, Error, Obstacle, Restore, Selection, Store,
    repository_of,
};
use termaxa_preview::counted;

use crate::failure::{Exit, Failure};
use crate::out::{BAD, BOLD, DIM, GOOD, WARN, confirm, note, printable, say};
use crate::render::clipped;
use crate::site::Site;

/// How many lines of one kind are shown before a question. `--dry-run` shows them all.
const SHOWN: usize = 30;

/// Which project is meant.
#[derive(clap::Args)]
pub(crate) struct Whose {
    /// The project's folder, which need not exist any more. By default, the one you are in
    #[arg(long, value_name = "DIR", global = true)]
    project: Option<PathBuf>,
}

/// Whether to go ahead.
#[derive(clap::Args)]
pub(crate) struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show what would change, and stop
    #[arg(short = 'n', long)]
    dry_run: bool,
}

/// How much of a backup to restore.
#[derive(clap::Args)]
pub(crate) struct Scope {
    /// Restore only these files and folders
    paths: Vec<PathBuf>,
    /// Overwrite later work too. It is backed up first
    #[arg(long)]
    force: bool,
}

/// One project's backups.
pub(crate) struct Shelf {
    pub(crate) site: Site,
    pub(crate) store: Store,
    state: Project,
}

impl Whose {
    /// Also settles any restore that was cut short.
    pub(crate) fn shelf(&self) -> Result<Shelf, Failure> {
        let Some(folder) = &self.project else {
            let site = Site::here()?;
            let state = nearest_state(&site)?.map_or_else(|| site.state(), Ok)?;
            return Shelf::new(site, state);
        };
        let site = Site::at(&resolved(folder, true)?, None);
        let state = match site.home()?.find(Some(&site.cwd))? {
            None if site.cwd.exists() => site.known_state()?,
            state => state,
        };
        let unknown = || {
            let folder = site.cwd.display();
            Failure::new(format!(
                "Termaxa knows no project at {folder}. `termaxa backups --projects` lists those it does."
            ))
        };
        let state = state.ok_or_else(unknown)?;
        Shelf::new(site, state)
    }

    /// The backup with this id or prefix. A whole id is looked for in other projects too.
    pub(crate) fn find(&self, id: &str) -> Result<(Shelf, Backup), Failure> {
        let shelf = self.shelf()?;
        match shelf.store.find(id) {
            Err(Error::UnknownBackup(_))
                if self.project.is_none() && id.parse::<BackupId>().is_ok() => {}
            found => return Ok((shelf, found?)),
        }
        for state in shelf.site.home()?.projects()? {
            if let Ok(backup) = shelf.site.store(&state)?.find(id) {
                return Ok((Shelf::new(shelf.site, state)?, backup));
            }
        }
        Err(Error::UnknownBackup(id.to_owned()).into())
    }
}

/// With no repository and no policy, only the gate's own state tells where a project begins.
fn nearest_state(site: &Site) -> Result<Option<Project>, Failure> {
    let state = site.known_state()?;
    let is_unmarked = |root: &&Path| site.policy_path().is_none() && !root.join(".git").exists();
    let Some(root) = site.root().filter(is_unmarked).filter(|_| state.is_none()) else {
        return Ok(state);
    };
    let home = site.home()?;
    Ok(root.ancestors().find_map(|above| home.find(Some(above)).transpose()).transpose()?)
}

impl Consent {
    pub(crate) fn is_dry(&self) -> bool {
        self.dry_run
    }
}

impl Scope {
    pub(crate) fn selection(&self) -> Result<Selection, Failure> {
        let mut selection = Selection::default();
        selection.paths = absolute(&self.paths)?;
        selection.force = self.force;
        Ok(selection)
    }
}

impl Shelf {
    fn new(site: Site, state: Project) -> Result<Self, Failure> {
        let store = site.store(&state)?;
        // One restore that cannot be settled must not put every other backup out of reach.
        let finished = store.recover().unwrap_or_else(|error| {
            note!(
                "{WARN}A restore was cut short, and cannot be settled yet:{WARN:#} {}",
                printable(&error.to_string())
            );
            Vec::new()
        });
        for safety in finished {
            note!(
                "{WARN}A restore had been cut short, and is now finished.{WARN:#} `termaxa rollback {safety}` takes it back."
            );
            let mut record =
                state.event(Source::Restore, Decision::Restored, "interrupted restore");
            record.backup = Some(safety.to_string());
            state.log().append(record)?;
        }
        Ok(Self { site, store, state })
    }

    /// A path relative to the project if it is in it, with a `/` after a directory.
    pub(crate) fn shown(&self, path: &Path, is_directory: bool) -> String {
        let inside = path.strip_prefix(self.store.project()).ok();
        let path = inside.filter(|inside| *inside != Path::new("")).unwrap_or(path);
        format!("{}{}", printable(&path.to_string_lossy()), if is_directory { "/" } else { "" })
    }

    pub(crate) fn introduce(&self, backup: &Backup) {
        let (id, command) = (backup.id, clipped(&backup.command));
        say!("{BOLD}{id}{BOLD:#}  {DIM}{}{DIM:#}  {}", timestamp(id.time()), printable(&command));
        if self.state.root().is_some_and(|root| self.site.root() != Some(root)) {
            say!("{DIM}in {}{DIM:#}", self.shown(self.store.project(), false));
        }
    }

    /// One line for each change, then the patch of each text file unless `names_only`.
    pub(crate) fn show_changes(&self, changes: &Changes, names_only: bool) -> Result<(), Failure> {
        for change in &changes.files {
            let gap = change.not_saved.map(|why| format!("  {BAD}not in the backup: {why}{BAD:#}"));
            let path = self.shown(&change.path, change.is_directory);
            say!("  {:<10} {path}{}", change.kind.as_str(), gap.unwrap_or_default());
        }
        changes.other.iter().for_each(|line| say!("  {}", printable(line)));
        if changes.is_empty() {
            say!("Nothing changed.");
        }
        for change in changes.files.iter().filter(|_| !names_only) {
            if let Some([old, new]) = self.store.contents(change)? {
                patch(&self.shown(&change.path, false), &old, &new);
            }
        }
        Ok(())
    }

    /// Shows a restore, asks, applies it and records it. It exits 1 if it is declined or incomplete.
    pub(crate) fn carry_out(
        &self,
        restore: Restore<'_>,
        of: BackupId,
        command: &str,
        consent: &Consent,
    ) -> Exit {
        let edits = folded(&restore)
            .map(|edit| Noted::new(verb(edit.kind), self.shown(&edit.path, edit.is_directory)));
        let others =
            restore.other_edits().into_iter().map(|line| Noted::new("also", printable(&line)));
        let changes: Vec<_> = edits.chain(others).collect();
        let limit = if consent.dry_run { usize::MAX } else { SHOWN };
        list(changes.iter().map(|change| format!("{:<10} {}", change.how, change.what)), limit);
        self.show_obstacles(&restore, limit);

        let is_complete = restore.is_complete();
        let status =
            |is_complete| Ok(if is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        if restore.is_empty() {
            say!(
                "{}",
                if is_complete { "There is nothing to restore." } else { "Nothing was restored." }
            );
            return status(is_complete);
        }
        let amount = counted(changes.len() as u64, "change");
        if consent.dry_run {
            return status(true);
        }
        if !consent.yes && !confirm(&format!("Make {amount}?")) {
            note!("Nothing was restored. Answer y, or pass --yes.");
            return status(false);
        }
        let restored = restore.apply()?;
        for path in &restored.overtaken {
            say!(
                "  {WARN}{:<10}{WARN:#} {}: changed just now, so left as it is",
                "conflict",
                self.shown(path, false)
            );
        }
        let is_complete = is_complete && restored.overtaken.is_empty();
        let verdict = if is_complete {
            format!("{GOOD}✓{GOOD:#} Restored")
        } else {
            format!("{WARN}Partly restored{WARN:#}")
        };
        say!("{verdict}. To take this back: termaxa rollback {}", restored.safety);

        let mut record = self.state.event(Source::Restore, Decision::Restored, command);
        record.reason = if is_complete { amount } else { format!("{amount}, and some left out") };
        (record.restored, record.backup) =
            (Some(of.to_string()), Some(restored.safety.to_string()));
        record.changes = changes;
        self.state.log().append(record)?;
        status(is_complete)
    }

    fn show_obstacles(&self, restore: &Restore<'_>, limit: usize) {
        let label = |why| match why {
            Obstacle::Unattributed => format!("{DIM}{:<10}{DIM:#}", "keep"),
            Obstacle::NotSaved(_) => format!("{BAD}{:<10}{BAD:#}", "lost"),
            _ => format!("{WARN}{:<10}{WARN:#}", "conflict"),
        };
        let mut skipped = restore.skipped().to_vec();
        skipped.sort_by_key(|it| it.why == Obstacle::Unattributed);
        list(
            skipped
                .iter()
                .map(|it| format!("{} {}: {}", label(it.why), self.shown(&it.path, false), it.why)),
            limit,
        );
        let conflicts = restore.other_conflicts();
        list(
            conflicts
                .iter()
                .map(|line| format!("{} {}", label(Obstacle::LaterWork), printable(line))),
            limit,
        );
        let any = |why| skipped.iter().any(|it| it.why == why);
        if any(Obstacle::Unattributed) {
            say!("To revert what is kept too, name its path or pass --force.");
        } else if any(Obstacle::LaterWork) {
            say!("Later work is kept. --force overwrites it, after backing it up.");
        }
    }
}

/// Says why a comparison may hold more than one command's work.
pub(crate) fn say_against_present() {
    say!("{WARN}Compared with the present,{WARN:#} not with the end of a command.");
}

pub(crate) fn timestamp(time: SystemTime) -> Timestamp {
    time.into()
}

/// Paths as backups spell them.
pub(crate) fn absolute(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    paths.iter().map(|path| resolved(path, false)).collect()
}

/// Resolves the links in as much of a path as exists, and in its last part only if `follow`.
fn resolved(path: &Path, follow: bool) -> Result<PathBuf, Failure> {
    let canonical = |path: PathBuf| dunce::canonicalize(&path).unwrap_or(path);
    let mut done = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if done.has_root() {
            done = canonical(done);
        }
        if part == Component::ParentDir {
            done.pop();
        } else {
            done.push(part);
        }
    }
    Ok(if follow { canonical(done) } else { done })
}

/// The edits, with the many inside one `.git` as one.
fn folded(restore: &Restore<'_>) -> impl Iterator<Item = Edit> {
    let mut edits: Vec<_> = restore.edits().collect();
    edits.dedup_by(|later, first| {
        let shared = repository_of(&first.path).filter(|folder| later.path.starts_with(folder));
        let Some(folder) = shared.map(Path::to_owned) else { return false };
        if first.path != folder {
            (first.path, first.kind, first.is_directory) = (folder, EditKind::Overwrite, true);
        }
        true
    });
    edits.into_iter()
}

fn verb(kind: EditKind) -> &'static str {
    match kind {
        EditKind::Recreate => "bring back",
        EditKind::Remove => "remove",
        EditKind::Retouch => "attributes",
        _ => "overwrite",
    }
}

fn list(lines: impl ExactSizeIterator<Item = String>, limit: usize) {
    let more = lines.len().saturating_sub(limit);
    lines.take(limit).for_each(|line| say!("  {line}"));
    if more > 0 {
        say!("  {DIM}and {more} more, which --dry-run lists{DIM:#}");
    }
}

/// A unified diff, if both sides are text.
fn patch(name: &str, old: &[u8], new: &[u8]) {
    let [Some(old), Some(new)] =
        [old, new].map(|side| str::from_utf8(side).ok().filter(|text| !text.contains('\0')))
    else {
        return;
    };
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(old, new);
    let hunks = diff.unified_diff().to_string();
    if !hunks.is_empty() {
        say!("\n{BOLD}--- a/{name}\n+++ b/{name}{BOLD:#}");
    }
    for line in hunks.lines() {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            Some('@') => DIM,
            _ => anstyle::Style::new(),
        };
        say!("{style}{}{style:#}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
    }
}
