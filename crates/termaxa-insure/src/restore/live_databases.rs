//! A SQLite database can come back as files or through SQLite. This chooses, for each one.
//!
//! Files come back byte for byte, which is best while nobody has the database open. Otherwise only
//! SQLite itself can change it safely, so the saved files are turned into a copy that SQLite loads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compose::oldest_first;
use super::in_use::OpenFiles;
use super::{Request, Source};
use crate::backup::{is_missing, unhurried_budget};
use crate::changes::FileChange;
use crate::database::sqlite::{self, StoredFiles};
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Body, Digest, Node, Owner, Part, Snapshot};
use crate::{Store, sys};

/// One database that a restore concerns.
struct Database<'a> {
    path: PathBuf,
    files: [PathBuf; 4],
    project: &'a Path,
    objects: &'a Objects<'a>,
}

/// A copy that SQLite made for a call whose backup does not have the database's files.
struct LoneCopy {
    /// The call's position among the sources.
    source: usize,
    /// The copy's position among that call's parts.
    part: usize,
    before: Digest,
    after: Option<Digest>,
}

/// Leaves each database in `request` either among the files or among the parts. Returns those among
/// the parts that have a change of mode left among the files.
pub(super) fn choose_the_way(
    request: &mut Request,
    open_files: &OpenFiles,
    store: &Store,
    objects: &Objects<'_>,
) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for change in request.sources.iter().flat_map(|source| &source.changes) {
        let path = sqlite::database_of(&change.path);
        if change.before.is_some() || path != change.path {
            paths.push(path);
        }
    }
    for part in request.sources.iter().flat_map(|source| &source.parts) {
        if let Part::Database(database) = part {
            paths.extend(database.file(&store.project, objects)?);
        }
    }
    paths.sort();
    paths.dedup();
    let sources = &mut request.sources;
    let mut with_modes = Vec::new();
    for path in paths {
        let database =
            Database { files: sqlite::files_of(&path), path, project: &store.project, objects };
        if !database.settle_lone_copies(sources)?
            && database.must_go_through_sqlite(sources, open_files)?
        {
            let change_of_mode = database.change_of_mode(sources);
            if database.turn_files_into_parts(sources)? {
                if let Some((change, source)) = change_of_mode.zip(sources.last_mut()) {
                    source.changes.push(change);
                    with_modes.push(database.path);
                }
                continue;
            }
        }
        for source in sources.iter_mut() {
            if let Some(position) = database.part_in(source)?
                && database.changes_in(source).next().is_some()
            {
                source.parts.remove(position);
            }
        }
    }
    Ok(with_modes)
}

