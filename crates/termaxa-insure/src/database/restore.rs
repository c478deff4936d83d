//! Putting a database back from its copies.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::server::OnServer;
use super::{failed, scratch_file, sqlite, store, unhurried};
use crate::error::{At, Result};
use crate::objects::Objects;
use crate::part::Context;
use crate::stored::{DatabaseBackup, DatabasePart, DatabaseRestore, DatabaseSource, Time};

const HOW_TO_EXPORT: &str = "`termaxa rollback ID --export FOLDER` writes its copy to a file";
const ANY_LATER_ROWS: &str =
    ", overwriting any rows written since the backup (they are insured first)";

/// A copy to go back to, and when its command ran.
pub(crate) struct TimedCopy {
    pub(crate) part: DatabasePart,
    pub(crate) during: Range<Time>,
}

/// What restoring one database comes to.
pub(crate) enum DatabasePlan {
    Restore {
        restore: Box<DatabaseRestore>,
        line: String,
    },
    /// Rows have changed since the command, in the database of this name.
    LaterWork(String),
    /// The database cannot be read or put back, as this line explains.
    Impossible(String),
}

/// Successive copies of the same thing, as one change.
struct Composed {
    /// The oldest copy, with the digest from after the newest command.
    restore: DatabaseRestore,
    /// If somebody changed the database between two of the commands, the last copy that shows it.
    work_between: Option<DatabaseRestore>,
    /// When the last of the commands ended.
    watched_until: Time,
}

/// Plans to revert `parts`, which come oldest first. The plans come in the order to apply them in.
pub(crate) fn plan(
    parts: &[TimedCopy],
    only: &[PathBuf],
    force: bool,
    project: &Path,
    objects: &Objects<'_>,
) -> Result<Vec<DatabasePlan>> {
    let mut plans: Vec<DatabasePlan> = Vec::new();
    for mut composed in compose(parts, objects)?.into_iter().rev() {
        let backup = &composed.restore.backup;
        if !is_selected(&backup.source, only, project) {
            continue;
        }
        if backup.after == Some(backup.before) {
            // The commands cancel out, unless one of them took away somebody else's rows.
            let Some(mut theirs) = composed.work_between.take() else { continue };
            if theirs.backup.before == backup.before {
                continue;
            }
            if !force {
                plans.push(DatabasePlan::LaterWork(backup.name.clone()));
                theirs.backup.after = backup.after;
                composed.restore = theirs;
            }
        }
        let backup = &composed.restore.backup;
        if plans.iter().any(|earlier| earlier.changes(&backup.source)) {
            plans.push(composed.plan_behind_another(force));
            continue;
        }
        let name = backup.name.clone();
        match composed.plan(force, project) {
            Ok(plan) => plans.extend(plan),
            // One database that is out of reach is no reason to leave the files unrestored.
            Err(error) => plans.push(DatabasePlan::Impossible(format!(
                "{name} cannot be restored: {error}. {HOW_TO_EXPORT}"
            ))),
        }
    }
    Ok(plans)
}

fn compose(parts: &[TimedCopy], objects: &Objects<'_>) -> Result<Vec<Composed>> {
    let mut backups = VecDeque::<DatabaseBackup>::new();
    for TimedCopy { part, .. } in parts {
        backups.push_back(objects.value(part.state)?);
    }
    let mut all: Vec<Composed> = Vec::new();
    for TimedCopy { part, during } in parts {
        let Some(backup) = backups.pop_front() else { break };
        if backup.after == Some(backup.before) || is_told_again(&backup, &backups) {
            continue;
        }
        let latest = all.iter_mut().rfind(|earlier| {
            let source = &earlier.restore.backup.source;
            source.is_same_as(&backup.source) || source.overlaps(&backup.source)
        });
        let restore = DatabaseRestore { backup, data: part.data, unused: Default::default() };
        match latest {
            Some(earlier) if earlier.restore.backup.source.is_same_as(&restore.backup.source) => {
                earlier.extend(restore, during);
            }
            _ => all.push(Composed { restore, work_between: None, watched_until: during.end }),
        }
    }
    Ok(all)
}

/// Whether the next copies lead from the same start to the same end. A turn's checkpoints see again
/// what its calls did to a SQLite file, and that is no second change.
fn is_told_again(backup: &DatabaseBackup, later: &VecDeque<DatabaseBackup>) -> bool {
    let mut of_the_same =
        later.iter().filter(|other| other.source.is_same_as(&backup.source)).peekable();
    // A migration that is applied, taken back and applied again starts there too, but not next.
    let starts_the_same = of_the_same.peek().is_some_and(|next| next.before == backup.before);
    starts_the_same
        && backup.after.is_some()
        && of_the_same.any(|other| other.after == backup.after)
}

fn is_selected(source: &DatabaseSource, only: &[PathBuf], project: &Path) -> bool {
    match source {
        DatabaseSource::Sqlite(path) if !only.is_empty() => {
            only.iter().any(|chosen| path.path(project).starts_with(chosen))
        }
        _ => only.is_empty(),
    }
}

