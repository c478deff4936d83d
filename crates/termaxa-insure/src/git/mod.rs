//! Insurance of a repository's state: `HEAD`, refs, the stash list, the index and a remote's refs.
//!
//! A [`GitBackup`] notes that state before a command and works out what the command changed. The
//! objects stay in the repository, pinned under `refs/termaxa/backup/` once nothing else holds
//! them. Work-tree files are not its business: the file store saves and restores those.

mod apply;
mod delta;
mod operation;
mod part;
mod pin;
mod remote;
mod restore;
mod state;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::Path;
use std::time::{Duration, Instant};

#[allow(unused_imports)]
pub(crate) use part::{GitPlan, Terms, plan, take};
use termaxa_preview::repo::{PINS, RepoError, Repository};
use termaxa_preview::{GitImpact, GitLoss};

use self::pin::Pins;
use crate::stored::git::{Change, GitDelta, GitState, RemoteTips};
pub(crate) use crate::stored::git::{GitBackup, GitPart, GitRestore};

/// Why git state could not be saved or restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// The repository or `git` failed. The cause's type is not part of the API.
    #[doc(hidden)]
    #[error(transparent)]
    Repository(#[from] RepoError),
    /// A file in the repository's folder could not be read or written.
    #[error("could not use the repository's folder: {0}")]
    Io(#[from] std::io::Error),
    /// Some things changed between planning a restore and applying it. The rest was restored.
    #[error("{} changed in the meantime and was left alone; run the restore again", .0.join(", "))]
    Overtaken(Vec<String>),
}

type Result<T> = std::result::Result<T, GitError>;

/// The deadline for what a person asked for and is waiting on, as opposed to a hook.
fn unhurried() -> Instant {
    Instant::now() + Duration::from_secs(120)
}

impl GitBackup {
    /// Notes the state of the work tree whose top is `root`, if it is one, and pins those of
    /// `losses` that are its own. With none, this writes nothing.
    pub(crate) fn take(
        root: &Path,
        id: &str,
        losses: &[GitImpact],
        deadline: Instant,
    ) -> Result<Option<Self>> {
        let Some(repository) = Repository::at(root) else { return Ok(None) };
        let before = GitState::capture(&repository)?;
        let mut pins = Pins::new(&repository, id, deadline);
        let (mut edits, mut remotes) = (Vec::new(), Vec::new());
        for impact in losses.iter().filter(|impact| impact.root == root) {
            match &impact.loss {
                GitLoss::Edits { files, .. } => {
                    edits.extend(files.iter().map(|edit| root.join(&edit.path)));
                    pins.keep(&before.head.commit);
                }
                GitLoss::Stashes { stashes, .. } => {
                    pins.keep(stashes.iter().map(|stash| &stash.id))
                }
                GitLoss::Refs { refs, .. } => pins.keep(refs.iter().map(|lost| &lost.tip)),
                GitLoss::History { head, .. } => pins.keep([&head.tip]),
                GitLoss::Remote { remote, refs, asked, .. } => {
                    remotes.push(RemoteTips::fetch(&mut pins, remote, refs, *asked)?);
                }
                _ => {}
            }
        }
        let stash = pins.stash(&before, &edits)?;
        pins.write()?;
        Ok(Some(Self { id: id.to_owned(), before, remotes, stash, changes: None }))
    }

    /// Records what the command changed, now that it has ended, and pins what it turned out to lose.
    pub(crate) fn finish(&mut self, root: &Path, deadline: Instant) -> Result<()> {
        let Some(repository) = Repository::at(root) else {
            self.changes = Some(Vec::new());
            return Ok(());
        };
        let changes = self.changes_until_now(&repository, deadline)?;
        let mut pins = Pins::new(&repository, &self.id, deadline);
        pins.keep_lost(&self.before, self.changes.insert(changes))?;
        pins.write()
    }

    /// This work tree's state before, as if the command had not ended.
    pub(crate) fn reopened(self) -> Self {
        Self { changes: None, remotes: Vec::new(), ..self }
    }

    /// Counts all that has changed until now as the command's doing, unless its end is known.
    pub(crate) fn end_now(&mut self, root: &Path) -> Result<()> {
        self.changes = Some(self.changes(root)?);
        Ok(())
    }

    /// What the command changed. If its end was never seen, what has changed since it began.
    pub(crate) fn changes(&self, root: &Path) -> Result<Vec<GitDelta>> {
        match (&self.changes, Repository::at(root)) {
            (Some(changes), _) => Ok(changes.clone()),
            (None, Some(repository)) => self.changes_until_now(&repository, unhurried()),
            (None, None) => Ok(Vec::new()),
        }
    }

    /// How to get the discarded edits back with git alone, if there were any.
    pub(crate) fn note(&self) -> Option<String> {
        let (id, stash) = (&self.id, self.stash.as_ref()?);
        Some(format!("edits pinned at {PINS}{id}; `git stash apply {stash:.12}` brings them back"))
    }

    fn changes_until_now(
        &self,
        repository: &Repository,
        deadline: Instant,
    ) -> Result<Vec<GitDelta>> {
        // A repository without the old commit is another one: the first was deleted, with its folder.
        if !self.before.belongs_to(repository) {
            return Ok(Vec::new());
        }
        let mut changes = self.before.changes_until_now(repository)?;
        // Refs are shared, and a branch that is checked out elsewhere is moved by whoever works there.
        if changes.iter().any(|delta| matches!(delta, GitDelta::Ref { .. })) {
            let siblings = repository.siblings();
            let theirs: Vec<_> = siblings.iter().filter_map(|other| other.branch().ok()?).collect();
            changes.retain(
                |delta| !matches!(delta, GitDelta::Ref { name, .. } if theirs.contains(name)),
            );
        }
        for remote in &self.remotes {
            changes.extend(remote.changes_until_now(repository, &self.before, deadline)?);
        }
        Ok(changes)
    }
}
