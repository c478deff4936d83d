//! A checkpoint's spare copy of `.git`, for the day that a program deletes, replaces or damages it.
//!
//! While the repository lives, its refs and index are restored through git and this copy is ignored.

use std::path::Path;
use std::time::Instant;

use termaxa_preview::Budget;
use termaxa_preview::repo::Repository;

use crate::error::{Result, if_sound};
use crate::head::Head;
use crate::objects::{Objects, Writer};
use crate::stored::{Reach, Root, Tip};
use crate::tree::Scan;
use crate::{Store, git};

/// A history gets this share of the budget's bytes. A larger one is likely to have a remote.
const SHARE: u64 = 8;

impl Tip {
    fn of(work_tree: &Path) -> Option<Self> {
        let commit = Repository::at(work_tree)?.head().ok()?.commit?;
        let mut digits = [[0; 32]; 2];
        digits.as_flattened_mut().get_mut(..commit.len())?.copy_from_slice(commit.as_bytes());
        Some(Self { digits, length: commit.len() })
    }

    fn is_in(&self, repository: &Repository) -> bool {
        let digits = self.digits.as_flattened().get(..self.length).unwrap_or_default();
        repository.has_object(&String::from_utf8_lossy(digits))
    }
}

impl Store {
    /// Saves the `.git` of each checkpointed work tree. It comes last, so that it takes nothing from
    /// unsaved work, and one that does not fit comes back incomplete: see [`Root::is_of_use`].
    pub(crate) fn histories(
        &self,
        roots: &[Root],
        head: &mut Head,
        writer: &Writer<'_>,
        budget: &Budget,
    ) -> Result<Vec<Root>> {
        // Finding a history means opening the repository, which a supervisor must not do.
        if self.remote.is_some() {
            return Ok(Vec::new());
        }
        let budget = Budget::new(budget.files, budget.bytes / SHARE, budget.deadline);
        let mut requests = Vec::new();
        for root in roots.iter().filter(|root| root.reach == Reach::Checkpoint) {
            let top = root.spot.path(&self.project);
            let folder = top.join(".git");
            let is_saved = roots.iter().any(|other| other.spot.path(&self.project) == folder);
            if is_saved || !folder.is_dir() || packed_bytes(&folder) > budget.bytes {
                continue;
            }
            if let Some(tip) = Tip::of(&top) {
                requests.push(head.request(
                    folder,
                    Reach::History(tip),
                    None,
                    self,
                    writer.objects(),
                )?);
            }
        }
        Scan::new(self, writer, Some(&budget)).run(&requests)
    }

    /// Whether a checkpoint among `roots` is of a repository whose `.git` is not among them.
    pub(crate) fn lacks_a_history(&self, roots: &[Root]) -> bool {
        let checkpoints = roots.iter().filter(|root| root.reach == Reach::Checkpoint);
        checkpoints.map(|root| root.spot.path(&self.project)).any(|top| {
            let folder = top.join(".git");
            let is_saved = roots.iter().any(|other| other.spot.path(&self.project) == folder);
            !is_saved && folder.is_dir() && Tip::of(&top).is_some()
        })
    }

    /// Whether `root` is the spare copy of a repository that is there and sound, submodules and all.
    pub(crate) fn is_living_history(
        &self,
        root: &Root,
        objects: &Objects<'_>,
        deadline: Instant,
    ) -> Result<bool> {
        let Reach::History(tip) = root.reach else { return Ok(false) };
        let Some(node) = &root.node else { return Ok(false) };
        let folder = root.spot.path(&self.project);
        let Some(repository) = folder.parent().and_then(Repository::at) else { return Ok(false) };
        if !tip.is_in(&repository) {
            return Ok(false);
        }
        if if_sound(git::is_damaged_since(node, &repository, objects, deadline))? == Some(true) {
            return Ok(false);
        }
        let Some(Some(modules)) = if_sound(node.find(Path::new("modules"), objects))? else {
            return Ok(true);
        };
        let submodules = if_sound(modules.entries(objects))?.unwrap_or_default();
        Ok(submodules.iter().all(|(name, _)| folder.join("modules").join(name).exists()))
    }
}

impl Root {
    /// Part of a repository is no repository.
    pub(crate) fn is_of_use(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.listing().is_some() && node.totals().missed == 0)
    }
}

/// The `.git` that a path is, or lies in.
pub(crate) fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().filter(|above| above.ends_with(".git")).last()
}

/// Whether a directory holds loose objects, which are added and removed and never changed.
pub(crate) fn holds_loose_objects(directory: &Path) -> bool {
    directory.file_name().is_some_and(|name| name.len() == 2)
        && directory.parent().is_some_and(|parent| parent.ends_with("objects"))
}

fn packed_bytes(folder: &Path) -> u64 {
    let packs = folder.join("objects/pack").read_dir().into_iter().flatten().flatten();
    packs.filter_map(|pack| pack.metadata().ok()).map(|pack| pack.len()).sum()
}
