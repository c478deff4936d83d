//! What is saved in scratch: the rebuildable and temp folders, where most things are no loss.
//!
//! A policy lets a command do as it likes there, so a backup is the only protection for the few
//! things that matter: a file that the command names, and whatever is [`precious`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_parse::{
    Effect, FileOp, Location, Manner, Place, Plan, Step, Target, Word, World, place_of,
};

use super::files::{is_directory, named_change};
use super::{Previewer, precious};
use crate::{PathImpact, Role};

/// A command that names more files than this is a loop or a search over build output.
const MOST_NAMED_FILES: usize = 100;

/// How many entries of one folder are searched for what is precious, and for how long all are.
const SEARCHED_ENTRIES: usize = 25_000;
const SEARCH_TIME: Duration = Duration::from_secs(3);

/// How many entries of each build folder are searched for keys before every checkpoint.
const ENTRIES_SEARCHED_FOR_KEYS: usize = 300;

/// What a preview has noted in scratch so far.
#[derive(Default)]
pub(super) struct Scratch {
    /// The paths to save, once the command's other targets have had their share of the budget.
    to_save: Vec<PathImpact>,
    /// The folders that go, and are still to be searched.
    to_search: Vec<PathBuf>,
    named_files: usize,
    /// Whether the last effect moved something, so that the next one gives its new name.
    awaits_new_name: bool,
    /// Whether each repository that has been asked about has work of its own, by its root.
    has_work: RefCell<HashMap<PathBuf, bool>>,
}

