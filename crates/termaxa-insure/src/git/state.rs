//! Noting a repository's state. This is part of every checkpoint, so it starts no program unless
//! the refs are in a reftable.

use std::collections::BTreeMap;

use termaxa_preview::repo::{self, Repository};

use super::{Result, folder, work_trees};
use crate::stored::git::{
    Details, Flags, GitState, Head, IndexDifference, Operation, Rest, Slot, Stash,
};
use crate::stored::{FileType, Time};
use crate::sys;

/// What a state holds of the index.
#[derive(Default)]
struct IndexState {
    staged: BTreeMap<Vec<u8>, IndexDifference>,
    flags: BTreeMap<Vec<u8>, Flags>,
    sparse_directories: BTreeMap<Vec<u8>, String>,
}

impl IndexState {
    fn read(repository: &Repository, head: &Head) -> Result<Self> {
        let mut index = Self { staged: index_against(repository, head)?, ..Self::default() };
        for (path, read) in repository.flagged()? {
            if let Some(tree) = read.tree {
                index.sparse_directories.insert(path, tree);
            } else {
                index.flags.insert(path, flags(&read));
            }
        }
        Ok(index)
    }
}

impl GitState {
    pub(super) fn capture(repository: &Repository) -> Result<Self> {
        Self::capture_knowing(repository, None)
    }

    /// `plain_at` is the commit that the index matches, if that index is known to be plain.
    pub(super) fn capture_knowing(repository: &Repository, plain_at: Option<&str>) -> Result<Self> {
        let head = head(repository)?;
        let index = if plain_at.is_some() && plain_at == head.commit.as_deref() {
            IndexState::default()
        } else {
            IndexState::read(repository, &head)?
        };
        Self::capture_the_rest(repository, head, index)
    }

    /// The present state, where this one was noted with `stamp`. A large index is slow to read, and
    /// most commands leave it alone.
    pub(super) fn capture_again(
        &self,
        repository: &Repository,
        stamp: Option<u64>,
    ) -> Result<Self> {
        let head = head(repository)?;
        let is_same_file = stamp.is_some() && stamp == index_stamp(repository, Time::now());
        let index = match self.details() {
            Some(details) if is_same_file && head.commit == self.head.commit => IndexState {
                staged: self.staged.clone(),
                flags: details.flags.clone(),
                sparse_directories: details.sparse_directories.clone(),
            },
            _ => IndexState::read(repository, &head)?,
        };
        Self::capture_the_rest(repository, head, index)
    }

    fn capture_the_rest(repository: &Repository, head: Head, index: IndexState) -> Result<Self> {
        let refs = repository.all_refs()?;
        let details = Details {
            symbolic_refs: refs.symbolic,
            flags: index.flags,
            sparse_directories: index.sparse_directories,
            files: folder::capture(repository),
            work_trees: work_trees::capture(repository),
        };
        Ok(Self {
            refs: refs.direct,
            stashes: stashes(repository)?,
            staged: index.staged,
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

    /// Whether nothing is staged, and no entry has a flag.
    pub(super) fn holds_nothing_of_index(&self) -> bool {
        let Some(details) = self.details() else { return false };
        self.staged.is_empty() && details.flags.is_empty() && details.sparse_directories.is_empty()
    }

    /// Whether the repository still has the commit that this state is described against.
    pub(super) fn belongs_to(&self, repository: &Repository) -> bool {
        self.head.commit.as_ref().is_none_or(|commit| repository.has_object(commit))
    }
}

/// Stands for the index's file, if any change after `time` is sure to alter this.
pub(super) fn index_stamp(repository: &Repository, time: Time) -> Option<u64> {
    let stat = sys::stat(&repository.git_dir().join("index")).ok()?;
    if stat.file_type != FileType::File || !stat.is_settled_at(time) {
        return None;
    }
    Some(sys::mix([stat.inode, stat.size, stat.changed.0 as u64, stat.changed.1.into()]))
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
