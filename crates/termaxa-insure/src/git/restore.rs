//! Working out how to revert what a command changed, and nothing else.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_preview::repo::{Refs, Repository};

use super::delta::not_in;
use super::pin::Pins;
use super::{Change, GitBackup, GitDelta, GitState, Result, unhurried};
use crate::stored::git::Stash;

/// What a restore will do to a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Planned {
    /// The changes that it makes.
    pub(crate) steps: Vec<GitDelta>,
    /// What it leaves alone, and why.
    pub(crate) conflicts: Vec<String>,
}

impl GitBackup {
    /// Plans to revert each change that later work has not built on. Given absolute paths in
    /// `only`, it restores just what was staged at or under them.
    pub(crate) fn plan(&self, root: &Path, only: &[PathBuf]) -> Result<Planned> {
        let mut restore = Planned::default();
        let Some(repository) = Repository::at(root) else { return Ok(restore) };
        let mut changes = self.changes(root)?;
        if !only.is_empty() {
            let above_root = |path: &PathBuf| root.starts_with(path).then(Vec::new);
            let relative = |path| above_root(path).or_else(|| repository.relative(path));
            let only: Vec<_> = only.iter().filter_map(relative).collect();
            let is_chosen = |path: &[u8]| only.iter().any(|chosen| is_under(path, chosen));
            changes
                .retain(|delta| matches!(delta, GitDelta::Index { path, .. } if is_chosen(path)));
        }
        if changes.is_empty() {
            return Ok(restore);
        }
        if !self.before.belongs_to(&repository) {
            let conflict = "the repository no longer has the commit that was checked out then";
            restore.conflicts.push(conflict.to_owned());
            return Ok(restore);
        }

        let mut since = self.before.changes_until_now(&repository)?;
        since.extend(remote_changes(&repository, &changes)?);
        let since: HashMap<_, _> = since.iter().map(|delta| (delta.subject(), delta)).collect();
        for delta in &changes {
            match (delta, since.get(&delta.subject())) {
                (_, None) => {}
                (GitDelta::Stashes(by_command), Some(GitDelta::Stashes(until_now))) => {
                    let reverted = without_change(&until_now.to, by_command);
                    restore
                        .steps
                        .extend(Change::between(&until_now.to, &reverted).map(GitDelta::Stashes));
                }
                (_, Some(&until_now)) if until_now == delta => {
                    restore.steps.push(delta.clone().reversed())
                }
                _ => restore.conflicts.push(conflict(delta)),
            }
        }
        restore.keep_what_is_in_use(&repository, self)?;
        Ok(restore)
    }
}

impl Planned {
    /// Takes the backup `id` that undoes this restore. Call it before [`apply`](Self::apply).
    pub(crate) fn insure(
        &self,
        root: &Path,
        id: &str,
        deadline: Instant,
    ) -> Result<Option<GitBackup>> {
        let Some(repository) = Repository::at(root).filter(|_| !self.steps.is_empty()) else {
            return Ok(None);
        };
        let before = GitState::capture(&repository)?;
        let mut pins = Pins::new(&repository, id, deadline);
        pins.keep_lost(&before, &self.steps)?;
        pins.write()?;
        let changes = Some(self.steps.clone());
        Ok(Some(GitBackup { id: id.to_owned(), before, remotes: Vec::new(), stash: None, changes }))
    }

    /// Takes back the steps that would delete the branch that stays checked out. If the command's
    /// end was not seen, it also keeps new refs and stashes, which may be anybody's.
    fn keep_what_is_in_use(&mut self, repository: &Repository, backup: &GitBackup) -> Result<()> {
        let mut checked_out = repository.branch()?;
        for step in &self.steps {
            if let GitDelta::Head(change) = step {
                checked_out.clone_from(&change.to.branch);
            }
        }
        let finished = backup.changes.is_some();
        let is_first_commit = |name: &String| backup.before.head.branch.as_ref() == Some(name);
        let mut kept = Vec::new();
        self.steps.retain_mut(|step| match step {
            GitDelta::Ref { name, change } if change.to.is_none() && !is_first_commit(name) => {
                let is_kept = !finished || checked_out.as_ref() == Some(name);
                if is_kept {
                    kept.push(format!("{name} may hold later work, and is kept"));
                }
                !is_kept
            }
            GitDelta::Stashes(change) if !finished => {
                let mut newer: Vec<_> =
                    not_in(&change.from, &change.to).into_iter().cloned().collect();
                newer.append(&mut change.to);
                change.to = newer;
                change.from != change.to
            }
            _ => true,
        });
        self.conflicts.append(&mut kept);
        Ok(())
    }
}

/// How the remote refs among `changes` differ now from what they were before them.
fn remote_changes(repository: &Repository, changes: &[GitDelta]) -> Result<Vec<GitDelta>> {
    let mut listings: HashMap<&String, Refs> = HashMap::new();
    let mut since = Vec::new();
    for delta in changes {
        let GitDelta::Remote { remote, name, change } = delta else { continue };
        if !listings.contains_key(remote) {
            listings.insert(remote, repository.git(unhurried()).remote_refs(remote)?);
        }
        let change = Change::between(&change.from, &listings[remote].get(name).cloned());
        since.extend(change.map(|change| GitDelta::Remote {
            remote: remote.clone(),
            name: name.clone(),
            change,
        }));
    }
    Ok(since)
}

/// The stash list `now`, with what `change` added taken out and what it dropped back in its place.
fn without_change(now: &[Stash], change: &Change<Vec<Stash>>) -> Vec<Stash> {
    let dropped_later: Vec<_> = not_in(&change.to, now).into_iter().cloned().collect();
    let known = [&change.from[..], &change.to].concat();
    not_in(now, &known).into_iter().chain(not_in(&change.from, &dropped_later)).cloned().collect()
}

fn conflict(delta: &GitDelta) -> String {
    let was = match delta {
        GitDelta::Ref { change, .. } | GitDelta::Remote { change, .. } => change.from.as_ref(),
        GitDelta::Head(change) => change.from.commit.as_ref(),
        GitDelta::Index { change, .. } => change.from.first().map(|slot| &slot.id),
        _ => None,
    };
    let was = was.map(|id| format!("; it was {id:.12}")).unwrap_or_default();
    format!("{} has changed again since, and is kept{was}", delta.subject())
}

fn is_under(path: &[u8], directory: &[u8]) -> bool {
    directory.is_empty()
        || path.strip_prefix(directory).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
}
