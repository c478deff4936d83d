//! Commits, and what reaches them.

use std::collections::BTreeSet;
use std::time::Instant;

use gix::ObjectId;

use super::{Repository, Result, object_id, unreadable};
use crate::{Commit, Commits};

const COMMITS_SHOWN: usize = 5;
const COMMITS_COUNTED: u64 = 1_000;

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

    /// The commits that `tip` reaches and none of `kept` does.
    pub(crate) fn commits_only_in<'a>(
        &self,
        tip: &str,
        kept: impl IntoIterator<Item = &'a String>,
        deadline: Instant,
    ) -> Result<Commits> {
        let mut commits = Commits::default();
        let Some(tip) = self.peel(tip) else { return Ok(commits) };
        let kept: BTreeSet<_> = kept.into_iter().collect();
        let kept: Vec<_> = kept.into_iter().filter_map(|id| self.peel(id)).collect();
        if kept.contains(&tip) {
            return Ok(commits);
        }
        for found in self.gix()?.rev_walk([tip]).with_hidden(kept).all().map_err(unreadable)? {
            if commits.count == COMMITS_COUNTED || Instant::now() > deadline {
                commits.stopped = true;
                break;
            }
            let found = found.map_err(unreadable)?;
            commits.count += 1;
            if commits.newest.len() < COMMITS_SHOWN {
                let commit = found.object().map_err(unreadable)?;
                let subject = commit.message().map_err(unreadable)?.summary().to_string();
                commits.newest.push(Commit { id: found.id.to_string(), subject });
            }
        }
        Ok(commits)
    }

    /// The commit that an object is or tags.
    pub(crate) fn peel(&self, id: &str) -> Option<ObjectId> {
        let object = self.gix().ok()?.find_object(object_id(id).ok()?).ok()?;
        Some(object.peel_to_commit().ok()?.id)
    }
}
