//! A repository's state, small enough to note at every checkpoint.

use std::collections::{BTreeMap, BTreeSet};

use termaxa_preview::repo::{self, Repository};

use super::{Change, GitDelta, GitState, Result};
use crate::stored::git::{Head, IndexDifference, Operation, Slot, Stash};

impl GitState {
    pub(super) fn capture(repository: &Repository) -> Result<Self> {
        let head = head(repository)?;
        Ok(Self {
            refs: repository.refs()?,
            upstreams: repository.upstreams()?,
            stashes: stashes(repository)?,
            staged: index_against(repository, head.commit.as_deref())?.into_iter().collect(),
            operation: Operation::read(repository.git_dir())?,
            head,
        })
    }

    /// Whether the repository still has the commit that this state is described against.
    pub(super) fn belongs_to(&self, repository: &Repository) -> bool {
        self.head.commit.as_ref().is_none_or(|commit| repository.has_object(commit))
    }

    /// What leads from this state to the repository's present one.
    pub(super) fn changes_until_now(&self, repository: &Repository) -> Result<Vec<GitDelta>> {
        let head = head(repository)?;
        // A branch that moves under `HEAD` is the branch's change.
        let switched = head.branch != self.head.branch || head.branch.is_none();
        let mut changes = Vec::new();
        changes.extend(Change::between(&self.head, &head).filter(|_| switched).map(GitDelta::Head));

        let refs = differences(&self.refs, &repository.refs()?).into_iter();
        // Tracking refs follow their remote, which an undo does not take back.
        let own =
            refs.filter(|(name, change)| change.to.is_none() || !name.starts_with("refs/remotes/"));
        changes.extend(own.map(|(name, change)| GitDelta::Ref { name, change }));

        let upstreams = differences(&self.upstreams, &repository.upstreams()?).into_iter();
        changes.extend(upstreams.map(|(key, change)| GitDelta::Upstream { key, change }));

        let stashes = stashes(repository)?;
        if !stashes.iter().map(|stash| &stash.id).eq(self.stashes.iter().map(|stash| &stash.id)) {
            changes.push(GitDelta::Stashes(Change { from: self.stashes.clone(), to: stashes }));
        }
        changes.extend(self.index_changes(repository)?);
        let operation = Operation::read(repository.git_dir())?;
        changes.extend(Change::between(&self.operation, &operation).map(GitDelta::Operation));
        Ok(changes)
    }

    fn index_changes(&self, repository: &Repository) -> Result<Vec<GitDelta>> {
        let mut now = index_against(repository, self.head.commit.as_deref())?;
        let mut changes = BTreeMap::new();
        for (path, before) in &self.staged {
            let after = now.remove(path).map_or_else(|| before.committed.clone(), |now| now.staged);
            changes.extend(
                Change::between(&before.staged, &after).map(|change| (path.clone(), change)),
            );
        }
        changes.extend(
            now.into_iter()
                .map(|(path, now)| (path, Change { from: now.committed, to: now.staged })),
        );
        Ok(changes.into_iter().map(|(path, change)| GitDelta::Index { path, change }).collect())
    }
}

fn head(repository: &Repository) -> Result<Head> {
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

fn index_against(
    repository: &Repository,
    commit: Option<&str>,
) -> Result<BTreeMap<Vec<u8>, IndexDifference>> {
    let mut differences = BTreeMap::new();
    for (path, both) in repository.index_against(commit)? {
        let committed = slots(both.committed);
        differences.insert(path, IndexDifference { committed, staged: slots(both.staged) });
    }
    Ok(differences)
}

fn slots(read: Vec<repo::Slot>) -> Vec<Slot> {
    let mut slots = Vec::new();
    for repo::Slot { stage, mode, id, placeholder } in read {
        slots.push(Slot { stage, mode, id, placeholder });
    }
    slots
}

fn differences(
    before: &BTreeMap<String, String>,
    after: &BTreeMap<String, String>,
) -> Vec<(String, Change<Option<String>>)> {
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changed = names.into_iter().filter(|name| before.get(*name) != after.get(*name));
    changed
        .map(|name| {
            (name.clone(), Change { from: before.get(name).cloned(), to: after.get(name).cloned() })
        })
        .collect()
}
