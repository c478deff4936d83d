//! How a path was at one moment, whoever has changed it since.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use termaxa_preview::{Budget, Impact};

use crate::backup::{is_missing, unhurried_budget};
use crate::changes::FileChange;
use crate::database::sqlite;
use crate::error::{At, Error, Result, if_sound};
use crate::objects::Objects;
use crate::restore::{Leftover, Obstacle, Source, write_saved_file};
use crate::stored::{FileType, Node, Reach, Root, Snapshot, StoredPath, Time};
use crate::{Backup, Occasion, Origin, Progress, Restore, Selection, Store, disk, sys};

/// A point to go back to.
#[derive(Clone, Debug)]
pub enum Moment {
    /// When this backup was taken.
    Backup(Box<Backup>),
    /// A time on the clock. A path is as the backups on either side of it show.
    Time(SystemTime),
}

impl Moment {
    /// When it was.
    pub fn time(&self) -> SystemTime {
        match self {
            Self::Backup(backup) => backup.time(),
            Self::Time(time) => *time,
        }
    }
}

/// What one backup had at a path.
struct Sighting<'a> {
    backup: &'a Backup,
    root: Root,
    /// The spare copies of the repositories there, which serve if one is gone.
    spares: Vec<Root>,
}

/// What differs at and below a path from how it was.
struct Differences {
    source: Source,
    /// The files that were there already, and that no backup had seen yet. They are left as they are.
    unseen: Vec<PathBuf>,
}

impl Store {
    /// Checkpoints the project, and what `linked` names outside it, under a name. A later checkpoint
    /// of the same name takes the name over.
    pub fn name_checkpoint(
        &self,
        name: &str,
        linked: &Impact,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        self.checkpoint(Origin::Named, linked, &Occasion::new(name), budget, progress)
    }

    /// The checkpoints that the user has named, newest first.
    pub fn named_checkpoints(&self) -> Result<Vec<Backup>> {
        Ok(self.list()?.into_iter().rev().filter(|backup| backup.origin == Origin::Named).collect())
    }

