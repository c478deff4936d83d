//! `git clean`.

use std::fs;
use std::path::Path;
use std::time::Instant;

use gix::bstr::{BString, ByteSlice};
use termaxa_parse::{FileOp, place_of_deleted};

use super::pathspec::Pathspec;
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
        let start = repository.relative(directory).filter(|_| chosen.is_everything());
        let is_untracked = |start: &Vec<u8>| !start.is_empty() && !repository.tracks(start);
        if takes.spares_untracked_directories() && start.as_ref().is_some_and(is_untracked) {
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
        };
        sweep.directory(&start.unwrap_or_default());
        sweep.found.sort_unstable();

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
        if !paths.is_empty() || sweep.stopped {
            let least =
                if sweep.stopped { Recoverability::Unknown } else { Recoverability::Insurable };
            self.add_loss(
                repository,
                GitLoss::Untracked { paths },
                self.worst_since(first).max(least),
            );
        }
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
}

impl Sweep<'_> {
    /// Adds what goes in a directory, and says whether that is all of it.
    fn directory(&mut self, directory: &[u8]) -> bool {
        self.stopped |= Instant::now() > self.deadline;
        let entries = fs::read_dir(self.repository.absolute(directory));
        let Some(entries) = entries.ok().filter(|_| !self.stopped) else { return false };
        let mut all_goes = true;
        for entry in entries.flatten() {
            let name = entry.file_name();
            let path = join(directory, name.as_encoded_bytes());
            all_goes &= name != ".git"
                && !self.repository.is_indexed(&path)
                && match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    true => self.subdirectory(path),
                    false => self.take(path, false),
                };
        }
        all_goes
    }

    fn take(&mut self, path: BString, is_directory: bool) -> bool {
        let goes = self.is_taken(&path, is_directory);
        if goes {
            self.found.push(path);
        }
        goes
    }

    fn subdirectory(&mut self, path: BString) -> bool {
        if !self.chosen.may_include_within(&path) {
            return false;
        }
        if self.repository.tracks(&path) {
            self.directory(&path);
            return false;
        }
        let absolute = self.repository.absolute(&path);
        let stays_whole = self.takes.spares_untracked_directories()
            || !self.takes.ignored && self.repository.is_excluded(&path, true)
            || !self.takes.repositories && Repository::at(&absolute).is_some();
        if stays_whole {
            return false;
        }
        if self.machine.is_rebuildable(&absolute) {
            return self.takes.ignored;
        }
        if Repository::at(&absolute).is_some() {
            return self.take(path, true);
        }
        let first = self.found.len();
        let emptied = self.directory(&path);
        let goes = emptied
            && (self.is_taken(&path, true)
                || self.found.len() > first && self.chosen.includes(&path, true));
        if goes {
            self.found.truncate(first);
            self.found.extend(self.takes.directories.then_some(path));
        }
        goes
    }

    fn is_taken(&mut self, path: &[u8], is_directory: bool) -> bool {
        let Takes { untracked, ignored, .. } = self.takes;
        self.chosen.includes(path, is_directory)
            && (untracked && ignored || self.repository.is_excluded(path, is_directory) == ignored)
    }
}
