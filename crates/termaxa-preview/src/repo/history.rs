//! Commits, and what reaches them.

use std::collections::{BTreeSet, BinaryHeap, HashSet};
use std::time::Instant;

use gix::ObjectId;

use super::{Repository, Result, object_id, unreadable};
use crate::{Commit, Commits};

const COMMITS_SHOWN: usize = 5;
const COMMITS_COUNTED: u64 = 1_000;
/// How much older than its parent a commit may say that it is. Past this, a commit that is kept may
/// be counted as lost, which errs on the safe side.
const CLOCK_SKEW_SECONDS: i64 = 24 * 60 * 60;

/// The commits that some refs reach, read only as far back as a question needs.
///
/// gix can hide commits from a walk too, but its cost grows with the square of the number of refs.
pub(crate) struct KeptHistory<'a> {
    repository: &'a Repository,
    walk: Walk<'a>,
}

/// A walk through history, from the newest commit to the oldest.
pub(super) struct Walk<'a> {
    gix: &'a gix::Repository,
    seen: HashSet<ObjectId>,
    waiting: BinaryHeap<Visit>,
}

/// A commit that a walk has come to. The newest compares as the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Visit {
    seconds: i64,
    pub(super) id: ObjectId,
    pub(super) parents: Vec<ObjectId>,
}

impl Repository {
    /// Whether the object is in this repository.
    pub fn has_object(&self, id: &str) -> bool {
        self.gix().is_ok_and(|gix| object_id(id).is_ok_and(|id| gix.has_object(id)))
    }

    /// Whether `tip` is known to keep the commit `id` alive.
    pub fn reaches(&self, tip: &str, id: &str) -> bool {
        let Ok(gix) = self.gix() else { return false };
        let Ok(tip) = object_id(tip) else { return false };
        let Ok(id) = object_id(id) else { return false };
        gix.is_ancestor(id, tip).unwrap_or(false)
    }

    /// The first line of the message of the commit that an object is or tags.
    pub fn title_of(&self, id: &str) -> Option<String> {
        let commit = self.gix().ok()?.find_commit(self.peel(id)?).ok()?;
        let title = commit.message().ok()?.summary().to_string();
        Some(title)
    }

    /// The commits that `tip` reaches and none of `kept` does.
    pub(crate) fn commits_only_in<'a>(
        &self,
        tip: &str,
        kept: impl IntoIterator<Item = &'a String>,
        deadline: Instant,
    ) -> Result<Commits> {
        self.kept_history(kept)?.commits_beyond(tip, deadline)
    }

    /// All that these objects keep alive. Ask it about many tips, rather than make it for each.
    pub(crate) fn kept_history<'a>(
        &self,
        tips: impl IntoIterator<Item = &'a String>,
    ) -> Result<KeptHistory<'_>> {
        let walk = self.walk_from(tips.into_iter().map(String::as_str))?;
        Ok(KeptHistory { repository: self, walk })
    }

    /// A walk from those of these objects that are commits or tag one.
    pub(super) fn walk_from<'a>(
        &self,
        tips: impl IntoIterator<Item = &'a str>,
    ) -> Result<Walk<'_>> {
        let mut walk = Walk { gix: self.gix()?, seen: HashSet::new(), waiting: BinaryHeap::new() };
        let tips: BTreeSet<_> = tips.into_iter().collect();
        for tip in tips.into_iter().filter_map(|id| self.peel(id)) {
            walk.add(tip)?;
        }
        Ok(walk)
    }

    /// The commit that an object is or tags.
    pub(crate) fn peel(&self, id: &str) -> Option<ObjectId> {
        let object = self.gix().ok()?.find_object(object_id(id).ok()?).ok()?;
        Some(object.peel_to_commit().ok()?.id)
    }
}

impl<'a> KeptHistory<'a> {
    /// The commits that `tip` reaches and this history does not hold.
    pub(crate) fn commits_beyond(&mut self, tip: &str, deadline: Instant) -> Result<Commits> {
        let mut commits = Commits::default();
        let mut walk = self.repository.walk_from([tip])?;
        while let Some(found) = self.next_beyond(&mut walk)? {
            if commits.count == COMMITS_COUNTED || Instant::now() > deadline {
                commits.stopped = true;
                break;
            }
            commits.count += 1;
            if commits.newest.len() < COMMITS_SHOWN {
                let commit = walk.gix.find_commit(found.id).map_err(unreadable)?;
                let subject = commit.message().map_err(unreadable)?.summary().to_string();
                commits.newest.push(Commit { id: found.id.to_string(), subject });
            }
        }
        Ok(commits)
    }

    /// The next commit of `walk` that this history does not hold.
    pub(super) fn next_beyond(&mut self, walk: &mut Walk<'a>) -> Result<Option<Visit>> {
        while let Some(commit) = walk.waiting.pop() {
            if !self.holds(&commit)? {
                walk.add_parents(&commit)?;
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    fn holds(&mut self, commit: &Visit) -> Result<bool> {
        let oldest_child = commit.seconds.saturating_sub(CLOCK_SKEW_SECONDS);
        while !self.walk.seen.contains(&commit.id) {
            let Some(next) = self.walk.waiting.pop() else { return Ok(false) };
            if next.seconds < oldest_child {
                self.walk.waiting.push(next);
                return Ok(false);
            }
            self.walk.add_parents(&next)?;
        }
        Ok(true)
    }
}

impl Walk<'_> {
    fn add(&mut self, id: ObjectId) -> Result<()> {
        if !self.seen.insert(id) {
            return Ok(());
        }
        // A shallow clone names parents that it does not have.
        let Some(object) = self.gix.try_find_object(id).map_err(unreadable)? else { return Ok(()) };
        let commit = object.try_into_commit().map_err(unreadable)?;
        let seconds = commit.time().map_or(0, |time| time.seconds);
        let parents = commit.parent_ids().map(gix::Id::detach).collect();
        self.waiting.push(Visit { seconds, id, parents });
        Ok(())
    }

    fn add_parents(&mut self, commit: &Visit) -> Result<()> {
        for parent in &commit.parents {
            self.add(*parent)?;
        }
        Ok(())
    }
}