    /// Plans to make absolute `paths` as they were. It is asked for by name, so it overwrites whatever
    /// is there, after saving it.
    pub fn plan_restore_at(&self, paths: &[PathBuf], moment: &Moment) -> Result<Restore<'_>> {
        let objects = self.objects(disk::patiently())?;
        let mut sources = Vec::new();
        let mut unseen = Vec::new();
        for path in paths {
            let mut differences = self.changes_since_moment(path, moment, &objects)?;
            if sqlite::is_database(path) || is_missing(path) {
                self.add_logs(&mut differences.source, path, moment, &objects)?;
            }
            sources.push(differences.source);
            unseen.extend(differences.unseen);
        }
        let selection = Selection { paths: paths.to_vec(), force: true, ..Selection::default() };
        let request = selection.request(Origin::Restore, "termaxa restore".to_owned(), sources);
        let mut restore = Restore::plan(self, objects, request)?;
        restore.set_reverted(Vec::new());
        for path in unseen {
            restore.add_leftover(Leftover { what: self.relative(&path), why: Obstacle::Unseen });
        }
        Ok(restore)
    }

    /// A SQLite database's latest rows are in its logs, so naming it means those too.
    fn add_logs(
        &self,
        source: &mut Source,
        database: &Path,
        moment: &Moment,
        objects: &Objects<'_>,
    ) -> Result<()> {
        for log in sqlite::logs_of(database) {
            match self.changes_since_moment(&log, moment, objects) {
                Ok(mut found) => source.changes.append(&mut found.source.changes),
                Err(Error::NoFileThen(_) | Error::NotInAnyBackup { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Whether the backups show how all of `paths` were at a moment.
    pub fn can_tell_of(&self, paths: &[PathBuf], moment: &Moment) -> bool {
        let Ok(objects) = self.objects(disk::patiently()) else { return false };
        paths.iter().all(|path| self.changes_since_moment(path, moment, &objects).is_ok())
    }

    /// Writes the content that the file at `path` had, and changes nothing.
    pub fn write_file_at(
        &self,
        path: &Path,
        moment: &Moment,
        output: &mut impl Write,
    ) -> Result<()> {
        let objects = self.objects(disk::patiently())?;
        let source = self.changes_since_moment(path, moment, &objects)?.source;
        let Some(change) = source.changes.iter().find(|change| change.path == path) else {
            self.check_is_a_file(path, sys::stat(path).ok().map(|stat| stat.file_type))?;
            return File::open(path)
                .and_then(|mut file| io::copy(&mut file, output))
                .map(drop)
                .at(path);
        };
        self.check_is_a_file(path, change.before.as_ref().map(|node| node.stat.file_type))?;
        match change.before.as_ref().filter(|node| node.content().is_some()) {
            Some(file) => write_saved_file(file, output, path, &objects),
            None => Err(Error::NotInAnyBackup { path: self.relative(path), next: None }),
        }
    }

    fn check_is_a_file(&self, path: &Path, file_type: Option<FileType>) -> Result<()> {
        let path = self.relative(path);
        let what = match file_type {
            Some(FileType::File) => return Ok(()),
            Some(FileType::Directory) => "a folder",
            Some(FileType::Symlink) => "a symlink",
            Some(FileType::Special) => "a socket, pipe or device",
            None => return Err(Error::NoFileThen(path)),
        };
        Err(Error::NotAFileThen { path, what })
    }

    fn changes_since_moment(
        &self,
        path: &Path,
        moment: &Moment,
        objects: &Objects<'_>,
    ) -> Result<Differences> {
        let (backups, time) = match moment {
            Moment::Backup(backup) => (vec![(**backup).clone()], None),
            Moment::Time(time) => (self.list()?, Some(*time)),
        };
        let (earlier, later) = backups
            .split_at(backups.partition_point(|it| time.is_none_or(|time| it.time() <= time)));
        let last = self.first_sighting(earlier.iter().rev(), path, objects)?;
        let next = self.first_sighting(later.iter(), path, objects)?;
        let not_in_any_backup = || {
            let next = next.as_ref().filter(|next| next.root.node.is_some());
            let next = next.map(|next| (next.backup.id, next.backup.time()));
            Error::NotInAnyBackup { path: self.relative(path), next }
        };
        // With no earlier backup, a later one still serves if the path had not changed in between.
        let is_old_enough = |next: &&Sighting<'_>| {
            next.root
                .node
                .as_ref()
                .zip(time)
                .is_some_and(|(node, time)| node.stat.changed <= time.into())
        };
        let Some(base) = last.as_ref().or(next.as_ref().filter(is_old_enough)) else {
            return Err(not_in_any_backup());
        };

        let roots = [std::slice::from_ref(&base.root), &base.spares].concat();
        let (differences, _) = self.compare_with_disk(&roots, objects, &unhurried_budget())?;
        let mut changes: BTreeMap<_, _> =
            differences.into_iter().map(|change| (change.path.clone(), change)).collect();
        let mut unseen = Vec::new();
        if let Some(time) = time.map(Time::from) {
            let since_base = earlier.iter().filter(|backup| backup.id >= base.backup.id);
            let mut then = self.states_left_by(since_base, path, time, objects)?;
            // A file keeps its change time when its folder is moved, so what a later call did counts for more.
            let found_later = self.states_found_by(later, path, objects)?;
            let is_from_then = |change: &FileChange| {
                was_so_by(change, time) && !found_later.contains_key(&change.path)
            };
            if let Some(next) = &next {
                let between = self.compare_snapshots(
                    std::slice::from_ref(&base.root),
                    std::slice::from_ref(&next.root),
                    objects,
                )?;
                then.extend(between.into_iter().filter(is_from_then).map(|it| (it.path, it.after)));
            }
            for (path, state) in &found_later {
                if state.as_ref().is_some_and(|node| node.stat.changed <= time) {
                    then.insert(path.clone(), state.clone());
                }
            }
            for (path, state) in then {
                changes
                    .entry(path.clone())
                    .or_insert_with(|| FileChange::new(path, None, None))
                    .before = state;
            }
            changes.retain(|path, change| {
                if !is_from_then(change) {
                    return true;
                }
                // Its log is to be read against this file, and not against the one in the backup.
                change.before.clone_from(&change.after);
                sqlite::is_database(path)
            });
            changes.retain(|path, change| {
                let was_moved_here = found_later.get(path).is_some_and(Option::is_none);
                let is_unseen =
                    change.before.is_none() && !was_moved_here && self.was_born_by(path, time);
                if is_unseen && !path.is_dir() {
                    unseen.push(path.clone());
                }
                !is_unseen
            });
        }
        if unseen == [path] {
            return Err(not_in_any_backup());
        }
        let was_there = changes.get(path).is_some_and(|change| change.before.is_some());
        if !was_there && sys::stat(path).is_err() {
            return Err(Error::NoFileThen(self.relative(path)));
        }
        let source = Source::of_files(base.backup, changes.into_values().collect());
        Ok(Differences { source, unseen })
    }

    fn was_born_by(&self, path: &Path, time: Time) -> bool {
        self.birth_of(path).is_ok_and(|born| Time::from(born) <= time)
    }

    /// For each path at or below `top` that one of `backups` changed, how the first of them found it.
    fn states_found_by(
        &self,
        backups: &[Backup],
        top: &Path,
        objects: &Objects<'_>,
    ) -> Result<BTreeMap<PathBuf, Option<Node>>> {
        let mut states = BTreeMap::new();
        for backup in backups.iter().filter(|backup| backup.outcome.is_some()) {
            for change in if_sound(self.file_changes(backup, objects))?.unwrap_or_default() {
                if change.path.starts_with(top) {
                    states.entry(change.path).or_insert(change.before);
                }
            }
        }
        Ok(states)
    }

    /// The first of `backups` that can tell what was at `path`.
    fn first_sighting<'a>(
        &self,
        backups: impl Iterator<Item = &'a Backup>,
        path: &Path,
        objects: &Objects<'_>,
    ) -> Result<Option<Sighting<'a>>> {
        for backup in backups {
            let Some(snapshot) = if_sound(objects.value::<Snapshot>(backup.before))? else {
                continue;
            };
            let Some(node) = snapshot.find(path, &self.project, objects)? else { continue };
            if node.as_ref().is_some_and(|node| node.is_directory() && node.listing().is_none()) {
                continue;
            }
            let reach = if path == self.project { Reach::Checkpoint } else { Reach::Tree };
            let root = Root { spot: StoredPath::new(path, &self.project), reach, node };
            let mut spares = snapshot.roots;
            spares.retain(|spare| {
                let top = spare.spot.path(&self.project);
                matches!(spare.reach, Reach::History(_)) && top != path && top.starts_with(path)
            });
            return Ok(Some(Sighting { backup, root, spares }));
        }
        Ok(None)
    }

    /// How the commands of `backups` had left each path at or below `top`, by `time`.
    fn states_left_by<'a>(
        &self,
        backups: impl Iterator<Item = &'a Backup>,
        top: &Path,
        time: Time,
        objects: &Objects<'_>,
    ) -> Result<BTreeMap<PathBuf, Option<Node>>> {
        let mut finished: Vec<_> = backups.filter(|backup| backup.outcome.is_some()).collect();
        finished.sort_by_key(|backup| backup.ended());
        let mut states = BTreeMap::new();
        let mut positions = HashMap::new();
        for backup in finished {
            let had_ended = backup.ended().is_none_or(|ended| ended <= time);
            for change in if_sound(self.file_changes(backup, objects))?.unwrap_or_default() {
                let newest_known =
                    states.get(&change.path).and_then(|state: &Option<Node>| state.as_ref());
                let position = change.position(backup.id);
                // A turn ends after its calls, and yet its own change may have come before theirs.
                let is_stale = backup.origin.is_a_turn()
                    && match newest_known.zip(change.after.as_ref()) {
                        Some((known, after)) => known.stat.changed > after.stat.changed,
                        None => positions.get(&change.path).is_some_and(|known| *known > position),
                    };
                if change.path.starts_with(top)
                    && (had_ended || was_so_by(&change, time))
                    && !is_stale
                {
                    positions.insert(change.path.clone(), position);
                    states.insert(change.path, change.after);
                }
            }
        }
        Ok(states)
    }
}

/// Whether what a change left was already there, untouched since, at `time`.
fn was_so_by(change: &FileChange, time: Time) -> bool {
    change.after.as_ref().is_some_and(|node| node.stat.changed <= time)
}
