//! Where opaque code runs, and so what is checkpointed before it.

use std::fs;
use std::path::{Path, PathBuf};

use termaxa_parse::{Place, Step, World, place_of};

use super::Previewer;
use crate::SearchLimits;
use crate::markers::OTHER_VERSION_CONTROL;

/// Every call searches the top of the project for new symlinks. Deeper ones come from the last
/// search of all of it.
const DIRECTORIES_SEARCHED: usize = 32;
const ENTRIES_SEARCHED: usize = 500;
const ENTRIES_SEARCHED_IN_ALL: usize = 1500;
/// How many of a checkpoint's roots have their links followed.
const ROOTS_SEARCHED: usize = 64;

/// The names that mark the top of a project, as any other version control's folder does.
const PROJECT_MARKS: [&str; 2] = [".git", ".termaxa/policy.yaml"];

impl Previewer<'_> {
    /// Covers a step whose changes cannot be named, by a checkpoint of where it works.
    pub(super) fn opaque(&mut self, step: &Step) {
        let project = self.machine.layout().project.clone();
        let directory = step.works_in().to_os_string().map(PathBuf::from);
        if let Some(root) = directory.as_deref().and_then(|path| self.own_root_around(path)) {
            self.checkpoint(step, &root).opaque = true;
            return;
        }
        // Code that is started elsewhere may still be this project's, and work on it.
        if let Some(project) = &project
            && !is_folder_of_repositories(project)
        {
            self.checkpoint(step, project).opaque = true;
        }
        match (directory, project) {
            (Some(directory), _) if !self.machine.is_too_wide(&directory) => {
                self.cover_other_folder(step, &directory);
            }
            (_, Some(project)) => self.checkpoint(step, &project).opaque = true,
            (_, None) => {
                self.unknown("files", "change", &step.text, "there is no project to checkpoint");
                self.impact.left_out.push("it runs outside any project".to_owned());
            }
        }
    }

    /// What to checkpoint for `path`, if that is in the project or another of its work trees. In a
    /// folder of repositories, that is just the one repository.
    pub(super) fn own_root_around(&self, path: &Path) -> Option<PathBuf> {
        let workspace = self.machine.workspace(path)?;
        let below = path.ancestors().take_while(|folder| *folder != workspace);
        let outermost_project = below.filter(|folder| is_a_project(folder)).last();
        match outermost_project {
            Some(inner) if is_folder_of_repositories(&workspace) => Some(inner.to_owned()),
            _ => Some(workspace),
        }
    }

    /// Covers the other project that `directory` is in, or else the directory itself.
    fn cover_other_folder(&mut self, step: &Step, directory: &Path) {
        let mut folders = directory.ancestors().take_while(|path| !self.machine.is_too_wide(path));
        let other_project = folders.find(|folder| is_a_project(folder));
        let root = other_project.unwrap_or(directory);
        let place = place_of(root, self.machine);
        if self.is_checkpointed(root) {
            return;
        }
        if other_project.is_some() && self.may_be_a_users_project(place, root) {
            self.checkpoint(step, root).opaque = true;
        } else if self.may_be_work(place, root) {
            self.cover_or_leave_out(&step.text, place, root);
        }
        if self.impact.checkpoint.is_none() {
            self.unknown("files", "change", &step.text, "there is no project to checkpoint");
        }
    }

    /// A gated project is work wherever it lies. Any other may be a package manager's clone.
    fn may_be_a_users_project(&self, place: Place, root: &Path) -> bool {
        self.may_be_work(place, root) || root.join(".termaxa").is_dir()
    }

    /// Adds what belongs to the checkpointed folders and lies outside them: the targets of their
    /// symlinks, and the folders that the policy names.
    pub(super) fn cover_linked(&mut self, reason: &str) {
        if !self.impact.runs_opaque_code() {
            return;
        }
        let machine = self.machine;
        let limits = SearchLimits {
            directories: DIRECTORIES_SEARCHED,
            entries: ENTRIES_SEARCHED,
            entries_in_all: ENTRIES_SEARCHED_IN_ALL,
            deadline: self.budget.deadline,
        };
        for folder in &machine.scope().include {
            if !self.is_checkpointed(folder) && !machine.is_too_wide(folder) {
                self.checkpoint_for(reason, folder);
            }
        }
        // A linked folder becomes a root itself, and so its own links are followed in turn.
        for position in 0..ROOTS_SEARCHED {
            let roots = self.impact.checkpoint.as_ref().map(|checkpoint| &checkpoint.roots);
            let Some(root) = roots.and_then(|roots| roots.get(position)).cloned() else { break };
            let mut links = machine.links_out_of(&root, limits);
            if machine.layout().project.as_ref() == Some(&root) {
                links.extend_from_slice(&machine.scope().links);
            }
            links.sort_unstable();
            links.dedup();
            for link in links {
                self.cover_target_of(reason, &root.join(link));
            }
        }
    }

    fn cover_target_of(&mut self, reason: &str, link: &Path) {
        let Ok(target) = dunce::canonicalize(link) else { return };
        let is_excluded = self.machine.is_excluded(link) || self.machine.is_excluded(&target);
        if is_excluded || self.is_checkpointed(&target) {
            return;
        }
        let place = place_of(&target, self.machine);
        if self.may_be_work(place, &target) {
            self.cover_or_leave_out(reason, place, &target);
        }
    }

    fn cover_or_leave_out(&mut self, reason: &str, place: Place, path: &Path) {
        if self.cover(reason, place, path).is_err() {
            let name = path.display().to_string();
            self.unknown(
                "files",
                "change",
                &name,
                "the code works there, and it is too large to copy",
            );
            self.impact.left_out.push(format!("{name} is too large to copy"));
        }
    }
}

fn is_a_project(folder: &Path) -> bool {
    PROJECT_MARKS.iter().chain(&OTHER_VERSION_CONTROL).any(|mark| folder.join(mark).exists())
}

/// Whether `folder` is no repository itself, and only gathers several.
fn is_folder_of_repositories(folder: &Path) -> bool {
    if folder.join(".git").exists() {
        return false;
    }
    let Ok(entries) = fs::read_dir(folder) else { return false };
    let entries = entries.flatten().take(ENTRIES_SEARCHED);
    let repositories = entries.filter(|entry| entry.path().join(".git").exists());
    repositories.take(2).count() == 2
}
