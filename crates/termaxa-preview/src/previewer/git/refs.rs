//! Dropped stashes, deleted refs and rewritten history.

use termaxa_parse::{EnumSet, Manner, Word};

use crate::previewer::Previewer;
use crate::repo::{Repository, Result};
use crate::{Commit, GitLoss, LostRef, Recoverability};

impl Previewer<'_> {
    /// A stash that is named by anything but its position could be any of them.
    pub(super) fn drop_stash(
        &mut self,
        repository: &Repository,
        stash: Option<&Word>,
    ) -> Result<()> {
        let chosen = stash.and_then(Word::known).and_then(stash_position);
        let mut stashes = Vec::new();
        for (position, stash) in repository.stashes()?.into_iter().enumerate() {
            if chosen.is_none_or(|chosen| chosen == position) {
                stashes.push(Commit { id: stash.id, subject: stash.message });
            }
        }
        if !stashes.is_empty() {
            self.add_loss(repository, GitLoss::Stashes { stashes }, Recoverability::Insurable);
        }
        Ok(())
    }

    /// Refs that are named at run time are left to the checkpoint, which holds every ref.
    pub(super) fn delete_refs(&mut self, repository: &Repository, names: &[Word]) -> Result<()> {
        let mut kept = repository.refs()?;
        let mut going = Vec::new();
        for name in names.iter().filter_map(Word::known) {
            going.extend(kept.remove_entry(name));
        }
        let head = repository.head()?;
        let detached = if head.branch.is_none() { head.commit } else { None };
        let mut refs = Vec::new();
        let mut history = repository.kept_history(kept.values().chain(&detached))?;
        for (name, tip) in going {
            let commits = history.commits_beyond(&tip, self.counting_deadline())?;
            refs.push(LostRef { name, tip, deleted: true, commits: Some(commits) });
        }
        if !refs.is_empty() {
            self.add_loss(repository, GitLoss::Refs { refs }, Recoverability::Insurable);
        }
        Ok(())
    }

    /// A tool that rewrites all of history also rewrites other refs, and then prunes the originals.
    pub(super) fn rewrite(
        &mut self,
        repository: &Repository,
        what: &str,
        manner: EnumSet<Manner>,
    ) -> Result<()> {
        let head = repository.head()?;
        let Some(tip) = head.commit else { return Ok(()) };
        let name = head.branch.unwrap_or_else(|| "HEAD".to_owned());
        let mut kept = repository.refs()?;
        kept.remove(&name);
        let commits = repository.commits_only_in(&tip, kept.values(), self.counting_deadline())?;
        let head = LostRef { name, tip, deleted: false, commits: Some(commits) };
        let loss = GitLoss::History { what: what.to_owned(), head };
        let recoverability = if manner.contains(Manner::Unbounded) {
            Recoverability::Unknown
        } else {
            Recoverability::Insurable
        };
        self.add_loss(repository, loss, recoverability);
        Ok(())
    }
}

/// 2 for `stash@{2}`.
fn stash_position(name: &str) -> Option<usize> {
    name.rsplit('{').next()?.trim_end_matches('}').parse().ok()
}
