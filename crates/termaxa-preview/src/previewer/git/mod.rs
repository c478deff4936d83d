//! What git commands lose.

mod clean;
mod discard;
mod pathspec;
mod push;
mod refs;

use std::path::Path;

use termaxa_parse::{Effect, GitChange, GitOp, Manner, Step};

use super::Previewer;
use crate::repo::{Repository, Result};
use crate::{GitImpact, GitLoss, Recoverability};

/// Subcommands that change neither the work tree, the index nor a local ref.
const NOTHING_TO_UNDO: [&str; 11] = [
    "clone",
    "commit-graph",
    "config",
    "fetch",
    "gc",
    "hash-object",
    "init",
    "maintenance",
    "pack-refs",
    "remote",
    "repack",
];

impl Previewer<'_> {
    pub(super) fn git(&mut self, step: &Step, effect: &Effect, change: &GitChange) {
        let op = &change.op;
        if matches!(op, GitOp::Local { what, .. } if NOTHING_TO_UNDO.contains(&what.as_str())) {
            return;
        }
        // A push reaches beyond its repository, wherever that lies.
        let is_push = matches!(op, GitOp::Push(_));
        if self.is_disposable(change.directory.place, change.directory.path()) && !is_push {
            return;
        }
        // A directory that is missing now, or is a bare repository, is not part of the one around it.
        let is_plain = |directory: &&Path| directory.is_dir() && !is_bare(directory);
        let directory = change.directory.path().filter(is_plain);
        let Some((directory, repository)) =
            directory.zip(directory.and_then(|directory| self.machine.repository(directory)))
        else {
            if !matches!(op, GitOp::Local { .. }) {
                self.unknown("git", "change", &op.to_string(), "its work tree was not found");
            }
            if change.directory.path().is_none() {
                self.opaque(step);
            }
            return;
        };
        if !is_push && *op != GitOp::Prune && !self.machine.is_too_wide(repository.root()) {
            self.checkpoint(step, repository.root());
        }
        if let Err(error) = self.git_loss(&repository, directory, effect, op) {
            self.unknown("git", "change", &op.to_string(), &error.to_string());
        }
    }

    fn git_loss(
        &mut self,
        repository: &Repository,
        directory: &Path,
        effect: &Effect,
        op: &GitOp,
    ) -> Result<()> {
        let chosen = |paths| pathspec::Pathspec::new(repository, directory, paths);
        match op {
            GitOp::Discard { paths, source, moves_branch, .. } => {
                self.discard(repository, chosen(paths), source.as_ref(), *moves_branch)
            }
            GitOp::Clean { paths, untracked, ignored, directories, repositories, .. } => {
                let takes = clean::Takes {
                    untracked: *untracked,
                    ignored: *ignored,
                    directories: *directories,
                    repositories: *repositories,
                };
                self.clean(repository, directory, chosen(paths), takes);
                Ok(())
            }
            GitOp::DropStash { stash, .. } => self.drop_stash(repository, stash.as_ref()),
            GitOp::DeleteRefs { refs, .. } => self.delete_refs(repository, refs),
            GitOp::Rewrite { what, .. } => {
                self.rewrite(repository, what, effect.manner.contains(Manner::Unbounded))
            }
            GitOp::Push(push) => self.push(repository, push, effect.manner),
            GitOp::Prune => {
                let reason = "what no ref reaches is not copied";
                self.uninsurable("git", "remove", &op.to_string(), reason);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn add_loss(&mut self, repository: &Repository, loss: GitLoss, recoverability: Recoverability) {
        self.impact.git.push(GitImpact {
            root: repository.root().to_owned(),
            loss,
            recoverability,
        });
    }

    /// How the paths from `first` on fare, taken together.
    fn worst_since(&self, first: usize) -> Recoverability {
        let each = self.impact.paths[first..].iter().map(|path| path.recoverability);
        each.fold(Recoverability::Insurable, Ord::max)
    }
}

fn is_bare(directory: &Path) -> bool {
    !directory.ends_with(".git")
        && directory.join("HEAD").is_file()
        && directory.join("objects").is_dir()
}
