//! `worktree remove`, `worktree move` and `worktree prune`.

use std::path::{Path, PathBuf};

use termaxa_parse::{FileOp, Word, place_of_deleted};

use crate::previewer::Previewer;
use crate::repo::{Repository, Result};
use crate::{Commits, Extent, GitLoss, PathImpact};

impl Previewer<'_> {
    pub(super) fn remove_work_trees(
        &mut self,
        repository: &Repository,
        directory: &Path,
        named: Option<&Word>,
        moved_to: Option<&Word>,
    ) -> Result<()> {
        for (name, top) in repository.linked_work_trees() {
            let goes = match named {
                Some(word) => may_name(word, directory, &top),
                None => self.will_be_gone(&top),
            };
            if !goes {
                continue;
            }
            self.remove_work_tree(repository, name, &top)?;
            // An undo must also take it away from its new place.
            if let Some(path) = moved_to.and_then(|word| destination(word, directory, &top)) {
                let place = place_of_deleted(&path, self.machine);
                let mut arrival = PathImpact::new(path, FileOp::Create, place);
                arrival.extent = Extent::Tree;
                self.add_path(arrival);
            }
        }
        Ok(())
    }

    fn will_be_gone(&self, top: &Path) -> bool {
        let mut deleted = self.impact.paths.iter().filter(|path| path.op == FileOp::Delete);
        !top.join(".git").exists() || deleted.any(|path| top.starts_with(&path.path))
    }

    fn remove_work_tree(
        &mut self,
        repository: &Repository,
        name: String,
        top: &Path,
    ) -> Result<()> {
        let first = self.impact.paths.len();
        if top.exists() {
            let place = place_of_deleted(top, self.machine);
            self.add_path(PathImpact::new(top.to_owned(), FileOp::Delete, place));
        }
        let mut commits = Commits::default();
        if let Some(linked) =
            Repository::open(&repository.common_dir().join("worktrees").join(&name))
            && let Some(tip) = linked.head()?.commit
        {
            let kept = repository.refs()?;
            commits = repository.commits_only_in(&tip, kept.values(), self.counting_deadline())?;
        }
        let loss = GitLoss::WorkTree { name, commits };
        let recoverability = self.worst_since(first);
        // A work tree that removes itself leaves only the main one to restore its entry from.
        if repository.root() == top
            && let Some(main) = main_of(repository)
        {
            self.add_loss(&main, loss, recoverability);
        } else {
            self.add_loss(repository, loss, recoverability);
        }
        Ok(())
    }
}

/// Git takes a work tree's path, or the last parts of it. A name decided at run time could be any.
fn may_name(word: &Word, directory: &Path, top: &Path) -> bool {
    let Some(text) = word.to_os_string() else { return true };
    top.ends_with(&text) || dunce::canonicalize(directory.join(text)).is_ok_and(|path| path == top)
}

/// Like `mv`, git moves a work tree into a folder that exists.
fn destination(word: &Word, directory: &Path, top: &Path) -> Option<PathBuf> {
    let path = directory.join(word.to_os_string()?);
    if path.is_dir() {
        return Some(dunce::canonicalize(path).ok()?.join(top.file_name()?));
    }
    Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
}

fn main_of(repository: &Repository) -> Option<Repository> {
    let shared = repository.common_dir();
    Repository::open(if shared.ends_with(".git") { shared.parent()? } else { shared })
}