impl Previewer<'_> {
    /// Whether losing a path as a whole is no loss, apart from what is precious in it.
    pub(super) fn is_disposable(&self, place: Place, path: Option<&Path>) -> bool {
        self.is_scratch(place, path) && !path.is_some_and(|path| self.lies_in_unpushed_work(path))
    }

    /// Whether a path is in a rebuildable or temp folder.
    pub(super) fn is_scratch(&self, place: Place, path: Option<&Path>) -> bool {
        match place {
            Place::Rebuildable => true,
            Place::Temp => !path.is_some_and(|path| self.is_beside_project(path)),
            _ => false,
        }
    }

    /// Notes that a folder goes although it is not saved whole, so that what is precious in it is.
    pub(super) fn salvage_from(&mut self, folder: &Path) {
        self.scratch.to_search.push(folder.to_owned());
    }

    /// Keeps track of moves. Returns whether `op` gives the new name of something that is moved.
    pub(super) fn note_move(&mut self, op: FileOp, target: &Target) -> bool {
        let is_new_name = self.scratch.awaits_new_name && op == FileOp::Create;
        self.scratch.awaits_new_name = op == FileOp::Move && target.path().is_some_and(exists);
        is_new_name
    }

    /// Notes what is worth saving of an effect's target in scratch.
    pub(super) fn file_in_scratch(&mut self, effect: &Effect, op: FileOp, target: &Target) {
        if matches!(op, FileOp::Create | FileOp::Chmod) {
            return;
        }
        match &target.location {
            Location::Exact(path) if is_directory(path) => {
                self.folder_in_scratch(named_change(path, op, target));
            }
            Location::Exact(path) if exists(path) => {
                let is_matched =
                    effect.manner.contains(Manner::Sweeping) || target.written.contains(['*', '?']);
                let change = named_change(path, op, target);
                if op == FileOp::Move || (!is_matched && self.has_room_for_named(path)) {
                    self.scratch.named_files += 1;
                    self.salvage(change);
                } else if is_precious_file(path) || self.lies_in_unpushed_work(path) {
                    self.salvage(change);
                }
            }
            // The directory itself may be no scratch, as in `find . -name '*.pyc' -delete`.
            Location::Within(directory)
                if op != FileOp::Move && self.is_scratch_folder(directory) =>
            {
                let mut change = named_change(directory, op, target);
                change.partial = true;
                self.folder_in_scratch(change);
            }
            _ => {}
        }
    }

    /// Searches the folders that go, and adds all that is salvaged to the impact.
    pub(super) fn finish_salvage(&mut self) {
        let deadline = self.budget.deadline.min(Instant::now() + SEARCH_TIME);
        // A salvaged repository can have rebuildable folders of its own, which join the search.
        while !self.scratch.to_save.is_empty() || !self.scratch.to_search.is_empty() {
            for change in std::mem::take(&mut self.scratch.to_save) {
                self.add_path(change);
            }
            for folder in std::mem::take(&mut self.scratch.to_search) {
                let place = place_of(&folder, self.machine);
                for path in precious::find(&folder, SEARCHED_ENTRIES, deadline, self.machine) {
                    self.salvage(PathImpact::new(path, FileOp::Delete, place));
                }
            }
        }
    }

    /// A checkpoint leaves out build folders, which opaque code or `git clean` may wipe. So what is
    /// precious in those at the top of the project is saved beside it.
    pub(super) fn cover_build_folders(&mut self, plan: &Plan) {
        let Some(checkpoint) = &self.impact.checkpoint else { return };
        // A full search would slow every build, so only `make clean` and its kin get one.
        let is_cleaning = plan.steps.iter().any(says_clean);
        if !checkpoint.opaque && !is_cleaning {
            return;
        }
        let folders = self.build_folders_in(&checkpoint.roots);
        let deadline = self.budget.deadline.min(Instant::now() + SEARCH_TIME);
        for folder in folders {
            let found = if is_cleaning {
                precious::find(&folder, SEARCHED_ENTRIES, deadline, self.machine)
            } else {
                precious::find_shallow_keys(&folder, ENTRIES_SEARCHED_FOR_KEYS)
            };
            for path in found {
                let mut change = PathImpact::new(path, FileOp::Edit, Place::Rebuildable);
                change.role = Role::AtRisk;
                self.add_path(change);
            }
        }
    }

    /// The rebuildable folders at the top of each root.
    fn build_folders_in(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for root in roots {
            let Ok(entries) = fs::read_dir(root) else { continue };
            for entry in entries.flatten() {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && self.machine.is_rebuildable(&entry.path()) {
                    folders.push(entry.path());
                }
            }
        }
        folders
    }

    fn folder_in_scratch(&mut self, mut change: PathImpact) {
        if self.lies_in_unpushed_work(&change.path) {
            self.salvage(change);
        } else if change.op == FileOp::Move {
            // No copy is needed, because an undo moves the folder back.
            change.role = Role::Salvaged;
            self.add_uncopied(change);
        } else if matches!(change.op, FileOp::Delete | FileOp::Replace) {
            self.salvage_from(&change.path);
        }
    }

    fn salvage(&mut self, mut change: PathImpact) {
        change.role = Role::Salvaged;
        self.scratch.to_save.push(change);
    }

    fn has_room_for_named(&self, file: &Path) -> bool {
        // Bringing back a stale lock would only jam the repository again.
        self.scratch.named_files < MOST_NAMED_FILES && !file.ends_with(".git/index.lock")
    }

    /// Whether a folder is scratch, and is not a whole temp folder, which other programs share.
    fn is_scratch_folder(&self, folder: &Path) -> bool {
        let is_temp_root = self.machine.layout().temp.iter().any(|temp| temp == folder);
        let is_scratch = matches!(place_of(folder, self.machine), Place::Temp | Place::Rebuildable);
        is_scratch && !is_temp_root && is_directory(folder)
    }

    /// Where the project itself is kept in a folder under a temp folder, its neighbours there are
    /// somebody's work too.
    fn is_beside_project(&self, path: &Path) -> bool {
        let layout = self.machine.layout();
        let Some(folder) = layout.project.as_deref().and_then(Path::parent) else { return false };
        path.starts_with(folder) && !layout.temp.iter().any(|temp| temp.starts_with(folder))
    }

    /// Whether `path` is part of a repository that is kept in scratch and has work of its own.
    fn lies_in_unpushed_work(&self, path: &Path) -> bool {
        let Some(repository) = self.machine.repository(path) else { return false };
        let root = repository.root();
        if !self.is_scratch_folder(root) {
            return false;
        }
        let mut below_root = path.ancestors().take_while(|ancestor| *ancestor != root);
        if below_root.any(|ancestor| self.machine.is_rebuildable(ancestor)) {
            return false;
        }
        let mut known = self.scratch.has_work.borrow_mut();
        *known.entry(root.to_owned()).or_insert_with(|| {
            precious::has_local_work(&repository, self.counting_deadline(), self.machine)
        })
    }
}

/// Whether a step has a word such as `clean` or `distclean`. A commit's message is no such word.
fn says_clean(step: &Step) -> bool {
    let mut words = step.words.iter().filter_map(Word::known);
    words.any(|word| word.contains("clean") && !word.contains(' '))
}

fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

fn is_precious_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| precious::is_key(name) || precious::is_database(name))
}
