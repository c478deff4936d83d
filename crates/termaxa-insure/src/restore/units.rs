//! Files that make sense only together, and so come back whole or not at all.
//!
//! Half of one repository and half of another is neither, and the same goes for a database.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use termaxa_preview::markers::{BARE_REPOSITORY, DATA_FOLDERS, OTHER_VERSION_CONTROL};
use termaxa_preview::repo::Repository;

use super::compose::History;
use super::in_use::OpenFiles;
use crate::backup::is_missing;
use crate::database::sqlite;
use crate::git;

/// What even a look at a repository rewrites, as `git status` does the index.
const REWRITTEN_BY_READERS: [&str; 4] = ["index", "cache", "wcache", "blackbox.log"];
/// What is left in a repository once an undo has taken a commit back, or an editor has fetched.
const TRACES_IN_GIT: [&str; 6] =
    ["objects", "logs", "COMMIT_EDITMSG", "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE"];

/// A set of files that belong together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit {
    /// The folder, or a SQLite database's own file.
    pub(super) top: PathBuf,
    pub(super) kind: UnitKind,
    /// Whether it is a git repository that the commands made, and that would go altogether.
    pub(super) is_new_repository: bool,
    /// Whether it is a new repository with nothing staged. Any work in it then shows in its refs.
    ignores_traces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UnitKind {
    /// A SQLite database with its logs.
    Sqlite,
    DataFolder,
    Git,
    OtherVersionControl,
}

impl Unit {
    fn new(top: PathBuf, kind: UnitKind) -> Self {
        Self { top, kind, is_new_repository: false, ignores_traces: false }
    }

    /// Takes note of what the commands did to its top.
    pub(super) fn note_history(&mut self, top: &History) {
        self.is_new_repository = self.kind == UnitKind::Git
            && top.before().is_none()
            && top.after().is_some_and(|it| it.is_directory() && it.omission().is_none());
        self.ignores_traces = self.is_new_repository
            && Repository::open(&self.top).is_some_and(|it| git::has_nothing_staged(&it));
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        match self.kind {
            UnitKind::Sqlite => sqlite::database_of(path) == self.top,
            _ => path.starts_with(&self.top),
        }
    }

    /// Those of `all` that are in it.
    pub(super) fn members<T>(&self, all: &BTreeMap<PathBuf, T>) -> Vec<PathBuf> {
        if self.kind == UnitKind::Sqlite {
            return sqlite::files_of(&self.top)
                .into_iter()
                .filter(|file| all.contains_key(file))
                .collect();
        }
        let from_the_top = all.range(self.top.clone()..).map(|(path, _)| path);
        from_the_top.take_while(|path| self.contains(path)).cloned().collect()
    }

    /// Whether a member changes without anybody's having worked in the unit.
    pub(super) fn is_volatile(&self, member: &Path) -> bool {
        match self.kind {
            UnitKind::Sqlite => member == sqlite::index_of(&self.top),
            UnitKind::DataFolder => false,
            UnitKind::Git | UnitKind::OtherVersionControl => {
                let first_name =
                    member.strip_prefix(&self.top).ok().and_then(|inside| inside.iter().next());
                let is_among = |names: &[&str]| {
                    first_name.is_some_and(|name| names.iter().any(|it| name == *it))
                };
                self.is_git_index(member)
                    || is_among(&REWRITTEN_BY_READERS)
                    || (self.ignores_traces && is_among(&TRACES_IN_GIT))
            }
        }
    }

    pub(super) fn is_git_index(&self, member: &Path) -> bool {
        self.kind == UnitKind::Git && member.ends_with("index")
    }

    /// Whether it is a git repository that git cannot read as it is now.
    pub(super) fn is_wrecked(&self) -> bool {
        self.kind == UnitKind::Git
            && Repository::open(&self.top).is_some_and(|repository| git::is_wrecked(&repository))
    }

    /// Whether a member that the commands did not change must still be as it was then. Git copes with
    /// later objects and refs beside the restored ones, but they cannot outlive their repository.
    pub(super) fn needs_every_member(&self) -> bool {
        self.kind != UnitKind::Git || self.is_new_repository || is_missing(&self.top)
    }

    /// Whether `member` is an object that later commits may need, and that does no harm by staying.
    pub(super) fn is_git_object(&self, member: &Path) -> bool {
        self.kind == UnitKind::Git && member.starts_with(self.top.join("objects"))
    }

    /// The process under which it must not be swapped.
    pub(super) fn user(&self, open_files: &OpenFiles) -> Option<String> {
        match self.kind {
            UnitKind::Sqlite => open_files.user_of_database(&sqlite::files_of(&self.top)),
            UnitKind::DataFolder => open_files.user_of_folder(&self.top),
            UnitKind::Git | UnitKind::OtherVersionControl => None,
        }
    }
}

/// The units that any of the `changed` paths belong to. Of two that nest, the outer one counts.
pub(super) fn find<T>(changed: &BTreeMap<PathBuf, T>, project: &Path) -> Vec<Unit> {
    let is_or_was_there =
        |path: &Path| changed.contains_key(path) || path.symlink_metadata().is_ok();
    let mut around_directory = HashMap::new();
    let mut units = BTreeSet::new();
    for path in changed.keys() {
        let Some(directory) = path.parent() else { continue };
        let (around, is_there) = around_directory.entry(directory).or_insert_with(|| {
            (outermost_unit(directory, project, &is_or_was_there), directory.is_dir())
        });
        if let Some(unit) = around {
            units.insert(unit.clone());
            continue;
        }
        let database = sqlite::database_of(path);
        if (database != *path && is_or_was_there(&database)) || (*is_there && has_a_log(path)) {
            units.insert(Unit::new(database, UnitKind::Sqlite));
        }
    }
    units.into_iter().collect()
}

/// A name that cannot be looked up, because it is too long or lies in a shut directory, is no log.
fn has_a_log(path: &Path) -> bool {
    sqlite::logs_of(path).iter().any(|log| log.symlink_metadata().is_ok())
}

fn outermost_unit(
    directory: &Path,
    project: &Path,
    exists: &dyn Fn(&Path) -> bool,
) -> Option<Unit> {
    let mut outermost = None;
    for folder in directory.ancestors().take_while(|folder| !project.starts_with(folder)) {
        let has_all = |names: &[&str]| names.iter().all(|name| exists(&folder.join(name)));
        let kind = if folder.ends_with(".git") || has_all(&BARE_REPOSITORY) {
            UnitKind::Git
        } else if OTHER_VERSION_CONTROL.iter().any(|name| folder.ends_with(name)) {
            UnitKind::OtherVersionControl
        } else if DATA_FOLDERS.iter().any(|names| has_all(names)) {
            UnitKind::DataFolder
        } else {
            continue;
        };
        outermost = Some(Unit::new(folder.to_owned(), kind));
    }
    outermost
}
