//! The plan for everything but files: repositories, databases, and what a supervisor only hands over.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::compose::oldest_first;
use super::files::FilePlan;
use super::select::is_under_any;
use super::{Edit, EditKind, Force, Leftover, Obstacle, Request, Restore, Source};
use crate::changes::FileChange;
use crate::database::{self, DatabasePlan, TimedCopy};
use crate::error::Result;
use crate::git::{self, GitPlan, TimedPart};
use crate::objects::{Blob, Objects};
use crate::stored::{Owner, Part, PartRestore, format};
use crate::{Store, sys};

/// What a restore does to repositories and databases.
pub(super) struct PartPlan {
    repositories: Vec<GitPlan>,
    databases: Vec<DatabasePlan>,
    supplied: Vec<PartRestore>,
    /// Changes that are kept because they may be anybody's, a line each.
    unsure: Vec<String>,
}

impl PartPlan {
    pub(super) fn new(request: &Request, store: &Store, objects: &Objects<'_>) -> Result<Self> {
        let project = &store.project;
        let force = request.force != Force::Never;
        let has_no_doubts = force || !request.paths.is_empty();
        let mut repositories = Vec::new();
        let mut databases = Vec::new();
        let mut supplied = Vec::new();
        let mut unsure = Vec::new();
        let mut unsure_repositories = Vec::new();
        let mut wiped = HashSet::new();
        for source in &request.sources {
            for part in &source.parts {
                if let Part::Git(git) = part
                    && (git.is_mended_by(&source.changes, project, objects)
                        || git.location(project, objects).is_ok_and(|it| wiped.contains(&*it)))
                {
                    continue;
                }
                if source.has_unsure_parts && !has_no_doubts && !part.is_targeted() {
                    // Every other kind of part is targeted.
                    unsure_repositories.extend(part.as_git());
                    continue;
                }
                match part {
                    Part::Git(part) => {
                        repositories.push(TimedPart { part, during: source.during.clone() });
                    }
                    Part::Database(database) if source.may_not_have_run && !force => {
                        if request.paths.is_empty() {
                            unsure.extend(database.change(objects)?);
                        }
                    }
                    Part::Database(database) => {
                        let mut during = source.during.clone();
                        // A turn also lasts through the time between its calls, which is the user's.
                        if source.is_a_turn {
                            during.end = during.start;
                        }
                        databases.push(TimedCopy { part: *database, during });
                    }
                    Part::Supplied { what, data } => supplied.push(hand_over(what, *data, store)?),
                }
            }
            if !source.is_a_turn && request.paths.is_empty() {
                wiped.extend(wiped_repositories(source));
            }
        }
        let all_parts = request.sources.iter().flat_map(|source| &source.repositories);
        let terms = git::Terms {
            all_parts: &all_parts.collect::<Vec<_>>(),
            paths: &request.paths,
            force,
            pushes_back: request.pushes_back,
            new_checkouts: &new_checkouts(request),
        };
        let repositories = git::plan(&repositories, &terms, project, objects);
        for part in unsure_repositories {
            unsure.extend(git::left_by(&repositories, part, project, objects).unwrap_or_default());
        }
        Ok(Self {
            repositories,
            databases: database::plan(&databases, &request.paths, force, project, objects)?,
            supplied,
            unsure,
        })
    }

    /// `HEAD` and the files that changed with it go back together, or the next commit would undo
    /// a branch's work. Holds back one side where the other must stay, and says whether it did.
    pub(super) fn keep_heads_with_their_files(&mut self, files: &mut FilePlan<'_>) -> bool {
        let mut has_changed = false;
        for repository in &mut self.repositories {
            let paths = repository.files_with_head().to_vec();
            if !repository.is_head_kept() && paths.iter().any(|path| files.is_left(path)) {
                repository.keep_head();
            }
            if repository.is_head_kept() {
                for path in paths {
                    has_changed |= files.hold_back(&path, Obstacle::GoesWith("HEAD".to_owned()));
                }
            }
        }
        has_changed
    }