impl Database<'_> {
    /// A turn's checkpoints see again, as a change to files, what the lone copies of its calls tell.
    /// This keeps one of the two accounts. The copies are the more exact, but SQLite cannot make a
    /// file come or go. Says whether it is the files.
    fn settle_lone_copies(&self, sources: &mut [Source]) -> Result<bool> {
        let copies = self.lone_copies(sources)?;
        let turn_of = |copy: &LoneCopy| {
            let began = sources[copy.source].during.start;
            sources.iter().rposition(|turn| {
                turn.is_a_turn
                    && turn.during.contains(&began)
                    && self.changes_in(turn).next().is_some()
            })
        };
        let turns: Vec<usize> = copies.iter().filter_map(turn_of).collect();
        if turns.is_empty() {
            return Ok(false);
        }
        let comes_or_goes = self.was_created(sources) || is_missing(&self.path);
        if !comes_or_goes || turns.len() < copies.len() {
            for turn in turns {
                sources[turn].changes.retain(|change| !self.files.contains(&change.path));
            }
            return Ok(false);
        }
        for turn in BTreeSet::from_iter(turns) {
            for change in &mut sources[turn].changes {
                if let Some(owner) = self.owner_by_copies(change, &copies) {
                    change.owner = owner;
                }
            }
        }
        for copy in copies {
            sources[copy.source].parts.remove(copy.part);
        }
        Ok(true)
    }

    /// Those of the commands that changed it, or may have.
    fn lone_copies(&self, sources: &[Source]) -> Result<Vec<LoneCopy>> {
        let mut copies = Vec::new();
        for (position, source) in sources.iter().enumerate() {
            if let Some(part) = self.part_in(source)?
                && let Part::Database(database) = &source.parts[part]
                && self.changes_in(source).next().is_none()
            {
                let (before, after) = database.digests(self.objects)?;
                if after != Some(before) {
                    copies.push(LoneCopy { source: position, part, before, after });
                }
            }
        }
        Ok(copies)
    }

    /// A turn's change to the file is its calls' alone if their copies lead from its start to its end.
    fn owner_by_copies(&self, change: &FileChange, copies: &[LoneCopy]) -> Option<Owner> {
        if change.path != self.path {
            return None;
        }
        let digest = |node: &Option<Node>| {
            let content = node.as_ref()?.content()?;
            sqlite::digest_of_file(&self.path, content, self.objects, unhurried_budget().deadline)
                .ok()
        };
        let mut state = digest(&change.before)?;
        let end = digest(&change.after)?;
        for copy in copies {
            if state != end && copy.before == state {
                state = copy.after.unwrap_or(end);
            }
        }
        Some(if state == end { Owner::Call } else { Owner::Unsure })
    }

    fn must_go_through_sqlite(&self, sources: &[Source], open_files: &OpenFiles) -> Result<bool> {
        if !sqlite::is_database(&self.path) {
            return Ok(false);
        }
        let has_a_log = sqlite::logs_of(&self.path).iter().any(|log| !is_missing(log));
        if has_a_log || open_files.user_of_database(&self.files).is_some() {
            return Ok(true);
        }
        for source in sources {
            if self.part_in(source)?.is_some() && self.changes_in(source).all(keeps_the_content) {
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

    /// What the commands did to the mode of its file, as a change of nothing else.
    fn change_of_mode(&self, sources: &[Source]) -> Option<FileChange> {
        let mode = |node: &Option<Node>| node.as_ref().map(|node| node.stat.mode);
        let mut changes = self.history_of_its_file(sources);
        changes.retain(|change| change.owner != Owner::Outside);
        let first = changes.iter().find(|change| mode(&change.before) != mode(&change.after))?;
        let after = changes.last()?.after.clone()?;
        let mut before = after.clone();
        before.stat.mode = mode(&first.before).filter(|old| *old != after.stat.mode)?;
        let change = FileChange::new(self.path.clone(), Some(before), Some(after));
        Some(FileChange { owner: first.owner, ..change })
    }

    fn was_created(&self, sources: &[Source]) -> bool {
        self.history_of_its_file(sources).first().is_some_and(|change| change.before.is_none())
    }

    /// Oldest first.
    fn history_of_its_file<'s>(&self, sources: &'s [Source]) -> Vec<&'s FileChange> {
        oldest_first(sources, |change| change.path == self.path)
    }

    /// Whether a turn saw only what others did to it between the calls, such as closing it.
    fn has_only_others_changes(&self, turn: &Source) -> bool {
        let is_others = |change: &FileChange| change.owner == Owner::Outside;
        // Nobody can tell who removed a log, since that leaves no time behind.
        let removes_a_log =
            |change: &FileChange| change.path != self.path && change.after.is_none();
        let index = sqlite::index_of(&self.path);
        let changes = || self.changes_in(turn).filter(|change| change.path != index);
        turn.is_a_turn
            && changes().any(is_others)
            && changes().all(|change| is_others(change) || removes_a_log(change))
    }

    /// Says whether it could. If not, the sources are as they were.
    fn turn_files_into_parts(&self, sources: &mut [Source]) -> Result<bool> {
        let writer = self.objects.writer()?;
        let mut new_parts = Vec::new();
        let has_a_calls_change =
            sources.iter().any(|it| !it.is_a_turn && self.changes_in(it).next().is_some());
        let was_created = self.was_created(sources);
        for (position, source) in sources.iter().enumerate() {
            let index = sqlite::index_of(&self.path);
            if self.part_in(source)?.is_some() || self.changes_in(source).all(|it| it.path == index)
            {
                continue;
            }
            // The digests tell whether they wrote any rows.
            if has_a_calls_change && self.has_only_others_changes(source) {
                continue;
            }
            let Some([before, after]) = self.stored_files(source)? else { return Ok(false) };
            // Where an earlier command removed it, that one's copy is the one to come back.
            let makes_it_anew = !was_created
                && self.changes_in(source).any(|it| it.path == self.path && it.before.is_none());
            if !makes_it_anew && before.iter().all(|(file, _)| *file != self.path) {
                return Ok(false);
            }
            let follows = self.changes_in(source).filter_map(|change| change.follows).max();
            let position = sources.iter().position(|it| Some(it.id) == follows).unwrap_or(position);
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
        Ok(Some(sides))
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

fn keeps_the_content(change: &FileChange) -> bool {
    Node::same_content_or_both_absent(change.before.as_ref(), change.after.as_ref())
}
