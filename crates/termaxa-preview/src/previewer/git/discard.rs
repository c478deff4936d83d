//! `reset --hard`, `checkout --` and `restore`.

use std::collections::BTreeSet;

use gix::bstr::ByteSlice;
use termaxa_parse::{FileOp, Word};

use super::pathspec::Pathspec;
use crate::previewer::Previewer;
use crate::repo::{Repository, Result};
use crate::{Commits, Edit, GitLoss};

/// What a command discards.
pub(super) struct Request<'a> {
    pub(super) chosen: Pathspec,
    /// The revision that the content comes from, or `None` for the index.
    pub(super) source: Option<&'a Word>,
    /// Whether the command names paths, in which case `HEAD` stays where it is.
    pub(super) names_paths: bool,
    pub(super) moves_branch: bool,
}

impl Previewer<'_> {
    pub(super) fn discard(&mut self, repository: &Repository, request: Request<'_>) -> Result<()> {
        let Request { mut chosen, source, names_paths, moves_branch } = request;
        let head = repository.head()?.commit;
        let resolved = match source.and_then(Word::known) {
            Some(revision) => repository.resolve(revision)?,
            None => None,
        };

        let mut unstaged =
            BTreeSet::from_iter(repository.unstaged(|path| chosen.includes_file(path))?);
        let mut staged = BTreeSet::new();
        let mut incoming = Vec::new();
        if source.is_some() {
            let differing = repository.index_against(head.as_deref())?.into_keys();
            staged.extend(differing.filter(|path| chosen.includes_file(path)));
            let from_source = repository.index_against(resolved.as_deref().or(head.as_deref()))?;
            for (path, difference) in from_source {
                if !chosen.includes_file(&path) {
                    continue;
                }
                // An untracked file gives way to a file of the same name in the source.
                let is_untracked = difference.staged.is_empty();
                if is_untracked && repository.absolute(&path).symlink_metadata().is_ok() {
                    unstaged.insert(path);
                } else {
                    incoming.push(path);
                }
            }
        }

        let first = self.impact.paths.len();
        let mut files = Vec::new();
        for relative in staged.union(&unstaged) {
            self.add_file(repository, relative, FileOp::Replace);
            files.push(Edit {
                path: relative.to_path_lossy().into_owned(),
                spelt: relative.clone(),
                staged: staged.contains(relative),
                unstaged: unstaged.contains(relative),
            });
        }
        // No checkpoint covers a home, and an undo must put these back with the commit.
        if self.machine.is_too_wide(repository.root()) {
            for relative in incoming {
                self.add_file(repository, &relative, FileOp::Edit);
            }
        }

        let mut commits = Commits::default();
        if moves_branch && let (Some(head), Some(target)) = (&head, &resolved) {
            commits = repository.commits_only_in(head, [target], self.counting_deadline())?;
        }
        if files.is_empty() && commits == Commits::default() {
            return Ok(());
        }
        let ends_at = if names_paths || source.is_none() {
            head
        } else {
            resolved.and_then(|id| repository.peel(&id)).map(|commit| commit.to_string())
        };
        let loss = GitLoss::Edits { files, commits, ends_at };
        self.add_loss(repository, loss, self.worst_since(first));
        Ok(())
    }
}
