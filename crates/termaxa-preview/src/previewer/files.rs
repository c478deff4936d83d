//! Changes to paths, and whether the budget covers them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_parse::{Effect, FileOp, Location, Manner, Place, Step, Target, World};

use super::Previewer;
use super::tally::{Count, Limits};
use crate::{Access, Extent, PathImpact, Recoverability, Tally, Warning};

/// How much is counted for a refused command, where the count only illustrates the refusal.
const GLANCE_ENTRIES: u64 = 1_000;
const GLANCE_TIME: Duration = Duration::from_millis(100);

/// What the paths so far have taken of the budget.
#[derive(Default)]
pub(super) struct Ledger {
    files: u64,
    bytes: u64,
    entries_counted: u64,
    /// Each path's position in the impact.
    positions: HashMap<PathBuf, usize>,
}

impl PathImpact {
    /// A change to everything at and under `path`, not yet counted.
    pub(super) fn new(path: PathBuf, op: FileOp, place: Place) -> Self {
        Self {
            path,
            written: None,
            op,
            extent: Extent::Tree,
            partial: false,
            place,
            tally: Tally::default(),
            warnings: Vec::new(),
            recoverability: Recoverability::NothingToLose,
        }
    }
}

impl Previewer<'_> {
    /// Whether losing a path is no loss. Where the project itself is kept in a folder under a temp
    /// folder, its neighbours there are somebody's work too.
    pub(super) fn is_disposable(&self, place: Place, path: Option<&Path>) -> bool {
        let layout = self.machine.layout();
        let beside_project = |path: &Path| {
            let folder = layout.project.as_deref().and_then(Path::parent);
            folder.is_some_and(|folder| {
                path.starts_with(folder) && !layout.temp.iter().any(|temp| temp.starts_with(folder))
            })
        };
        place == Place::Rebuildable || place == Place::Temp && !path.is_some_and(beside_project)
    }

    pub(super) fn file(&mut self, step: &Step, effect: &Effect, op: FileOp, target: &Target) {
        let destroys = matches!(op, FileOp::Delete | FileOp::Replace);
        let action = if op == FileOp::Delete { "delete" } else { "overwrite" };
        let (path, partial) = match &target.location {
            _ if self.is_disposable(target.place, target.path()) => return,
            _ if target.place == Place::Device => {
                return self.uninsurable("device", action, &target.to_string(), "it is not a file");
            }
            Location::Exact(path) => (path, false),
            Location::Within(directory) => (directory, true),
            Location::Foreign(name) if destroys => {
                return self.uninsurable("remote file", action, name, "it is not on this machine");
            }
            Location::Foreign(_) => return,
            _ => return self.opaque(step),
        };

        let recursive = effect.manner.contains(Manner::Recursive);
        let is_directory = fs::symlink_metadata(path).is_ok_and(|found| found.is_dir());
        if is_directory && op == FileOp::Create && !recursive && !partial {
            return;
        }
        // Somewhere in a directory. A checkpoint covers that cheaply, but does not enter `.git`.
        if partial || (is_directory && matches!(op, FileOp::Create | FileOp::Edit)) {
            let in_git = path.components().any(|part| part.as_os_str() == ".git");
            if let Some(root) = self.machine.workspace(path).filter(|_| !in_git) {
                self.checkpoint(step, &root);
                return;
            }
            if op == FileOp::Create {
                return;
            }
            if self.machine.is_too_wide(path) {
                let reason = "its name is decided at run time, in a folder too wide to copy";
                return self.unknown("files", "change", &target.to_string(), reason);
            }
        }

        let mut change = PathImpact::new(path.clone(), op, target.place);
        change.written = Some(target.written.clone());
        change.partial = partial;
        if op == FileOp::Chmod && !recursive && !partial {
            change.extent = Extent::Entry;
        }
        self.add_missing_parents(&change);
        self.add_path(change);
    }

    /// Undoing a write also removes the directories that were made for it.
    fn add_missing_parents(&mut self, change: &PathImpact) {
        if !matches!(change.op, FileOp::Create | FileOp::Replace | FileOp::Edit) {
            return;
        }
        let parents = change.path.ancestors().skip(1);
        for parent in parents.take_while(|parent| fs::symlink_metadata(parent).is_err()) {
            let made = PathImpact::new(parent.to_owned(), FileOp::Create, change.place);
            self.add_path(PathImpact { extent: Extent::Entry, ..made });
        }
    }

    /// Counts a change and adds it, or merges it with an earlier change to the same path.
    pub(super) fn add_path(&mut self, mut change: PathImpact) {
        let position = self.ledger.positions.get(&change.path).copied();
        if let Some(earlier) = position.map(|position| &self.impact.paths[position]) {
            let wider = change.extent == Extent::Tree && earlier.extent == Extent::Entry;
            if severity(&change) <= severity(earlier) && !wider {
                return;
            }
            if earlier.extent == Extent::Tree {
                change.extent = Extent::Tree;
            }
        }
        let paid_for = self.is_paid_for(&change.path);
        let limits = self.limits(paid_for);
        let count = Count::of(&change.path, change.extent, &limits, self.machine);
        change.tally = count.tally;
        change.recoverability = self.recoverability(&change, &limits);
        if matches!(change.op, FileOp::Delete | FileOp::Replace) {
            change.warnings = self.warnings(&change.path, &count);
        }

        self.ledger.entries_counted += count.tally.files + count.tally.directories;
        if change.recoverability == Recoverability::Insurable && !paid_for {
            self.ledger.files += count.tally.files;
            self.ledger.bytes += count.tally.bytes;
        }
        match position {
            Some(position) => self.impact.paths[position] = change,
            None => {
                self.ledger.positions.insert(change.path.clone(), self.impact.paths.len());
                self.impact.paths.push(change);
            }
        }
    }

    /// If a step moves something too large to copy, its new name is the only copy. Insurance must
    /// then leave that name alone, or an undo would remove it as something that the step created.
    pub(super) fn keep_uncopied_moves(&mut self, first_path: usize) {
        let paths = &mut self.impact.paths[first_path..];
        let uncopied = |path: &PathImpact| path.recoverability > Recoverability::Insurable;
        if paths.iter().any(|path| path.op == FileOp::Move && uncopied(path)) {
            for created in paths.iter_mut().filter(|path| path.tally == Tally::default()) {
                created.recoverability = Recoverability::Unknown;
            }
        }
    }

    /// Whether an earlier tree that will be saved is, or holds, `path`.
    fn is_paid_for(&self, path: &Path) -> bool {
        let positions = path.ancestors().filter_map(|above| self.ledger.positions.get(above));
        positions.map(|&position| &self.impact.paths[position]).any(|earlier| {
            earlier.extent == Extent::Tree && earlier.recoverability == Recoverability::Insurable
        })
    }

    fn limits(&self, paid_for: bool) -> Limits {
        let (files, bytes) = if paid_for { (0, 0) } else { (self.ledger.files, self.ledger.bytes) };
        Limits {
            files: self.budget.files.saturating_sub(files),
            bytes: self.budget.bytes.saturating_sub(bytes),
            entries: match self.access {
                Access::Static => GLANCE_ENTRIES.saturating_sub(self.ledger.entries_counted),
                _ => u64::MAX,
            },
            deadline: self.counting_deadline(),
        }
    }

    pub(super) fn counting_deadline(&self) -> Instant {
        match self.access {
            Access::Static => self.budget.deadline.min(Instant::now() + GLANCE_TIME),
            _ => self.budget.deadline,
        }
    }

    fn recoverability(&self, change: &PathImpact, limits: &Limits) -> Recoverability {
        let tally = change.tally;
        let too_large = tally.files > limits.files || tally.bytes > limits.bytes;
        let only_glanced = matches!(self.access, Access::Static) && !too_large;
        if tally == Tally::default() {
            Recoverability::NothingToLose
        } else if !too_large && !tally.stopped {
            Recoverability::Insurable
        } else if only_glanced || change.partial || change.op == FileOp::Move {
            Recoverability::Unknown
        } else {
            Recoverability::OverBudget
        }
    }

    fn warnings(&self, path: &Path, count: &Count) -> Vec<Warning> {
        let project = self.machine.layout().project.as_ref();
        let outside = project.filter(|_| self.machine.workspace(path).is_none());
        let mut warnings = Vec::from_iter(outside.cloned().map(Warning::OutsideProject));
        let among_homes = ["/home", "/Users", r"C:\Users"].map(Path::new).map(Some);
        if self.machine.is_too_wide(path) || among_homes.contains(&path.parent()) {
            warnings.push(Warning::HomeDirectory);
        }
        let credentials = count.credentials();
        if !credentials.is_empty() {
            warnings.push(Warning::Credentials(credentials));
        }
        warnings
    }
}

/// Which of two changes to one path a person would rather be told about.
fn severity(change: &PathImpact) -> (bool, u8) {
    let rank = match change.op {
        FileOp::Delete => 5,
        FileOp::Replace => 4,
        FileOp::Move => 3,
        FileOp::Edit => 2,
        FileOp::Chmod => 1,
        _ => 0,
    };
    (!change.partial, rank)
}
