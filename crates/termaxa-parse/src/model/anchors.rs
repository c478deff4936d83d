//! The folders that a policy calls `.` and `~`, so that its paths hold on every machine.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{Entry, Location, Plan, Target, World};

/// Where the project and the home were when a call was read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Anchors {
    /// The project, and those of its other worktrees that the call touches.
    work_trees: Vec<PathBuf>,
    home: Option<PathBuf>,
}

impl Anchors {
    pub(crate) fn of(plan: &Plan, world: &dyn World) -> Self {
        let layout = world.layout();
        let mut work_trees = Vec::new();
        if let Some(project) = &layout.project {
            work_trees = other_work_trees(plan, project, world);
            work_trees.push(project.clone());
        }
        // A worktree may lie inside the project, and then has the shorter name for its files.
        work_trees.sort_by(|one, other| other.cmp(one));
        work_trees.dedup();
        Self { work_trees, home: layout.home.clone() }
    }

    /// Only the home, for a rule that is to mean one path whichever project it is read in.
    #[must_use]
    pub fn without_project(&self) -> Self {
        Self { work_trees: Vec::new(), home: self.home.clone() }
    }

    /// Each name for `path` that starts with `.` or `~`, the shortest first.
    pub fn names_of(&self, path: &Path) -> Vec<String> {
        let mut names = Vec::new();
        for top in &self.work_trees {
            names.extend(name_from(".", top, path));
        }
        if let Some(home) = &self.home {
            names.extend(name_from("~", home, path));
        }
        names
    }

    /// The name for `path` that says the least about this machine. `None` if it is not UTF-8.
    pub fn portable_name(&self, path: &Path) -> Option<String> {
        let absolute = path.to_str()?;
        Some(self.names_of(path).into_iter().next().unwrap_or_else(|| absolute.to_owned()))
    }

    /// A command's word with `~` for the home, where it or its value after `=` is a path in there.
    pub fn with_tilde(&self, word: &str) -> String {
        let respelt = self.home.as_ref().and_then(|home| word_from("~", home, word));
        respelt.unwrap_or_else(|| word.to_owned())
    }

    /// The same, but with `.` for the project where the path is in that.
    pub fn portable_word(&self, word: &str) -> String {
        let respelt = self.work_trees.iter().find_map(|top| word_from(".", top, word));
        respelt.unwrap_or_else(|| self.with_tilde(word))
    }
}

/// `word` with `anchor` in place of the folder `top`, if it or its value after `=` is in there.
fn word_from(anchor: &str, top: &Path, word: &str) -> Option<String> {
    let value_start = word.find('=').map_or(0, |at| at + 1);
    for start in [0, value_start] {
        let (before, path) = word.split_at(start);
        if let Some(rest) = path.strip_prefix(&*top.to_string_lossy())
            && (rest.is_empty() || rest.starts_with(['/', '\\']))
        {
            return Some(format!("{before}{anchor}{rest}"));
        }
    }
    None
}

/// `path` with `anchor` in place of the folder `top`, if it is in there.
fn name_from(anchor: &str, top: &Path, path: &Path) -> Option<String> {
    let mut name = anchor.to_owned();
    for part in path.strip_prefix(top).ok()? {
        name.push('/');
        name.push_str(&part.to_string_lossy());
    }
    Some(name)
}

fn other_work_trees(plan: &Plan, project: &Path, world: &dyn World) -> Vec<PathBuf> {
    let mut tops = Vec::new();
    let mut seen = HashSet::new();
    for path in plan.effects().filter_map(|effect| effect.target()).filter_map(known_part) {
        for folder in path.ancestors().skip(1) {
            if project.starts_with(folder) || !seen.insert(folder) {
                break;
            }
            // A linked worktree's `.git` is a file. Looking for that is cheaper than asking git.
            let marker = folder.join(".git");
            if matches!(world.entry(&marker), Some(Entry::File { .. })) {
                tops.extend(world.worktree(&marker));
            }
        }
    }
    // A project that is only one folder of its repository is not at the top of the other worktrees.
    if !tops.is_empty() && world.entry(&project.join(".git")).is_none() {
        tops.clear();
    }
    tops
}

fn known_part(target: &Target) -> Option<&Path> {
    match &target.location {
        Location::Exact(path) | Location::Within(path) => Some(path),
        Location::Foreign(_) | Location::Unknown => None,
    }
}
