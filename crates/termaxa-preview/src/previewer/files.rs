//! From an effect on a file to the paths that insurance must save.

use std::fs;
use std::path::{Path, PathBuf};

use termaxa_parse::{Effect, FileOp, Location, Manner, Place, Step, Target, place_of};

use super::Previewer;
use crate::{Extent, PathImpact, Recoverability, Role, Tally};

impl PathImpact {
    /// A change to everything at and under `path`, not yet counted.
    pub(super) fn new(path: PathBuf, op: FileOp, place: Place) -> Self {
        Self {
            path,
            written: None,
            op,
            role: Role::Changed,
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
    pub(super) fn file(&mut self, step: &Step, effect: &Effect, op: FileOp, target: &Target) {
        if let Some(link) = &target.link {
            self.add_link(link);
        }
        // An undo has to know where a moved file went, even if that is a temp folder.
        let is_new_name = self.note_move(op, target);
        if self.is_scratch(target.place, target.path()) && !is_new_name {
            self.file_in_scratch(effect, op, target);
            return;
        }
        let action = if op == FileOp::Delete { "delete" } else { "overwrite" };
        if target.place == Place::Device {
            self.uninsurable("device", action, &target.to_string(), "it is not a file");
            return;
        }
        match &target.location {
            Location::Exact(path) => self.known_path(step, effect, op, target, path),
            Location::Within(directory) => {
                let mut change = named_change(directory, op, target);
                change.partial = true;
                self.somewhere_in(step, target, change);
            }
            Location::Foreign(name) => {
                if matches!(op, FileOp::Delete | FileOp::Replace) {
                    self.uninsurable("remote file", action, name, "it is not on this machine");
                }
            }
            _ => self.opaque(step),
        }
    }

    fn known_path(
        &mut self,
        step: &Step,
        effect: &Effect,
        op: FileOp,
        target: &Target,
        path: &Path,
    ) {
        let is_recursive = effect.manner.contains(Manner::Recursive);
        let mut change = named_change(path, op, target);
        if op == FileOp::Chmod && !is_recursive {
            change.extent = Extent::Entry;
        }
        match op {
            // Making a directory that is there already changes nothing.
            FileOp::Create if is_directory(path) && !is_recursive => {}
            FileOp::Create | FileOp::Edit if is_directory(path) => {
                self.somewhere_in(step, target, change);
            }
            _ => self.add_with_parents(change),
        }
    }

    /// Covers a change to files that cannot be named, in the directory `change.path`.
    fn somewhere_in(&mut self, step: &Step, target: &Target, change: PathImpact) {
        // A checkpoint covers that cheaply, but it does not enter `.git`.
        let is_in_git_folder = change.path.iter().any(|name| name == ".git");
        if !is_in_git_folder && let Some(root) = self.own_root_around(&change.path) {
            self.checkpoint(step, &root);
            return;
        }
        // New files take nothing away, so they are not worth a copy of the whole directory.
        if change.op == FileOp::Create {
            return;
        }
        if self.machine.is_too_wide(&change.path) {
            let reason = "its name is decided at run time, in a folder too wide to copy";
            self.unknown("files", "change", &target.to_string(), reason);
            return;
        }
        self.add_with_parents(change);
    }

    /// Adds a change, and the directories that are made for it, which an undo removes again.
    fn add_with_parents(&mut self, change: PathImpact) {
        if matches!(change.op, FileOp::Create | FileOp::Replace | FileOp::Edit) {
            for parent in change.path.ancestors().skip(1) {
                if fs::symlink_metadata(parent).is_ok() {
                    break;
                }
                let mut made = PathImpact::new(parent.to_owned(), FileOp::Create, change.place);
                made.extent = Extent::Entry;
                self.add_path(made);
            }
        }
        self.add_path(change);
    }

    /// Many programs that write to a symlink put a new file in its place, as `sed -i`, `install`
    /// and `rsync` do. Saving the link costs nothing, so it is saved whichever program writes.
    fn add_link(&mut self, link: &Path) {
        let mut change =
            PathImpact::new(link.to_owned(), FileOp::Edit, place_of(link, self.machine));
        change.extent = Extent::Entry;
        self.add_path(change);
    }
}

/// A change to a path that the command itself names.
pub(super) fn named_change(path: &Path, op: FileOp, target: &Target) -> PathImpact {
    let mut change = PathImpact::new(path.to_owned(), op, target.place);
    change.written = Some(target.written.clone());
    change
}

/// Whether `path` is itself a directory, and not a link to one.
pub(super) fn is_directory(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}
