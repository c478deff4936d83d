//! A remote's refs: noted before a push overwrites them, and pushed back with a lease.

use std::time::Instant;

use termaxa_preview::LostRef;
use termaxa_preview::repo::Repository;

use super::subject::{TRACKING, note};
use super::{Result, unhurried};
use crate::stored::git::{Change, GitChanges, GitState, Refs, RemoteTips, Subject, Value};

impl RemoteTips {
    /// Where the preview found the refs.
    pub(super) fn as_previewed(remote: &str, refs: &[LostRef]) -> Self {
        let deleted = refs.iter().filter(|lost| lost.deleted);
        Self {
            remote: remote.to_owned(),
            tips: refs.iter().map(|lost| (lost.name.clone(), lost.tip.clone())).collect(),
            deleted: deleted.map(|lost| lost.name.clone()).collect(),
        }
    }

    /// Asks the remote where they really are.
    pub(super) fn refresh(&mut self, repository: &Repository, deadline: Instant) -> Result<()> {
        let mut real = repository.git_if_trusted(deadline).remote_refs(&self.remote)?;
        real.retain(|name, _| self.tips.contains_key(name));
        self.tips = real;
        Ok(())
    }

    /// Adds what was pushed from here over these tips. A ref that now points at anything which this
    /// repository did not have is someone else's doing.
    pub(super) fn add_changes(
        &self,
        before: &GitState,
        now: &GitState,
        repository: &Repository,
        deadline: Instant,
        changes: &mut GitChanges,
    ) -> Result<()> {
        let theirs = repository.git_if_trusted(deadline).remote_refs(&self.remote)?;
        let ours = [local_tips(before), local_tips(now)].concat();
        for (name, tip) in self.tips.iter().filter(|(name, tip)| theirs.get(*name) != Some(tip)) {
            let is_ours = match theirs.get(name) {
                Some(id) => ours.contains(&id) || ours.iter().any(|it| repository.reaches(it, id)),
                None => self.deleted.contains(name),
            };
            if is_ours {
                let subject = Subject::Remote { remote: self.remote.clone(), name: name.clone() };
                let to = Value::Target(theirs.get(name).cloned());
                note(changes, subject, Value::Target(Some(tip.clone())), to);
            }
        }
        Ok(())
    }
}

fn local_tips(state: &GitState) -> Vec<&String> {
    let local = state.refs.iter().filter(|(name, _)| !name.starts_with(TRACKING));
    local.map(|(_, tip)| tip).chain(&state.head.commit).collect()
}

/// Gets the objects of those of a remote's `tips` that are not here. No ref changes: if a tracking
/// ref did, the push's own lease would lose its meaning.
pub(super) fn fetch(
    repository: &Repository,
    remote: &str,
    tips: &Refs,
    deadline: Instant,
) -> Result<()> {
    let missing = tips.iter().filter(|(_, tip)| !repository.has_object(tip));
    let names: String = missing.map(|(name, _)| format!("{name}\n")).collect();
    if names.is_empty() {
        return Ok(());
    }
    let arguments = [
        "fetch",
        "--refmap=",
        "--no-tags",
        "--no-prune",
        "--no-write-fetch-head",
        "--no-write-commit-graph",
        "--no-recurse-submodules",
        "--upload-pack=git-upload-pack",
        "--stdin",
        "--",
        remote,
    ];
    repository.git_if_trusted(deadline).run(&arguments, names.as_bytes())?;
    Ok(())
}

/// Moves a remote's ref, only if it is still where the change starts from.
pub(super) fn push(
    repository: &Repository,
    remote: &str,
    name: &str,
    change: &Change<Value>,
) -> Result<()> {
    let lease = format!("--force-with-lease={name}:{}", change.from.target().unwrap_or_default());
    let refspec = format!("{}:{name}", change.to.target().unwrap_or_default());
    let mut git = repository.git_if_trusted(unhurried());
    let is_name = !remote.contains([':', '=']) && !remote.starts_with('/');
    if is_name {
        // A mirror refuses to push single refs.
        git = git.with_setting(format!("remote.{remote}.mirror=false"));
    }
    let arguments = [
        "push",
        "--no-follow-tags",
        "--recurse-submodules=no",
        "--no-force-if-includes",
        &lease,
        "--",
        remote,
        &refspec,
    ];
    git.run(&arguments, b"")?;
    Ok(())
}
