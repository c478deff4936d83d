//! Noting a repository's state. This is part of every checkpoint, so it starts no program unless
//! the refs are in a reftable.

use std::collections::BTreeMap;

use termaxa_preview::repo::{self, Repository};

use super::{Result, folder, work_trees};
use crate::stored::git::{
    Details, Flags, GitState, Head, IndexDifference, Operation, Rest, Slot, Stash,
};

impl GitState {
    pub(super) fn capture(repository: &Repository) -> Result<Self> {
        let head = head(repository)?;
        let refs = repository.all_refs()?;
        let mut details = Details {
            symbolic_refs: refs.symbolic,
            flags: BTreeMap::new(),
            sparse_directories: BTreeMap::new(),
            files: folder::capture(repository),
            work_trees: work_trees::capture(repository),
        };
        for (path, read) in repository.flagged()? {
            if let Some(tree) = read.tree {
                details.sparse_directories.insert(path, tree);
            } else {
                details.flags.insert(path, flags(&read));
            }
        }
        Ok(Self {
            refs: refs.direct,
            stashes: stashes(repository)?,
            staged: index_against(repository, &head)?,
            operation: Operation::read(repository)?,
            rest: Rest::Details(details),
            head,
        })
    }

    pub(super) fn details(&self) -> Option<&Details> {
        match &self.rest {
            Rest::Details(details) => Some(details),
            Rest::Upstreams(_) => None,
        }
    }

    /// Whether the repository still has the commit that this state is described against.
    pub(super) fn belongs_to(&self, repository: &Repository) -> bool {
        self.head.commit.as_ref().is_none_or(|commit| repository.has_object(commit))
    }
}

pub(super) fn head(repository: &Repository) -> Result<Head> {
    let repo::Head { branch, commit } = repository.head()?;
    Ok(Head { branch, commit })
}

pub(super) fn stashes(repository: &Repository) -> Result<Vec<Stash>> {
    let mut stashes = Vec::new();
    for repo::Stash { id, message, name, email, date } in repository.stashes()? {
        stashes.push(Stash { id, message, name, email, date });
    }
    Ok(stashes)
}

pub(super) fn index_against(
    repository: &Repository,
    head: &Head,
) -> Result<BTreeMap<Vec<u8>, IndexDifference>> {
    let mut differences = BTreeMap::new();
    // A bare repository has no index, which is not the same as having every file removed from it.
    if repository.work_tree().is_none() && !repository.git_dir().join("index").exists() {
        return Ok(differences);
    }
    for (path, both) in repository.index_against(head.commit.as_deref())? {
        let committed = slots(both.committed);
        differences.insert(path, IndexDifference { committed, staged: slots(both.staged) });
    }
    Ok(differences)
}

pub(super) fn slots(read: Vec<repo::Slot>) -> Vec<Slot> {
    let mut slots = Vec::new();
    for repo::Slot { stage, mode, id, placeholder } in read {
        slots.push(Slot { stage, mode, id, placeholder });
    }
    slots
}

pub(super) fn flags(read: &repo::Flags) -> Flags {
    Flags { skip_worktree: read.skip_worktree, assume_unchanged: read.assume_unchanged }
}
