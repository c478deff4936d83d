//! The latest checkpoint of each work tree, which tells the next scan what it need not read.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::Durability;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::{Node, Reach, Root, format};
use crate::tree::Request;
use crate::{Store, sys};

/// The stamp of what a supplier gave. That and what this process read itself never stand in for each other.
const SUPPLIED: u64 = u64::MAX;

/// Raise this when what counts as rebuildable changes, so that no older head's verdicts are reused.
const REBUILDABLE_RULES: u64 = 2;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Head {
    /// Each with the [`rules_stamp`] from before it was scanned.
    roots: Vec<(Root, u64)>,
    /// Stands for the machine key, without which the roots are of no use.
    key: Option<[u8; 32]>,
    /// The stamps of the scan that is under way.
    #[serde(skip)]
    stamps: Vec<(PathBuf, u64)>,
}

impl Head {
    pub(crate) fn path(store: &Store) -> PathBuf {
        store.folder.join("head")
    }

    /// The head, or an empty one if it is damaged or its key is lost.
    pub(crate) fn load(store: &Store) -> Result<Self> {
        match format::load_if_sound::<Self>(&Self::path(store))? {
            Some(head) if head.key.is_some() && head.key == store.key.fingerprint()? => Ok(head),
            _ => Ok(Self::default()),
        }
    }

    /// Everything that a scan might rely on.
    pub(crate) fn stored_roots(store: &Store) -> Result<Vec<Root>> {
        Ok(Self::load(store)?.roots.into_iter().map(|(root, _)| root).collect())
    }

    /// A request to scan `path`, with the best that is known of it: this head's, else `known`.
    pub(crate) fn request(
        &mut self,
        path: PathBuf,
        reach: Reach,
        known: Option<Node>,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<Request> {
        let is_supplied = store.remote.is_some();
        let stamp = match reach {
            Reach::Checkpoint if is_supplied => Some(SUPPLIED),
            Reach::Checkpoint => Some(rules_stamp(&path, &store.excluded)),
            Reach::History(_) => Some(0),
            Reach::Tree | Reach::Entry => None,
        };
        if let Some(stamp) = stamp {
            self.stamps.push((path.clone(), stamp));
        }
        let mut request = Request { previous: known, ..Request::new(path, reach) };
        for (root, old_stamp) in &self.roots {
            let was_supplied = *old_stamp == SUPPLIED;
            if was_supplied != is_supplied {
                continue;
            }
            let top = root.spot.path(&store.project);
            let Ok(below) = request.path.strip_prefix(&top) else { continue };
            let Some(node) = &root.node else { continue };
            if top == request.path && stamp.is_some() {
                request.previous = Some(node.clone());
                request.same_rules = stamp == Some(*old_stamp);
            } else if request.previous.is_none() && reach != Reach::Entry && request.path.is_dir() {
                request.previous = if_sound(node.find(below, objects))?.flatten();
            }
        }
        Ok(request)
    }

    /// Keeps the checkpoints among `scanned`, whose objects must be committed.
    pub(crate) fn advance(self, scanned: &[Root], store: &Store) -> Result<()> {
        let mut roots = Vec::new();
        for root in scanned {
            if !matches!(root.reach, Reach::Checkpoint | Reach::History(_)) {
                continue;
            }
            let path = root.spot.path(&store.project);
            if let Some((_, stamp)) = self.stamps.iter().find(|(top, _)| *top == path) {
                roots.push((root.clone(), *stamp));
            }
        }
        if roots.iter().all(|root| self.roots.contains(root)) {
            return Ok(());
        }
        for (old, stamp) in self.roots {
            let is_replaced = roots.iter().any(|(new, _)| new.spot == old.spot);
            if !is_replaced && old.spot.path(&store.project).exists() {
                roots.push((old, stamp));
            }
        }
        let head = Self { roots, key: store.key.fingerprint()?, stamps: Vec::new() };
        format::save(&Self::path(store), &head, Durability::Cached)
    }
}

/// Changes whenever what git tracks or excludes in a work tree may have, or the `excluded` folders.
fn rules_stamp(top: &Path, excluded: &[PathBuf]) -> u64 {
    let mut numbers = vec![REBUILDABLE_RULES];
    for folder in excluded {
        numbers.extend(folder.as_os_str().as_encoded_bytes().iter().map(|byte| u64::from(*byte)));
    }
    let Some(mut git) = top.ancestors().map(|above| above.join(".git")).find(|git| git.exists())
    else {
        return sys::mix(numbers);
    };
    // In a linked work tree or a submodule, `.git` is a file that names the real folder.
    if let Ok(text) = fs::read_to_string(&git)
        && let Some(folder) = text.strip_prefix("gitdir:")
    {
        git.set_file_name(folder.trim());
    }
    for name in ["index", "info/exclude"] {
        if let Ok(stat) = sys::stat(&git.join(name)) {
            numbers.extend([stat.inode, stat.changed.0 as u64, stat.changed.1.into()]);
        }
    }
    sys::mix(numbers)
}
