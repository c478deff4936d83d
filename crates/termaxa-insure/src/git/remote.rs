//! A remote's refs: fetched before a push overwrites them, and pushed back with a lease.

use std::time::Instant;

use termaxa_preview::LostRef;
use termaxa_preview::repo::{Git, Refs, Repository};

use super::pin::Pins;
use super::{Change, GitDelta, GitState, RemoteTips, Result};

impl RemoteTips {
    /// Pins the remote's tips, and fetches those that are not here yet.
    pub(super) fn fetch(
        pins: &mut Pins<'_>,
        remote: &str,
        refs: &[LostRef],
        asked: bool,
    ) -> Result<Self> {
        let mut tips: Refs =
            refs.iter().map(|lost| (lost.name.clone(), lost.tip.clone())).collect();
        if !asked {
            let mut real = pins.git.remote_refs(remote)?;
            real.retain(|name, _| tips.contains_key(name));
            tips = real;
        }
        let mut missing: Vec<_> =
            tips.iter().filter(|(_, tip)| !pins.repository.has_object(tip)).collect();
        missing.sort_by_key(|(_, tip)| *tip);
        missing.dedup_by_key(|(_, tip)| *tip);
        if !missing.is_empty() {
            let refspecs: String = missing
                .iter()
                .map(|(name, tip)| format!("+{name}:{}\n", pins.name_for(tip)))
                .collect();
            // Tracking refs stay where they are, or the push's own lease would lose its meaning.
            let arguments = [
                "fetch",
                "--refmap=",
                "--no-tags",
                "--no-prune",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                "--upload-pack=git-upload-pack",
                "--stdin",
                "--",
                remote,
            ];
            pins.git.run(&arguments, refspecs.as_bytes())?;
        }
        pins.keep(tips.values());
        let deleted =
            refs.iter().filter(|lost| lost.deleted).map(|lost| lost.name.clone()).collect();
        Ok(Self { remote: remote.to_owned(), tips, deleted })
    }

    /// What was pushed from here over these tips. A ref that now points at anything which this
    /// repository did not have is someone else's doing.
    pub(super) fn changes_until_now(
        &self,
        repository: &Repository,
        before: &GitState,
        deadline: Instant,
    ) -> Result<Vec<GitDelta>> {
        let now = repository.git(deadline).remote_refs(&self.remote)?;
        let (refs, head) = (repository.refs()?, repository.head()?);
        let local =
            before.refs.iter().chain(&refs).filter(|(name, _)| !name.starts_with("refs/remotes/"));
        let ours: Vec<_> =
            local.map(|(_, id)| id).chain(&head.commit).chain(&before.head.commit).collect();
        let is_ours = |name: &String| match now.get(name) {
            Some(id) => ours.contains(&id) || ours.iter().any(|tip| repository.reaches(tip, id)),
            None => self.deleted.contains(name),
        };
        let moved =
            self.tips.iter().filter(|(name, tip)| now.get(*name) != Some(tip) && is_ours(name));
        let delta = |(name, tip): (&String, &String)| GitDelta::Remote {
            remote: self.remote.clone(),
            name: name.clone(),
            change: Change { from: Some(tip.clone()), to: now.get(name).cloned() },
        };
        Ok(moved.map(delta).collect())
    }
}

/// Moves a remote's ref, only if it is still where the change starts from.
pub(super) fn push(
    git: &Git<'_>,
    remote: &str,
    name: &str,
    change: &Change<Option<String>>,
) -> Result<()> {
    let [from, to] = [&change.from, &change.to].map(|id| id.as_deref().unwrap_or_default());
    let (lease, refspec) = (format!("--force-with-lease={name}:{from}"), format!("{to}:{name}"));
    let mut git = git.clone();
    if !remote.contains([':', '=']) && !remote.starts_with('/') {
        git = git.with_setting(format!("remote.{remote}.mirror=false"));
    }
    let alone = ["push", "--no-follow-tags", "--recurse-submodules=no", "--no-force-if-includes"];
    git.run(&[&alone[..], &[&lease, "--", remote, &refspec]].concat(), b"")?;
    Ok(())
}