impl DatabasePlan {
    fn changes(&self, source: &DatabaseSource) -> bool {
        matches!(self, Self::Restore { restore, .. } if restore.backup.source.overlaps(source))
    }
}

impl Composed {
    /// Adds the next command's copy. Commands that run at once see some of each other's rows.
    fn extend(&mut self, next: DatabaseRestore, during: &Range<Time>) {
        let left = self.restore.backup.after;
        let was_watched = during.start < self.watched_until;
        if during.is_empty() || during.end >= self.watched_until {
            self.restore.backup.after = next.backup.after;
        }
        self.watched_until = self.watched_until.max(during.end);
        if !was_watched && left.is_some_and(|left| left != next.backup.before) {
            self.work_between = Some(next);
        }
    }

    fn plan(mut self, force: bool, project: &Path) -> Result<Vec<DatabasePlan>> {
        let backup = &mut self.restore.backup;
        let now = backup.source.digest(project, unhurried())?;
        if now == backup.before {
            return Ok(Vec::new());
        }
        if backup.source.server().is_some() {
            OnServer::reach(&backup.source, project, unhurried())?.check(&backup.outline)?;
        }
        let left = backup.after.take();
        let has_later_work = self.work_between.is_some() || left.is_some_and(|left| left != now);
        if has_later_work && !force {
            let mut plans = vec![DatabasePlan::LaterWork(backup.name.clone())];
            // The later commands may have destroyed those rows, so it goes back as far as to them.
            if let Some(mut theirs) = self.work_between
                && left == Some(now)
                && theirs.backup.before != now
            {
                theirs.backup.after = left;
                let line = format!("restore {} as it was between two calls", backup.name);
                plans.push(DatabasePlan::Restore { restore: Box::new(theirs), line });
            }
            return Ok(plans);
        }
        let mut line = format!("restore {}", backup.name);
        if has_later_work {
            line += ", overwriting rows written since the command (they are insured first)";
        } else if left.is_none() {
            line += ANY_LATER_ROWS;
        }
        Ok(vec![DatabasePlan::Restore { restore: Box::new(self.restore), line }])
    }

    /// A later command's copy of other tables, or of all, goes back first. Only then can the
    /// database be compared with what this one's command left, so that is done when it is applied.
    fn plan_behind_another(mut self, force: bool) -> DatabasePlan {
        let backup = &mut self.restore.backup;
        if self.work_between.is_some() && !force {
            return DatabasePlan::LaterWork(backup.name.clone());
        }
        let mut line = format!("restore {}", backup.name);
        if force || backup.after.is_none() {
            backup.after = None;
            line += ANY_LATER_ROWS;
        }
        DatabasePlan::Restore { restore: Box::new(self.restore), line }
    }
}

impl DatabaseRestore {
    /// Saves what it would overwrite, unless another of `all` the restores saves that with more.
    pub(crate) fn insure(
        &self,
        all: &[&Self],
        context: &Context<'_>,
    ) -> Result<Option<DatabasePart>> {
        let DatabaseBackup { source, name, before, .. } = self.backup.clone();
        let mut siblings = all.to_vec();
        siblings.retain(|other| other.backup.source.overlaps(&source));
        let is_this = |other: &&Self| std::ptr::eq(*other, self);
        let whole = siblings.iter().rfind(|other| other.backup.source.holds_all_of(&source));
        if whole.is_some_and(|whole| !is_this(whole)) {
            return Ok(None);
        }
        // What the database comes to hold is known only of the restore that is applied last.
        let after = if siblings.last().is_none_or(is_this) { Some(before) } else { None };
        store(source, name, after, context).map(Some)
    }

    /// Loads the copy, and reads the database back. Applying it again changes nothing more.
    pub(crate) fn apply(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        let DatabaseBackup { source, before, after, .. } = &self.backup;
        if let Some(left) = after {
            let now = source.digest(project, unhurried())?;
            if now == *before {
                return Ok(());
            }
            if now != *left {
                return Err(failed(
                    "rows were written since the command; `--force` overwrites them",
                ));
            }
        }
        self.load(project, objects).map_err(|error| failed(format!("{error}. {HOW_TO_EXPORT}")))?;
        match source.digest(project, unhurried()) {
            Ok(now) if now == *before => Ok(()),
            Ok(_) => {
                Err(failed(format!("it was loaded, but differs from the backup. {HOW_TO_EXPORT}")))
            }
            Err(error) => {
                Err(failed(format!("it was loaded, but could not be read back: {error}")))
            }
        }
    }

    fn load(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        let DatabaseSource::Sqlite(database) = &self.backup.source else {
            let server = OnServer::reach(&self.backup.source, project, unhurried())?;
            return server.load(&self.backup.outline, self.data, objects);
        };
        let mut file = scratch_file()?;
        let path = file.path().to_owned();
        objects.stream(self.data, |bytes| file.write_all(bytes).at(&path))?;
        sqlite::restore(&path, &database.path(project))
    }
}
