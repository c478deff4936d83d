//! Which files are an agent session's own work, and so not precious.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use termaxa_parse::Content;

use super::{FileChange, KnownTargets};
use crate::disk::{self, Durability, Lock};
use crate::error::{Result, if_sound};
use crate::history::repository_of;
use crate::objects::Blob;
use crate::stored::{FileType, Intent, Node, Owner, Stat, StoredPath, format};
use crate::{Store, sys, tree};

/// A larger file is known by its stat alone.
const HASHED: u64 = 1 << 20;

/// One session's claims. It is stored by position, like the types of [`crate::stored`].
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

/// Whose work a file is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Authorship {
    Foreign,
    /// It was there before, and the session replaced all of its content.
    Rewritten,
    Created,
}

/// Whose work the files were before a command, by what lets us follow them through a move.
#[derive(Default)]
struct Departures {
    by_inode: HashMap<u64, Authorship>,
    by_content: HashMap<Blob, Authorship>,
    /// Whether the command moved a foreign file that has not turned up. Any new file may be it.
    has_lost_track: bool,
}

impl Store {
    /// Says whether a file is the session's own, [`Content::Created`] or [`Content::Rewritten`], which
    /// it is until it differs from what the agent last left. Nothing is read before the first question.
    pub fn authorship(&self, session: &str) -> impl Fn(&Path) -> Option<Content> + use<> {
        let file = self.ledger_file(session);
        let project = self.project.clone();
        let ledger = LazyCell::new(move || format::load::<Ledger>(&file).ok().flatten());
        move |path| content(ledger.as_ref()?, &project, path)
    }

    /// Enters a command's changes in the ledger, and returns the paths that the session had created.
    pub(super) fn credit(
        &self,
        session: &str,
        changes: &[FileChange],
        targets: &KnownTargets,
        is_still_running: bool,
    ) -> Result<HashSet<PathBuf>> {
        let changes: Vec<_> =
            changes.iter().filter(|change| change.owner != Owner::Outside).collect();
        let file = self.ledger_file(session);
        if changes.is_empty() && file.exists() {
            return Ok(HashSet::new());
        }
        let _alone = Lock::exclusive(&self.folder.join("authors.lock"), disk::patiently())?;
        let mut ledger: Ledger = if_sound(format::load(&file))?.flatten().unwrap_or_default();
        let key = |change: &FileChange| StoredPath::new(&change.path, &self.project);
        let claims: Vec<_> = changes.iter().map(|change| ledger.remove(&key(change))).collect();
        let earlier: Vec<_> = changes.iter().copied().zip(&claims).map(authorship_before).collect();
        let departures = Departures::new(&changes, &earlier, targets);

        let mut created_before = HashSet::new();
        for ((change, claim), earlier) in changes.iter().zip(claims).zip(earlier) {
            if earlier == Authorship::Created {
                created_before.insert(change.path.clone());
            }
            let Some(after) = leaf(&change.after) else { continue };
            let created = match departures.authorship_after(change, after, earlier, targets) {
                Authorship::Foreign => continue,
                Authorship::Rewritten => false,
                Authorship::Created => true,
            };
            let is_new_log =
                is_still_running && change.before.is_none() && targets.covers(&change.path);
            let grows = is_new_log || claim.is_some_and(|claim| claim.grows);
            let mut claim = Claim { created, stat: after.stat, hash: None, grows };
            if !grows && needs_a_hash(&change.path, after) {
                let Ok(hash) = self.address_of(&change.path) else { continue };
                claim.hash = Some(hash);
            }
            ledger.insert(key(change), claim);
        }
        format::save(&file, &ledger, Durability::Cached)?;
        Ok(created_before)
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

/// Whether the file at `path` is as the session left it, and if so, whose it is.
pub(crate) fn content(ledger: &Ledger, project: &Path, path: &Path) -> Option<Content> {
    let claim = ledger.get(&StoredPath::new(path, project))?;
    let stat = sys::stat(path).ok()?;
    let has_its_hash = |hash| tree::hash_of(path).is_ok_and(|now| now == hash);
    // What is in a directory has claims of its own.
    let is_intact =
        !stat.is_directory() && claim.matches(&stat) && claim.hash.is_none_or(has_its_hash);
    // Even `git status` rewrites an index. What is staged has objects, with claims of their own.
    if !is_intact && !path.ends_with(".git/index") {
        return None;
    }
    Some(if claim.created { Content::Created } else { Content::Rewritten })
}

impl Claim {
    fn matches(&self, stat: &Stat) -> bool {
        if self.grows {
            return stat.inode == self.stat.inode && stat.size >= self.stat.size;
        }
        stat.is_still(&self.stat) && stat.changed == self.stat.changed
    }
}

impl Departures {
    fn new(changes: &[&FileChange], earlier: &[Authorship], targets: &KnownTargets) -> Self {
        let arrived: HashSet<u64> =
            changes.iter().flat_map(|change| &change.after).map(|node| node.stat.inode).collect();
        let is_a_move = targets.has_any(Intent::Move);
        let mut departures = Self::default();
        for (change, &authorship) in changes.iter().zip(earlier) {
            let Some(before) = leaf(&change.before) else { continue };
            departures.by_inode.insert(before.stat.inode, authorship);
            if let Some(content) = before.content()
                && before.stat.size > 0
                && change.after.is_none()
            {
                departures.by_content.insert(content, authorship);
            }
            if is_a_move
                && authorship != Authorship::Created
                && !arrived.contains(&before.stat.inode)
            {
                departures.has_lost_track = true;
            }
        }
        departures
    }

    fn authorship_after(
        &self,
        change: &FileChange,
        after: &Node,
        earlier: Authorship,
        targets: &KnownTargets,
    ) -> Authorship {
        let before = leaf(&change.before);
        let is_same_file = before.is_some_and(|before| before.stat.inode == after.stat.inode);
        if !is_same_file && let Some(moved) = self.by_inode.get(&after.stat.inode) {
            return *moved;
        }
        if let Some(copied) = after.content().and_then(|content| self.by_content.get(&content)) {
            return *copied;
        }
        // A local clone gives old objects new names, and is the session's work all the same.
        let is_cloned = after.stat.linked && repository_of(&change.path).is_some();
        if !is_same_file && (self.has_lost_track || (change.is_moved_in && !is_cloned)) {
            return Authorship::Foreign;
        }
        let Some(before) = before else { return Authorship::Created };
        let is_rewritten = targets.has(&change.path, Intent::Write) && !before.same_content(after);
        if earlier == Authorship::Foreign && is_rewritten { Authorship::Rewritten } else { earlier }
    }
}

fn authorship_before((change, claim): (&FileChange, &Option<Claim>)) -> Authorship {
    match (claim, leaf(&change.before)) {
        (Some(claim), Some(before)) if claim.matches(&before.stat) => {
            if claim.created {
                Authorship::Created
            } else {
                Authorship::Rewritten
            }
        }
        _ => Authorship::Foreign,
    }
}

/// A secret is claimed by its stat alone, because its hash could give it away.
fn needs_a_hash(path: &Path, file: &Node) -> bool {
    !file.settled
        && file.stat.file_type == FileType::File
        && file.stat.size <= HASHED
        && !tree::is_secret(path)
}

fn leaf(node: &Option<Node>) -> Option<&Node> {
    node.as_ref().filter(|node| !node.is_directory())
}
