//! The latest checkpoint of each work tree, which tells the next scan what it need not read.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::Durability;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::{Node, Reach, Root, Stat, format};
use crate::tree::Request;
use crate::{Store, sys};

/// The stamp of what a supplier gave. That and what this process read itself never stand in for each other.
const SUPPLIED: u64 = u64::MAX;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Head {
    /// Each with the [`rules_stamp`] from before it was scanned.
    roots: Vec<(Root, u64)>,
    /// Stands for the machine key. Without that key, what the roots hold of secrets is of no use.
    key: Option<[u8; 32]>,
    #[serde(skip)]
    stamps: Vec<(PathBuf, u64)>,
}

impl Head {
    pub(crate) fn path(store: &Store) -> PathBuf {
        store.folder.join("head")
    }

    pub(crate) fn load(store: &Store) -> Result<Self> {
        let head: Option<Self> = if_sound(format::load(&Self::path(store)))?.flatten();
        Ok(head
            .filter(|head| head.key.is_none() || head.key == store.key.fingerprint())
            .unwrap_or_default())
    }

    /// Everything that a scan might rely on, whichever key it needs.
    pub(crate) fn stored_roots(store: &Store) -> Result<Vec<Root>> {
        let head: Option<Self> = if_sound(format::load(&Self::path(store)))?.flatten();
        Ok(head.into_iter().flat_map(|head| head.roots).map(|(root, _)| root).collect())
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
        let mut request = Request { path, reach, previous: known, same_rules: false };
        let is_supplied = store.remote.is_some();
        let stamp = match reach {
            Reach::Checkpoint if is_supplied => Some(SUPPLIED),
            Reach::Checkpoint => Some(rules_stamp(&request.path)),
            Reach::History(_) => Some(0),
            Reach::Tree | Reach::Entry => None,
        };
        self.stamps.extend(stamp.map(|stamp| (request.path.clone(), stamp)));
        for (root, old_stamp) in self.roots.iter().filter(|it| (it.1 == SUPPLIED) == is_supplied) {
            let top = root.spot.path(&store.project);
            let (Ok(below), Some(node)) = (request.path.strip_prefix(&top), &root.node) else {
                continue;
            };
            if top == request.path && stamp.is_some() {
                (request.previous, request.same_rules) =
                    (Some(node.clone()), stamp == Some(*old_stamp));
            } else if request.previous.is_none() && reach != Reach::Entry && request.path.is_dir() {
                request.previous = if_sound(node.find(below, objects))?.flatten();
            }
        }
        Ok(request)
    }

    /// Keeps the checkpoints among `scanned`, whose objects must be committed.
    pub(crate) fn advance(self, scanned: &[Root], store: &Store) -> Result<()> {
        let path = |root: &Root| root.spot.path(&store.project);
        let stamped = |root: &Root| {
            let (_, stamp) = self.stamps.iter().find(|(top, _)| *top == path(root))?;
            Some((root.clone(), *stamp))
        };
        let is_kept = |root: &&Root| matches!(root.reach, Reach::Checkpoint | Reach::History(_));
        let checkpoints = scanned.iter().filter(is_kept);
        let mut roots: Vec<_> = checkpoints.filter_map(stamped).collect();
        if roots.iter().all(|root| self.roots.contains(root)) {
            return Ok(());
        }
        for old in self.roots {
            if roots.iter().all(|(new, _)| new.spot != old.0.spot) && path(&old.0).exists() {
                roots.push(old);
            }
        }
        let head = Self { roots, key: store.key.fingerprint(), stamps: Vec::new() };
        format::save(&Self::path(store), &head, Durability::Cached)
    }
}

/// Changes whenever what git tracks or excludes in a work tree may have.
fn rules_stamp(top: &Path) -> u64 {
    let Some(git) = top.ancestors().map(|above| above.join(".git")).find(|git| git.exists()) else {
        return 0;
    };
    let link = fs::read_to_string(&git).ok();
    let linked = link.as_deref().and_then(|text| text.strip_prefix("gitdir:"));
    let git = linked.map_or(git.clone(), |folder| git.with_file_name(folder.trim()));
    let stats = ["index", "info/exclude"].map(|name| sys::stat(&git.join(name)).ok());
    let numbers = |stat: Stat| [stat.inode, stat.changed.0 as u64, stat.changed.1.into()];
    sys::mix(stats.into_iter().flatten().flat_map(numbers))
}
