//! `reset --hard`, `checkout --` and `restore`.

use std::collections::BTreeSet;

use gix::bstr::ByteSlice;
use termaxa_parse::{FileOp, Word, place_of};

use super::pathspec::Pathspec;
use crate::previewer::Previewer;
use crate::repo::{Repository, Result};
use crate::{Commits, Edit, GitLoss, PathImpact};

impl Previewer<'_> {
    pub(super) fn discard(
        &mut self,
        repository: &Repository,
        mut chosen: Pathspec,
        source: Option<&Word>,
        moves_branch: bool,
    ) -> Result<()> {
        let head = repository.head()?.commit;
        let revision = source.and_then(Word::known);
        let resolved = revision.map(|name| repository.resolve(name)).transpose()?.flatten();

        let mut unstaged =
            BTreeSet::from_iter(repository.unstaged(|path| chosen.includes(path, false))?);
        let mut staged = BTreeSet::new();
        if source.is_some() {
            let differing = repository.index_against(head.as_deref())?.into_keys();
            staged.extend(differing.filter(|path| chosen.includes(path, false)));
            // An untracked file gives way to a file of the same name in the source.
            let incoming = repository.index_against(resolved.as_deref().or(head.as_deref()))?;
            let untracked = incoming.into_iter().filter(|(path, difference)| {
                difference.staged.is_empty()
                    && chosen.includes(path, false)
                    && repository.absolute(path).symlink_metadata().is_ok()
            });
            unstaged.extend(untracked.map(|(path, _)| path));
        }

        let first = self.impact.paths.len();
        let mut files = Vec::new();
        for relative in staged.union(&unstaged) {
            let path = repository.absolute(relative);
            let place = place_of(&path, self.machine);
            self.add_path(PathImpact::new(path, FileOp::Replace, place));
            files.push(Edit {
                path: relative.to_path_lossy().into_owned(),
                staged: staged.contains(relative),
                unstaged: unstaged.contains(relative),
            });
        }
        let commits = match (head, resolved) {
            (Some(head), Some(target)) if moves_branch => {
                repository.commits_only_in(&head, [&target], self.counting_deadline())?
            }
            _ => Commits::default(),
        };
        if !files.is_empty() || commits != Commits::default() {
            self.add_loss(repository, GitLoss::Edits { files, commits }, self.worst_since(first));
        }
        Ok(())
    }
}
