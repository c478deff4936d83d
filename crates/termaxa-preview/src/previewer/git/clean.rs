//! `git clean`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gix::bstr::{BString, ByteSlice};
use termaxa_parse::{FileOp, place_of_deleted};

use super::pathspec::{Kind, Pathspec};
use crate::previewer::Previewer;
use crate::repo::{Repository, join};
use crate::{GitLoss, Machine, PathImpact, Recoverability};

/// What a clean's flags ask for.
#[derive(Clone, Copy)]
pub(super) struct Takes {
    pub(super) untracked: bool,
    pub(super) ignored: bool,
    pub(super) directories: bool,
    pub(super) repositories: bool,
}

impl Takes {
    /// Without `-d`, only `-X` looks inside a directory that holds nothing tracked.
    fn spares_untracked_directories(self) -> bool {
        self.untracked && !self.directories
    }
}

impl Previewer<'_> {
    pub(super) fn clean(
        &mut self,
        repository: &Repository,
        directory: &Path,
        chosen: Pathspec,
        takes: Takes,
    ) {
        // A pathspec can lead out of the working directory.
        let mut start = Vec::new();
        if chosen.is_everything() {
            start = repository.relative(directory).unwrap_or_default();
        }
        let is_untracked = !start.is_empty() && !repository.tracks(&start);
        if is_untracked && takes.spares_untracked_directories() {
            return;
        }
        let mut sweep = Sweep {
            repository,
            machine: self.machine,
            chosen,
            takes,
            deadline: self.counting_deadline(),
            stopped: false,
            found: Vec::new(),
            build_folders: Vec::new(),
        };
        sweep.take_from(&start);
        sweep.found.sort_unstable();

        for folder in &sweep.build_folders {
            self.salvage_from(folder);
        }
        let first = self.impact.paths.len();
        let mut paths = Vec::new();
        for relative in sweep.found {
            let path = repository.absolute(&relative);
            let place = place_of_deleted(&path, self.machine);
            if !self.is_disposable(place, Some(&path)) {
                self.add_path(PathImpact::new(path, FileOp::Delete, place));
                paths.push(relative.to_path_lossy().into_owned());
            }
        }
        if paths.is_empty() && !sweep.stopped {
            return;
        }
        let mut recoverability = self.worst_since(first);
        if sweep.stopped {
            recoverability = recoverability.max(Recoverability::Unknown);
        }
        self.add_loss(repository, GitLoss::Untracked { paths }, recoverability);
    }
}

/// A search for what a clean removes.
struct Sweep<'a> {
    repository: &'a Repository,
    machine: &'a Machine<'a>,
    chosen: Pathspec,
    takes: Takes,
    deadline: Instant,
    stopped: bool,
    found: Vec<BString>,
    /// The rebuildable folders that go. They are not entered, and are no loss as a whole.
    build_folders: Vec<PathBuf>,
}

impl Sweep<'_> {
    /// Adds what goes in a directory, and says whether that is all of it.
    fn take_from(&mut self, directory: &[u8]) -> bool {
        if Instant::now() > self.deadline {
            self.stopped = true;
            return false;
        }
        let Ok(entries) = fs::read_dir(self.repository.absolute(directory)) else { return false };
        let mut all_goes = true;
        for entry in entries.flatten() {
            let name = entry.file_name();
            let path = join(directory, name.as_encoded_bytes());
            all_goes &= if name == ".git" || self.repository.is_indexed(&path) {
                false
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.take_subdirectory(path)
            } else {
                self.take(path, Kind::File)
            };
        }
        all_goes
    }

    /// Adds a path if it goes, and says whether it does.
    fn take(&mut self, path: BString, kind: Kind) -> bool {
        let goes = self.is_taken(&path, kind);
        if goes {
            self.found.push(path);
        }
        goes
    }

    /// Adds a directory, or what goes in it, and says whether all of it goes.
    fn take_subdirectory(&mut self, path: BString) -> bool {
        if !self.chosen.may_include_within(&path) {
            return false;
        }
        if self.repository.tracks(&path) {
            self.take_from(&path);
            return false;
        }
        if self.takes.spares_untracked_directories() {
            return false;
        }
        if !self.takes.ignored && self.is_ignored(&path, Kind::Directory) {
            return false;
        }
        let absolute = self.repository.absolute(&path);
        let is_repository = Repository::at(&absolute).is_some();
        if is_repository {
            return self.takes.repositories && self.take(path, Kind::Directory);
        }
        if self.machine.is_rebuildable(&absolute) {
            if self.takes.ignored {
                self.build_folders.push(absolute);
            }
            return self.takes.ignored;
        }
        let first = self.found.len();
        if !self.take_from(&path) {
            return false;
        }
        let was_emptied = self.found.len() > first && self.chosen.includes(&path, Kind::Directory);
        if !was_emptied && !self.is_taken(&path, Kind::Directory) {
            return false;
        }
        // The directory stands for all that was in it.
        self.found.truncate(first);
        if self.takes.directories {
            self.found.push(path);
        }
        true
    }

    fn is_taken(&mut self, path: &[u8], kind: Kind) -> bool {
        if !self.chosen.includes(path, kind) {
            return false;
        }
        let takes_everything = self.takes.untracked && self.takes.ignored;
        takes_everything || self.is_ignored(path, kind) == self.takes.ignored
    }

    fn is_ignored(&self, path: &[u8], kind: Kind) -> bool {
        self.repository.is_excluded(path, kind == Kind::Directory)
    }
}
