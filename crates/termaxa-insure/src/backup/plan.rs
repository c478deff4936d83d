//! From what a command would change to the paths that a backup reads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use termaxa_parse::FileOp;
use termaxa_preview::{Extent, Impact, PathImpact, Recoverability, Role};

use crate::Store;
use crate::database::sqlite;
use crate::names::Listings;
use crate::stored::{Intent, Reach};

/// What to save.
#[derive(Default)]
pub(crate) struct SavePlan<'a> {
    pub(crate) checkpoints: Vec<&'a Path>,
    pub(crate) targets: Vec<(&'a Path, Reach, Intent)>,
    /// Targets that the preview found too large.
    pub(crate) refused: Vec<&'a Path>,
    /// What is moved and is not worth copying, since a restore can move it back.
    pub(crate) moved_uncopied: Vec<&'a Path>,
    /// Whether a supplier has more than files to give.
    pub(crate) has_parts: bool,
}

impl<'a> SavePlan<'a> {
    pub(crate) fn of(impact: &'a Impact) -> Self {
        let mut plan = Self::default();
        if let Some(checkpoint) = &impact.checkpoint {
            plan.checkpoints = checkpoint.roots.iter().map(PathBuf::as_path).collect();
        }
        for target in &impact.paths {
            if target.recoverability == Recoverability::OverBudget {
                plan.refused.push(&target.path);
            } else if target.op == FileOp::Move && target.recoverability > Recoverability::Insurable
            {
                plan.moved_uncopied.push(&target.path);
            }
        }
        let moves_a_large_folder = plan.moved_uncopied.iter().any(|path| path.is_dir());
        for target in impact.paths_to_save() {
            let is_new = target.recoverability == Recoverability::NothingToLose;
            // The large folder may arrive here, and must not be read under its new name either.
            let is_shallow = target.extent == Extent::Entry || (is_new && moves_a_large_folder);
            let reach = if is_shallow { Reach::Entry } else { Reach::Tree };
            plan.targets.push((&target.path, reach, intent_of(target)));
        }
        plan
    }

    /// Whether a backup is called for even if there is no file to save.
    pub(super) fn has_more_than_files(&self, store: &Store) -> bool {
        self.has_parts || self.refused.iter().any(|path| !store.confines(path))
    }

    /// The paths that the command changes and that are not copied.
    pub(super) fn unsaved(&self) -> impl Iterator<Item = (&'a Path, Intent)> {
        let refused = self.refused.iter().map(|path| (*path, Intent::Other));
        refused.chain(self.moved_uncopied.iter().map(|path| (*path, Intent::Move)))
    }

    /// The targets, and the other files of any SQLite database among them. A database's latest rows
    /// may be in its log alone.
    pub(super) fn targets_with_logs(&self, store: &Store) -> Vec<(PathBuf, Reach, Intent)> {
        let mut targets = Vec::new();
        for &(path, reach, intent) in &self.targets {
            targets.push((path.to_owned(), reach, intent));
            let database = sqlite::database_of(path);
            if sqlite::logs_of(&database).iter().any(|log| store.has_entry(log)) {
                let others = sqlite::files_of(&database).into_iter().filter(|file| file != path);
                targets.extend(others.map(|file| (file, Reach::Entry, Intent::Other)));
            }
        }
        targets
    }

    /// The fewest paths that cover the checkpoints and `targets`.
    pub(super) fn roots(
        &self,
        targets: &[(PathBuf, Reach, Intent)],
        store: &Store,
    ) -> BTreeMap<PathBuf, Reach> {
        let mut wanted = Vec::new();
        for &checkpoint in &self.checkpoints {
            let is_a_target =
                targets.iter().any(|(path, reach, _)| path == checkpoint && *reach == Reach::Tree);
            if !is_a_target && !is_too_wide(checkpoint) {
                wanted.push((checkpoint, Reach::Checkpoint));
            }
        }
        let moves =
            store.remote.is_none() && targets.iter().any(|(.., intent)| *intent == Intent::Move);
        let mut listings = Listings::default();
        for (path, reach, _) in targets {
            let topmost_missing =
                path.ancestors().take_while(|above| store.is_missing(above)).last();
            match (topmost_missing, path.parent()) {
                // The directories that the command makes on the way are its doing too.
                (Some(top), _) if top != path => wanted.push((top, Reach::Tree)),
                // A rename that changes only the case shows in nothing but the directory's listing.
                (None, Some(parent)) if moves && !listings.has(path) && !is_too_wide(parent) => {
                    let is_project = parent == store.project;
                    wanted.push((parent, if is_project { Reach::Checkpoint } else { Reach::Tree }));
                }
                _ => wanted.push((path, *reach)),
            }
        }
        without_overlaps(wanted)
    }
}

fn intent_of(target: &PathImpact) -> Intent {
    if target.role == Role::AtRisk {
        return Intent::Precaution;
    }
    match target.op {
        // What git chooses to write is not the agent's work, and has no spelling on the line.
        FileOp::Create | FileOp::Replace if target.written.is_some() => Intent::Write,
        FileOp::Move => Intent::Move,
        _ => Intent::Other,
    }
}

/// Whether a path is the home, or holds it.
fn is_too_wide(path: &Path) -> bool {
    let home = std::env::home_dir().map(|home| dunce::canonicalize(&home).unwrap_or(home));
    path.parent().is_none() || home.is_some_and(|home| home.starts_with(path))
}

fn without_overlaps(mut wanted: Vec<(&Path, Reach)>) -> BTreeMap<PathBuf, Reach> {
    wanted.sort_unstable();
    let mut roots = BTreeMap::new();
    for (path, reach) in wanted {
        let covers = |above: &Path| match roots.get(above) {
            Some(Reach::Checkpoint) => !path.starts_with(above.join(".git")),
            Some(Reach::Tree | Reach::History(_)) => true,
            Some(Reach::Entry) => above == path,
            None => false,
        };
        if !path.ancestors().any(covers) {
            roots.insert(path.to_owned(), reach);
        }
    }
    roots
}
