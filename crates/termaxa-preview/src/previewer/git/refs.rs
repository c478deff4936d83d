//! Dropped stashes, deleted refs and rewritten history.

use termaxa_parse::Word;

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
        let position = stash
            .and_then(Word::known)
            .and_then(|name| name.rsplit('{').next()?.trim_end_matches('}').parse::<usize>().ok());
        let all = repository.stashes()?.into_iter().enumerate();
        let stashes: Vec<_> = all
            .filter(|(index, _)| position.is_none_or(|position| position == *index))
            .map(|(_, stash)| Commit { id: stash.id, subject: stash.message })
            .collect();
        if !stashes.is_empty() {
            self.add_loss(repository, GitLoss::Stashes { stashes }, Recoverability::Insurable);
        }
        Ok(())
    }

    /// Refs that are named at run time are left to the checkpoint, which holds every ref.
    pub(super) fn delete_refs(&mut self, repository: &Repository, names: &[Word]) -> Result<()> {
        let mut kept = repository.refs()?;
        let going: Vec<_> =
            names.iter().filter_map(|name| kept.remove_entry(name.known()?)).collect();
        let head = repository.head()?;
        let detached = head.commit.filter(|_| head.branch.is_none());
        let mut refs = Vec::new();
        for (name, tip) in going {
            let kept = kept.values().chain(&detached);
            let commits = repository.commits_only_in(&tip, kept, self.counting_deadline())?;
            refs.push(LostRef { name, tip, deleted: true, commits: Some(commits) });
        }
        if !refs.is_empty() {
            self.add_loss(repository, GitLoss::Refs { refs }, Recoverability::Insurable);
        }
        Ok(())
    }

    /// A tool that rewrites all of history can rewrite the pins too, and then prune the originals.
    pub(super) fn rewrite(&mut self, repository: &Repository, what: &str, all: bool) -> Result<()> {
        let head = repository.head()?;
        let Some(tip) = head.commit else { return Ok(()) };
        let name = head.branch.unwrap_or_else(|| "HEAD".to_owned());
        let mut kept = repository.refs()?;
        kept.remove(&name);
        let commits = repository.commits_only_in(&tip, kept.values(), self.counting_deadline())?;
        let head = LostRef { name, tip, deleted: false, commits: Some(commits) };
        let loss = GitLoss::History { what: what.to_owned(), head };
        let recoverability = if all { Recoverability::Unknown } else { Recoverability::Insurable };
        self.add_loss(repository, loss, recoverability);
        Ok(())
    }
}
