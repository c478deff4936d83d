//! A SQLite database can come back as files or through SQLite. This chooses, for each one.
//!
//! Files come back byte for byte, which is best while nobody has the database open. Otherwise only
//! SQLite itself can change it safely, so the saved files are turned into a copy that SQLite loads.

use std::path::{Path, PathBuf};

use super::in_use::OpenFiles;
use super::select::is_under_any;
use super::{Leftover, Request, Source, shown};
use crate::backup::{is_missing, unhurried_budget};
use crate::changes::FileChange;
use crate::database::sqlite::{self, StoredFiles};
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Body, Node, Owner, Part, Snapshot};
use crate::{Store, sys};

/// One database that a restore concerns.
struct Database<'a> {
    path: PathBuf,
    files: [PathBuf; 4],
    project: &'a Path,
    objects: &'a Objects<'a>,
}

/// Leaves each database in `request` either among the files or among the parts. Returns what SQLite
/// cannot put back.
pub(super) fn choose_the_way(
    request: &mut Request,
    open_files: &OpenFiles,
    store: &Store,
    objects: &Objects<'_>,
) -> Result<Vec<Leftover>> {
    let mut paths = Vec::new();
    for change in request.sources.iter().flat_map(|source| &source.changes) {
        let path = sqlite::database_of(&change.path);
        if change.before.is_some() || path != change.path {
            paths.push(path);
        }
    }
    paths.sort();
    paths.dedup();
    let mut leftovers = Vec::new();
    for path in paths {
        let database =
            Database { files: sqlite::files_of(&path), path, project: &store.project, objects };
        if database.must_go_through_sqlite(&request.sources, open_files)? {
            let changed_mode = database.changed_mode(request);
            if database.turn_files_into_parts(&mut request.sources)? {
                leftovers.extend(changed_mode);
                continue;
            }
        }
        for source in &mut request.sources {
            if let Some(position) = database.part_in(source)?
                && database.changes_in(source).next().is_some()
            {
                source.parts.remove(position);
            }
        }
    }
    Ok(leftovers)
}

impl Database<'_> {
    fn must_go_through_sqlite(&self, sources: &[Source], open_files: &OpenFiles) -> Result<bool> {
        if !sqlite::is_database(&self.path) {
            return Ok(false);
        }
        let has_a_log = sqlite::logs_of(&self.path).iter().any(|log| !is_missing(log));
        if has_a_log || open_files.user_of_database(&self.files).is_some() {
            return Ok(true);
        }
        for source in sources {
            if self.part_in(source)?.is_some() && self.changes_in(source).next().is_none() {
                return Ok(true);
            }
        }
        // Closing a database folds its log into it, which changes every byte and no row.
        let changes: Vec<_> = sources.iter().flat_map(|source| self.changes_in(source)).collect();
        let is_untouched = |change: &FileChange| match (&change.after, sys::stat(&change.path)) {
            (Some(after), Ok(now)) => now.is_still(&after.stat),
            (after, now) => after.is_none() && now.is_err(),
        };
        let is_last_at_its_path = |position: usize| {
            changes[position + 1..].iter().all(|later| later.path != changes[position].path)
        };
        let last_changes = (0..changes.len()).filter(|position| is_last_at_its_path(*position));
        Ok(!last_changes.map(|position| changes[position]).all(is_untouched))
    }

    /// Names the file's old mode, if a command changed it and it is not back.
    fn changed_mode(&self, request: &Request) -> Option<Leftover> {
        if !request.paths.is_empty() && !is_under_any(&self.path, &request.paths) {
            return None;
        }
        let now = sys::stat(&self.path).ok()?.mode;
        for change in request.sources.iter().flat_map(|source| &source.changes) {
            if change.path == self.path
                && change.owner != Owner::Outside
                && let (Some(before), Some(after)) = (&change.before, &change.after)
                && before.stat.mode != after.stat.mode
            {
                let was = before.stat.mode;
                if was == now {
                    return None;
                }
                let name = shown(&self.path, self.project);
                return Some(Leftover::explained(format!(
                    "{name} keeps its new mode, since the database has been in use; it was {was:o}"
                )));
            }
        }
        None
    }

    /// Says whether it could. If not, the sources are as they were.
    fn turn_files_into_parts(&self, sources: &mut [Source]) -> Result<bool> {
        let writer = self.objects.writer()?;
        let mut new_parts = Vec::new();
        for (position, source) in sources.iter().enumerate() {
            let index = sqlite::index_of(&self.path);
            if self.part_in(source)?.is_some() || self.changes_in(source).all(|it| it.path == index)
            {
                continue;
            }
            let Some([before, after]) = self.stored_files(source)? else { return Ok(false) };
            let deadline = unhurried_budget().deadline;
            match sqlite::part_from_files(
                &self.path,
                [&before, &after],
                self.project,
                &writer,
                deadline,
            ) {
                Ok(part) => new_parts.push((position, part)),
                Err(crate::Error::Database(_)) => return Ok(false),
                Err(error) => return Err(error),
            }
        }
        writer.commit()?;
        for (position, part) in new_parts {
            sources[position].parts.push(Part::Database(part));
        }
        for source in sources {
            source.changes.retain(|change| !self.files.contains(&change.path));
        }
        Ok(true)
    }

    /// The database's files before and after a source's command, if the backup has them all and the
    /// change is surely that command's.
    fn stored_files(&self, source: &Source) -> Result<Option<[StoredFiles; 2]>> {
        if self.changes_in(source).any(|change| change.owner != Owner::Call) {
            return Ok(None);
        }
        let snapshot: Snapshot = self.objects.value(source.snapshot)?;
        let mut sides = [StoredFiles::new(), StoredFiles::new()];
        for file in self.files.iter().filter(|file| **file != sqlite::index_of(&self.path)) {
            let unchanged = snapshot.find(file, self.project, self.objects)?.flatten();
            let nodes = match self.changes_in(source).find(|change| change.path == *file) {
                Some(change) => [&change.before, &change.after],
                None => [&unchanged, &unchanged],
            };
            for (side, node) in sides.iter_mut().zip(nodes) {
                match node {
                    None => {}
                    Some(Node { body: Body::File { content, extents: None }, .. }) => {
                        side.push((file.clone(), *content))
                    }
                    Some(_) => return Ok(None),
                }
            }
        }
        let existed_before = sides[0].iter().any(|(file, _)| *file == self.path);
        Ok(if existed_before { Some(sides) } else { None })
    }

    fn changes_in<'s>(&self, source: &'s Source) -> impl Iterator<Item = &'s FileChange> {
        source.changes.iter().filter(|change| self.files.contains(&change.path))
    }

    /// The position among a source's parts of its copy of this database.
    fn part_in(&self, source: &Source) -> Result<Option<usize>> {
        for (position, part) in source.parts.iter().enumerate() {
            if let Part::Database(database) = part
                && database.file(self.project, self.objects)?.as_ref() == Some(&self.path)
            {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}
