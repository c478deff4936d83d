//! What must stay because something else does.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::{FilePlan, Item};
use crate::backup::is_missing;
use crate::restore::decide::Fate;
use crate::restore::in_use::OpenFiles;
use crate::restore::moves::Move;
use crate::restore::report::shown;
use crate::restore::units::Unit;
use crate::restore::{Force, Obstacle};
use crate::stored::{Action, Node, Time};
use crate::{Omission, git};

impl FilePlan<'_> {
    /// Finds what is in the way of each unit as a whole.
    pub(super) fn check_units(&mut self, force: Force, open_files: &OpenFiles) {
        for unit in self.units.clone() {
            let members = unit.members(&self.items);
            if !members.iter().any(|member| self.is_at_stake(&unit, member, force)) {
                self.set_fates(&members, || Fate::Nothing);
            } else if let Some(process) = unit.user(open_files) {
                self.set_fates(&members, || Fate::Left(Obstacle::InUse(process.clone())));
            } else if force == Force::Never && self.has_later_work(&unit, &members) {
                self.set_fates(&members, || Fate::Left(Obstacle::LaterWork));
            } else if self.items.get(&unit.top).and_then(Item::action) != Some(&Action::Remove) {
                let is_removed_object = |member: &PathBuf| {
                    unit.is_git_object(member)
                        && self.items[member].action() == Some(&Action::Remove)
                };
                let objects: Vec<_> = members.into_iter().filter(is_removed_object).collect();
                self.set_fates(&objects, || Fate::Nothing);
            }
        }
    }

    /// Keeps each new work tree or submodule in which somebody has committed since the commands
    /// `ended`. Its `.git` is only a pointer, which does not show that.
    pub(super) fn keep_checkouts_in_use(&mut self, ended: Time) {
        let mut held = Vec::new();
        for (path, item) in &self.items {
            if path.ends_with(".git")
                && item.action() == Some(&Action::Remove)
                && item.now.as_ref().is_some_and(|now| !now.is_directory())
                && path.parent().is_some_and(|top| git::has_head_moved_since(top, ended))
            {
                held.push((path.clone(), Obstacle::LaterWork));
                held.extend(self.new_checkout_around(path));
            }
        }
        for (path, why) in held {
            self.hold_back(&path, why);
        }
    }

    /// Whether a member's change is a reason to restore its unit.
    fn is_at_stake(&self, unit: &Unit, member: &Path, force: Force) -> bool {
        let item = &self.items[member];
        if matches!(item.fate, Fate::Nothing) {
            return false;
        }
        if !unit.is_git_index(member) {
            return !unit.is_volatile(member);
        }
        // `git status` rewrites the index and keeps its size. Removing it, or an entry, does not.
        let size_before = item.history.before().map(|node| node.stat.size);
        let was_resized = size_before != item.history.after().map(|node| node.stat.size);
        let may_be_replaced = item.is_as_left() || force != Force::Never;
        (was_resized && may_be_replaced) || unit.is_wrecked()
    }

    /// An ordinary file is merged, or brought back if it is missing. In a unit, either is later work.
    fn has_later_work(&self, unit: &Unit, members: &[PathBuf]) -> bool {
        let is_right = |item: &Item| {
            Node::same_content_or_both_absent(item.history.before(), item.now.as_ref())
        };
        let mut relevant = members
            .iter()
            .filter(|member| !unit.is_volatile(member) && !unit.is_git_object(member));
        !is_missing(&unit.top)
            && relevant.any(|member| {
                let item = &self.items[member];
                item.history.runs.len() > 1 || (!item.is_as_left() && !is_right(item))
            })
    }

    /// Holds back what depends on something that cannot be restored, and says whether there was any.
    pub(in crate::restore) fn hold_back_incomplete_units(&mut self) -> bool {
        let mut held = Vec::new();
        for unit in &self.units {
            let members = unit.members(&self.items);
            if let Some(why) = members.iter().find_map(|member| self.items[member].failure()) {
                held.extend(members.iter().map(|member| (member.clone(), why.clone())));
                if unit.is_new_repository {
                    held.extend(self.new_checkout_around(&unit.top));
                }
            }
        }
        for Move { from, to } in &self.moves {
            let (Some(source), Some(destination)) = (self.items.get(from), self.items.get(to))
            else {
                continue;
            };
            // The file has not gone back to where it came from, so this may be its last copy.
            if source.failure().is_some()
                && !destination.now.as_ref().is_some_and(Node::is_directory)
            {
                held.push((to.clone(), Obstacle::GoesWith(shown(from, self.project))));
            }
        }
        for (path, item) in &self.items {
            let gives_way =
                |blocker| self.items.get(blocker).and_then(Item::action) == Some(&Action::Place);
            if item.blocker.as_ref().is_some_and(|blocker| !gives_way(blocker)) {
                held.push((path.clone(), Obstacle::Blocked));
            }
        }
        held.extend(self.names_taken_in_another_case());
        held.extend(self.other_names_of_files_that_stay());

        let mut has_changed = false;
        for (path, why) in held {
            has_changed |= self.hold_back(&path, why);
        }
        has_changed
    }

    /// The files in a new folder stay with its repository, or its next commit would delete them all.
    fn new_checkout_around(&self, git: &Path) -> Vec<(PathBuf, Obstacle)> {
        let mut held = Vec::new();
        if git.ends_with(".git")
            && let Some(folder) = git.parent()
            && self.items.get(folder).is_some_and(|item| item.history.before().is_none())
        {
            let why = Obstacle::GoesWith(shown(git, self.project));
            for (path, _) in self.below(folder).filter(|(path, _)| !path.starts_with(git)) {
                held.push((path.clone(), why.clone()));
            }
        }
        held
    }

    /// Writing into a hard-linked file would reach the name under which it has a conflict.
    fn other_names_of_files_that_stay(&self) -> Vec<(PathBuf, Obstacle)> {
        let mut staying = HashMap::new();
        for (path, item) in &self.items {
            if let Some(now) = item.now.as_ref().filter(|now| now.stat.linked)
                && item.failure().is_some()
                && !item.is_changed()
            {
                staying.insert(now.stat.inode, path);
            }
        }
        let mut held = Vec::new();
        for (path, item) in &self.items {
            if item.action() == Some(&Action::Refill)
                && let Some(other) = item.now.as_ref().and_then(|now| staying.get(&now.stat.inode))
            {
                held.push((path.clone(), Obstacle::GoesWith(shown(other, self.project))));
            }
        }
        held
    }

    /// The paths that cannot come back because the disk takes a name that stays for the same name.
    fn names_taken_in_another_case(&self) -> Vec<(PathBuf, Obstacle)> {
        let mut held = Vec::new();
        for Move { from, to } in &self.moves {
            let is_to_come_back =
                self.items.get(from).is_some_and(|item| item.is_changed() && item.now.is_none());
            if !is_to_come_back
                || from.parent() != to.parent()
                || self.goes_entirely(to)
                || is_missing(from)
            {
                continue;
            }
            for (path, _) in self.below(from).chain(self.below(to)) {
                held.push((path.clone(), Obstacle::LaterWork));
            }
        }
        held
    }

    /// Leaves a path that was going to change, and says whether it was.
    pub(in crate::restore) fn hold_back(&mut self, path: &Path, why: Obstacle) -> bool {
        let Some(item) = self.items.get_mut(path).filter(|item| item.is_changed()) else {
            return false;
        };
        item.fate = Fate::Left(why);
        true
    }

    /// Whether a path should have been restored and cannot be.
    pub(in crate::restore) fn is_left(&self, path: &Path) -> bool {
        self.items.get(path).is_some_and(|item| item.failure().is_some())
    }

    /// A directory goes only if all that is in it does.
    pub(super) fn keep_directories_that_stay_filled(&mut self) {
        let mut going = HashSet::new();
        for item in self.items.values() {
            if let Some(Action::MoveFrom(emptied)) = item.action() {
                going.insert(emptied.path(self.project));
            }
        }
        for (path, item) in self.items.iter_mut().rev() {
            let Fate::Change { action: Action::Remove | Action::Place, wanted, .. } = &item.fate
            else {
                continue;
            };
            let Some(now) = &item.now else { continue };
            if !now.is_directory()
                || entries_of(path).is_some_and(|all| all.iter().all(|it| going.contains(it)))
            {
                going.insert(path.clone());
                continue;
            }
            item.fate = match (wanted, item.history.after().and_then(Node::omission)) {
                (Some(_), _) => Fate::Left(Obstacle::Displaced),
                (None, Some(Omission::Rebuildable)) => Fate::Left(Obstacle::Rebuildable),
                (None, Some(why)) => Fate::Left(Obstacle::Uninsurable(why)),
                // What stays in it is named by itself, or is not the command's.
                (None, None) => Fate::Nothing,
            };
        }
    }

    /// Whether a path and all that is below it are to be removed.
    fn goes_entirely(&self, path: &Path) -> bool {
        let Some(item) = self.items.get(path) else { return false };
        if item.action() != Some(&Action::Remove) {
            return false;
        }
        !item.now.as_ref().is_some_and(Node::is_directory)
            || entries_of(path)
                .is_some_and(|entries| entries.iter().all(|entry| self.goes_entirely(entry)))
    }

    /// The items at and below a path.
    fn below<'s>(&'s self, top: &'s Path) -> impl Iterator<Item = (&'s PathBuf, &'s Item)> {
        self.items.range(top.to_owned()..).take_while(move |(path, _)| path.starts_with(top))
    }

    fn set_fates(&mut self, paths: &[PathBuf], fate: impl Fn() -> Fate) {
        for path in paths {
            if let Some(item) = self.items.get_mut(path) {
                item.fate = fate();
            }
        }
    }
}

fn entries_of(directory: &Path) -> Option<Vec<PathBuf>> {
    fs::read_dir(directory).ok()?.map(|entry| Some(entry.ok()?.path())).collect()
}
