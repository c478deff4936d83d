//! Which files are an agent session's own work, and so not precious.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use termaxa_parse::Content;

use crate::changes::Intents;
use crate::disk::{self, Durability, Lock};
use crate::error::{Result, if_sound};
use crate::stored::{FileType, Intent, Node, Stat, StoredPath, format};
use crate::sys;
use crate::tree::{self, Delta};
use crate::{BackupId, Store};

/// A larger file is known by its stat alone.
const HASHED: u64 = 1 << 20;

pub(crate) type Ledger = HashMap<StoredPath, Claim>;

/// A file as the agent last left it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// If not, it was there before and the agent rewrote it.
    created: bool,
    stat: Stat,
    /// The hash of a file so fresh that another write might not have shown in its stat.
    hash: Option<[u8; 32]>,
    /// A command that is still running writes to it, as to a log.
    grows: bool,
}

impl Store {
    /// Says whether a file is the session's own, [`Content::Created`] or [`Content::Rewritten`], which
    /// it is until it differs from what the agent last left. Nothing is read before the first question.
    pub fn authorship(&self, session: &str) -> impl Fn(&Path) -> Option<Content> + use<> {
        let (file, project) = (self.ledger_file(session), self.project.clone());
        let ledger = LazyCell::new(move || format::load::<Ledger>(&file).ok().flatten());
        move |path| content(ledger.as_ref()?, &project, path)
    }

    /// Enters a command's changes in the ledger, and returns the paths that the session had created.
    pub(crate) fn credit(
        &self,
        session: &str,
        deltas: &[Delta],
        intents: &Intents,
        id: BackupId,
        goes_on: bool,
    ) -> Result<HashSet<PathBuf>> {
        let file = self.ledger_file(session);
        if deltas.is_empty() && file.exists() {
            return Ok(HashSet::new());
        }
        let _alone = Lock::exclusive(&self.folder.join("authors.lock"), disk::patiently())?;
        let mut ledger: Ledger = if_sound(format::load(&file))?.flatten().unwrap_or_default();
        let spot = |delta: &Delta| StoredPath::new(&delta.path, &self.project);
        let is_leaf = |node: &&Node| !node.is_directory();

        // What left a path, by inode and by content, with whether the session had created it.
        let (mut by_inode, mut by_content) = (HashMap::new(), HashMap::new());
        let (mut earlier, mut growing) = (Vec::new(), HashSet::new());
        for delta in deltas {
            let (claim, old) = (ledger.remove(&spot(delta)), delta.old.as_ref().filter(is_leaf));
            if claim.as_ref().is_some_and(|claim| claim.grows)
                || goes_on && delta.old.is_none() && intents.covers(&delta.path)
            {
                growing.insert(&delta.path);
            }
            let status = claim
                .zip(old)
                .and_then(|(claim, old)| claim.matches(&old.stat).then_some(claim.created));
            by_inode.extend(old.map(|old| (old.stat.inode, status)));
            let gone = old.filter(|old| old.stat.size > 0 && delta.new.is_none());
            by_content.extend(gone.and_then(Node::content).map(|content| (content, status)));
            earlier.push(status);
        }
        let moves = intents.any(Intent::Move);
        let arrived: HashSet<_> =
            deltas.iter().flat_map(|it| &it.new).map(|it| it.stat.inode).collect();
        let lost_track = moves
            && by_inode
                .iter()
                .any(|(inode, status)| *status != Some(true) && !arrived.contains(inode));

        for (delta, status) in deltas.iter().zip(&earlier) {
            let Some(new) = delta.new.as_ref().filter(is_leaf) else { continue };
            let old = delta.old.as_ref().filter(is_leaf);
            let is_same_file = old.is_some_and(|old| old.stat.inode == new.stat.inode);
            let source = by_inode.get(&new.stat.inode).filter(|_| !is_same_file);
            let source = source.or_else(|| by_content.get(&new.content()?));
            let status = match (source, old) {
                (Some(source), _) => *source,
                // It came from somewhere that was not watched, or was edited after its move.
                (None, _)
                    if !is_same_file && (lost_track || predates(self, &delta.path, new, id)) =>
                {
                    None
                }
                (None, None) => Some(true),
                (None, Some(old)) => {
                    let is_rewritten =
                        intents.has(&delta.path, Intent::Write) && !old.same_content(new);
                    status.or(is_rewritten.then_some(false))
                }
            };
            let grows = growing.contains(&delta.path);
            let claim =
                status.and_then(|created| Claim::new(self, created, grows, &delta.path, new));
            ledger.extend(claim.map(|claim| (spot(delta), claim)));
        }
        format::save(&file, &ledger, Durability::Cached)?;
        let own = deltas.iter().zip(earlier).filter(|(_, status)| *status == Some(true));
        Ok(own.map(|(delta, _)| delta.path.clone()).collect())
    }

    /// Whether the end of any of the session's commands has been reported.
    pub(crate) fn reports_ends(&self, session: &str) -> bool {
        let supplied = self.ledgers().join(disk::name_for(session) + crate::supply::SUPPLIED);
        self.ledger_file(session).exists() || supplied.exists()
    }

    pub(crate) fn ledgers(&self) -> PathBuf {
        self.folder.join("authors")
    }

    pub(crate) fn ledger_file(&self, session: &str) -> PathBuf {
        self.ledgers().join(self.name_for(session))
    }
}

/// Whether the file at `path` is as the session left it.
pub(crate) fn content(ledger: &Ledger, project: &Path, path: &Path) -> Option<Content> {
    let claim = ledger.get(&StoredPath::new(path, project))?;
    let stat = sys::stat(path).ok()?;
    // What is in a directory has claims of its own.
    let is_intact = !stat.is_directory()
        && claim.matches(&stat)
        && claim.hash.is_none_or(|hash| tree::address_of(path).is_ok_and(|now| now == hash))
        // Even `git status` rewrites an index. What is staged has objects, with claims of their own.
        || path.ends_with(".git/index");
    is_intact.then_some(if claim.created { Content::Created } else { Content::Rewritten })
}

impl Claim {
    /// A secret gets a claim only by its stat: its hash could give it away.
    fn new(store: &Store, created: bool, grows: bool, path: &Path, node: &Node) -> Option<Self> {
        let is_hashed = !node.settled
            && !grows
            && node.stat.file_type == FileType::File
            && node.stat.size <= HASHED
            && !tree::is_secret(path);
        let hash = is_hashed.then(|| store.address_of(path)).transpose().ok()?;
        Some(Self { created, stat: node.stat, hash, grows })
    }

    fn matches(&self, stat: &Stat) -> bool {
        if self.grows {
            return stat.inode == self.stat.inode && stat.size >= self.stat.size;
        }
        stat.is_still(&self.stat) && stat.changed == self.stat.changed
    }
}

/// Whether a file was born before the command began, and is not just a new name, as in a local clone.
fn predates(store: &Store, path: &Path, node: &Node, id: BackupId) -> bool {
    if node.stat.linked && crate::repository_of(path).is_some() {
        return false;
    }
    // The file system's clock runs up to a tick behind.
    let began = id.time() - std::time::Duration::from_millis(20);
    match store.birth_of(path) {
        Ok(born) => born < began,
        Err(_) => node.stat.modified < began.into(),
    }
}
