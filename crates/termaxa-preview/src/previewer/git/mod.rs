//! What git commands lose.

mod clean;
mod discard;
mod harmless;
mod locate;
mod pathspec;
mod push;
mod refs;
mod work_trees;

use std::path::Path;

use termaxa_parse::{Effect, EnumSet, FileOp, GitChange, GitOp, Manner, Step, place_of};

pub(crate) use self::harmless::discards_nothing;
use self::pathspec::Pathspec;
use super::Previewer;
use crate::markers::OTHER_VERSION_CONTROL;
use crate::repo::{Repository, Result};
use crate::{GitImpact, GitLoss, PathImpact, Recoverability, WatchedRepository};

/// Subcommands that change nothing that an undo would put back.
const NOTHING_TO_UNDO: [&str; 8] =
    ["clone", "commit-graph", "gc", "hash-object", "init", "maintenance", "pack-refs", "repack"];
/// Subcommands that can change refs or settings, and no file of the work tree.
const NO_FILES: [&str; 3] = ["config", "fetch", "remote"];
/// Subcommands that change a file of the work tree only if one of the repository's hooks does.
const FILES_ONLY_BY_HOOKS: [&str; 4] = ["add", "branch", "commit", "tag"];

impl Previewer<'_> {
    pub(super) fn git(&mut self, step: &Step, effect: &Effect, change: &GitChange) {
        let op = &change.op;
        if is_one_of(op, &NOTHING_TO_UNDO) {
            return;
        }
        // A push reaches beyond its repository, wherever that lies.
        let is_push = matches!(op, GitOp::Push(_));
        let is_disposable =
            !is_push && self.is_disposable(change.directory.place, change.directory.path());
        // A work tree in a temp folder may still be given a repository that matters.
        if is_disposable && change.named.is_none() {
            return;
        }
        if let GitOp::DiscardInOther { what, .. } = op {
            return self.discard_in_other(step, change.directory.path(), what);
        }
        let Some((repository, directory)) = self.locate(change) else {
            if !is_disposable && !matches!(op, GitOp::Local { .. } | GitOp::RemoveWorktree { .. }) {
                self.unknown("git", "change", &op.to_string(), "its work tree was not found");
            }
            if change.directory.path().is_none() && !is_one_of(op, &NO_FILES) {
                self.opaque(step);
            }
            return;
        };
        if !is_push {
            self.watch(&repository).only_fetches &= is_one_of(op, &["fetch"]);
        }
        let previewed = self
            .git_loss(&repository, &directory, effect.manner, op)
            .and_then(|()| self.cover_work_tree(step, &repository, op));
        if let Err(error) = previewed {
            self.unknown("git", "change", &op.to_string(), &error.to_string());
            if let Some(top) = repository.work_tree().filter(|top| !self.machine.is_too_wide(top)) {
                self.checkpoint(step, top);
            }
        }
    }

    fn discard_in_other(&mut self, step: &Step, directory: Option<&Path>, what: &str) {
        let mut above = directory.into_iter().flat_map(Path::ancestors);
        let top =
            above.find(|folder| OTHER_VERSION_CONTROL.iter().any(|it| folder.join(it).is_dir()));
        let Some(top) = top.filter(|top| !self.machine.is_too_wide(top)) else {
            self.unknown("files", "change", what, "it has no work tree that can be copied");
            return self.opaque(step);
        };
        self.checkpoint(step, top);
        self.impact.git.push(GitImpact {
            root: top.to_owned(),
            location: top.to_owned(),
            loss: GitLoss::Unlisted { what: what.to_owned() },
            recoverability: Recoverability::Insurable,
        });
    }

    /// Saves the files that the command may write.
    fn cover_work_tree(&mut self, step: &Step, repository: &Repository, op: &GitOp) -> Result<()> {
        let Some(top) = repository.work_tree() else { return Ok(()) };
        if matches!(op, GitOp::Push(_) | GitOp::Prune) || is_one_of(op, &NO_FILES) {
            return Ok(());
        }
        if !self.machine.is_too_wide(top) {
            self.checkpoint(step, top);
            return Ok(());
        }
        // A home is never copied whole, but the dotfiles that a repository tracks in it are few.
        let writes_unforeseen_files = matches!(op, GitOp::Local { .. } | GitOp::Rewrite { .. });
        if writes_unforeseen_files && !is_one_of(op, &FILES_ONLY_BY_HOOKS) {
            for file in repository.checked_out_files()? {
                self.add_file(repository, &file, FileOp::Edit);
            }
        }
        Ok(())
    }

    fn git_loss(
        &mut self,
        repository: &Repository,
        directory: &Path,
        manner: EnumSet<Manner>,
        op: &GitOp,
    ) -> Result<()> {
        match op {
            // Git refuses these where there is no work tree.
            GitOp::Discard { .. } | GitOp::Clean { .. } if repository.work_tree().is_none() => {
                Ok(())
            }
            GitOp::Discard { paths, source, moves_branch, .. } => {
                let request = discard::Request {
                    chosen: Pathspec::new(repository, directory, paths),
                    source: source.as_ref(),
                    names_paths: !paths.is_empty(),
                    moves_branch: *moves_branch,
                };
                self.discard(repository, request)
            }
            GitOp::Clean { paths, untracked, ignored, directories, repositories, .. } => {
                let takes = clean::Takes {
                    untracked: *untracked,
                    ignored: *ignored,
                    directories: *directories,
                    repositories: *repositories,
                };
                let chosen = Pathspec::new(repository, directory, paths);
                self.clean(repository, directory, chosen, takes);
                Ok(())
            }
            GitOp::DropStash { stash, .. } => self.drop_stash(repository, stash.as_ref()),
            GitOp::DeleteRefs { refs, .. } => self.delete_refs(repository, refs),
            GitOp::Rewrite { what, .. } => self.rewrite(repository, what, manner),
            GitOp::RemoveWorktree { path, moved_to, .. } => {
                self.remove_work_trees(repository, directory, path.as_ref(), moved_to.as_ref())
            }
            GitOp::Push(push) => self.push(repository, push, manner),
            GitOp::Prune => {
                let reason = "what no ref reaches is not copied";
                self.uninsurable("git", "remove", &op.to_string(), reason);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Has insurance note the repository's state.
    fn watch(&mut self, repository: &Repository) -> &mut WatchedRepository {
        let watched = &mut self.impact.repositories;
        let location = repository.location();
        if let Some(known) = watched.iter().position(|known| known.location == location) {
            return &mut watched[known];
        }
        watched.push_mut(WatchedRepository {
            location: location.to_owned(),
            work_tree: repository.work_tree().map(Path::to_owned),
            only_fetches: true,
        })
    }

    fn add_loss(&mut self, repository: &Repository, loss: GitLoss, recoverability: Recoverability) {
        self.watch(repository).only_fetches = false;
        self.impact.git.push(GitImpact {
            root: repository.root().to_owned(),
            location: repository.location().to_owned(),
            loss,
            recoverability,
        });
    }

    fn add_file(&mut self, repository: &Repository, relative: &[u8], op: FileOp) {
        let path = repository.absolute(relative);
        let place = place_of(&path, self.machine);
        self.add_path(PathImpact::new(path, op, place));
    }

    /// How the paths from `first` on fare, taken together.
    fn worst_since(&self, first: usize) -> Recoverability {
        let each = self.impact.paths[first..].iter().map(|path| path.recoverability);
        each.fold(Recoverability::Insurable, Ord::max)
    }
}

fn is_one_of(op: &GitOp, subcommands: &[&str]) -> bool {
    matches!(op, GitOp::Local { what, .. } if subcommands.contains(&what.as_str()))
}