    /// Hands over the parts to restore, and the lines that describe them.
    pub(super) fn add_to(self, restore: &mut Restore<'_>) {
        let edit = |what| Edit { kind: EditKind::Other, what };

        for repository in self.repositories {
            let steps = repository.steps();
            for what in repository.conflicts() {
                let why = Obstacle::Explained { can_be_forced: repository.can_be_forced() };
                restore.leftovers.push(Leftover { what, why });
            }
            restore.remarks.extend(repository.remarks());
            if !steps.is_empty() {
                restore.edits.extend(steps.into_iter().map(edit));
                restore.parts.push(PartRestore::Git(repository.into_restore()));
            }
        }
        for database in self.databases {
            match database {
                DatabasePlan::Restore { restore: database, line } => {
                    restore.edits.push(edit(line));
                    restore.parts.push(PartRestore::Database(database));
                }
                DatabasePlan::LaterWork(what) => {
                    restore.leftovers.push(Leftover { what, why: Obstacle::LaterWork })
                }
                DatabasePlan::Impossible(what) => {
                    restore.leftovers.push(Leftover::explained(what));
                }
            }
        }
        for part in self.supplied {
            let PartRestore::Supplied { what, export } = &part else { continue };
            let line = format!("agent-supplied, so put it back from the agent's account: {what}");
            restore.leftovers.push(Leftover::explained(line));
            if let Some((_, file)) = export {
                restore.edits.push(edit(format!("write the copy of {what} to {}", file.display())));
                restore.parts.push(part);
            }
        }
        for what in self.unsure {
            restore.leftovers.push(Leftover { what, why: Obstacle::Unsure });
        }
    }
}

/// A call that names git's settings has them saved as a file, and its turn has them key by key. The
/// file would clash with any other change to a setting, so where there is one, only the keys go back.
pub(super) fn leave_settings_to_git(request: &mut Request, project: &Path, objects: &Objects<'_>) {
    let is_settings = |change: &FileChange| {
        change.path.ends_with(".git/config") && change.before.is_some() && change.after.is_some()
    };
    let is_named = request.sources.iter().flat_map(|source| &source.changes).any(is_settings);
    if !is_named || !request.paths.is_empty() {
        return;
    }
    let mut writers = Vec::new();
    for source in &request.sources {
        for git in source.parts.iter().filter_map(Part::as_git) {
            if !source.has_unsure_parts || git.is_targeted() {
                for file in git.files_of_changed_settings(project, objects).unwrap_or_default() {
                    writers.push((file, source.during.clone()));
                }
            }
        }
    }
    for source in &mut request.sources {
        let began = source.during.start;
        source.changes.retain(|change| {
            let of_this_file = || writers.iter().filter(|(file, _)| *file == change.path);
            if !is_settings(change) || !of_this_file().any(|(_, during)| during.contains(&began)) {
                return true;
            }
            let as_left = change.after.as_ref().map(|after| after.stat);
            of_this_file().count() == 1 && sys::stat(&change.path).ok() == as_left
        });
    }
}

/// The chosen folders that had no `.git` until one of the commands made it.
fn new_checkouts(request: &Request) -> Vec<&Path> {
    let mut first_changes = HashMap::new();
    for change in oldest_first(&request.sources, |change| change.path.ends_with(".git")) {
        first_changes.entry(&change.path).or_insert(change);
    }
    let mut tops = Vec::new();
    for change in first_changes.into_values() {
        let is_chosen = request.paths.is_empty() || is_under_any(&change.path, &request.paths);
        if is_chosen && change.before.is_none() && change.owner == Owner::Call {
            tops.extend(change.path.parent());
        }
    }
    tops
}

/// The folders whose `.git` a call emptied of objects and refs. It comes back as files, so what
/// later calls did in the repository that took its place needs no steps in git.
fn wiped_repositories(source: &Source) -> Vec<&Path> {
    let mut without_objects = HashSet::new();
    let mut without_refs = HashSet::new();
    for change in source.changes.iter().filter(|change| change.before.is_some()) {
        let Some(git) = change.path.ancestors().find(|it| it.ends_with(".git")) else { continue };
        let is_in = |name: &str| change.path.starts_with(git.join(name));
        if is_in("objects") && change.after.is_none() {
            without_objects.extend(git.parent());
        } else if is_in("refs/heads") || is_in("packed-refs") || is_in("reftable") {
            without_refs.extend(git.parent());
        }
    }
    without_objects.intersection(&without_refs).copied().collect()
}

fn hand_over(what: &str, data: Option<Blob>, store: &Store) -> Result<PartRestore> {
    let name = blake3::hash(&format::encode(&data)?).to_hex();
    let file = store.folder.join("dumps").join(&name[..16]);
    Ok(PartRestore::Supplied { what: what.to_owned(), export: data.map(|data| (data, file)) })
}
