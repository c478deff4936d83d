//! Discards that take nothing of the user's: in a clean tree, or of the session's own edits.

use std::path::Path;

use termaxa_parse::{Content, EnumSet, GitChange, GitOp, Word, World};

use crate::previewer::Previewer;
use crate::repo::{Repository, Result};
use crate::{Access, Budget, Commits, Edit, GitLoss, Machine, Recoverability};

/// Whether `change` would take nothing but the session's own work, going by its preview.
pub(crate) fn discards_nothing(change: &GitChange, machine: &Machine<'_>) -> bool {
    let budget = Budget::default();
    let mut previewer = Previewer::new(machine, &budget, Access::Static);
    let Some((repository, directory)) = previewer.locate(change) else { return false };
    if machine.workspace(&directory).is_none()
        || !is_fully_previewed(&change.op, &repository).unwrap_or(false)
    {
        return false;
    }
    let previewed = previewer.git_loss(&repository, &directory, EnumSet::empty(), &change.op);
    let impact = previewer.impact;
    previewed.is_ok()
        && impact.recoverability() <= Recoverability::Insurable
        && impact.git.iter().all(|git| is_own_work(&git.loss, &repository, machine))
}

/// Whether the preview of `op` can be relied on to list all that goes.
fn is_fully_previewed(op: &GitOp, repository: &Repository) -> Result<bool> {
    match op {
        GitOp::Clean { paths, .. } => Ok(are_known(paths)),
        GitOp::Discard { paths, source, .. } => {
            // Git may go on into submodules, and does not look at a file that has a flag.
            let hides_edits = !repository.submodules().is_empty() || has_flagged_file(repository)?;
            if hides_edits || !are_known(paths) {
                return Ok(false);
            }
            let Some(source) = source else { return Ok(true) };
            let Some(revision) = source.known() else { return Ok(false) };
            let Some(commit) = repository.resolve(revision)? else { return Ok(false) };
            let incoming = repository.index_against(Some(&commit))?;
            Ok(!incoming.keys().any(|path| displaces_something(path, repository)))
        }
        _ => Ok(false),
    }
}

fn are_known(paths: &[Word]) -> bool {
    paths.iter().all(|path| path.known().is_some())
}

fn has_flagged_file(repository: &Repository) -> Result<bool> {
    Ok(repository.flagged()?.iter().any(|(path, _)| repository.absolute(path).is_file()))
}

/// Whether a file stands where a folder of `path` would have to be.
fn displaces_something(path: &[u8], repository: &Repository) -> bool {
    let absolute = repository.absolute(path);
    let mut above = absolute.ancestors().skip(1);
    let nearest = above.find_map(|folder| folder.symlink_metadata().ok());
    nearest.is_some_and(|found| !found.is_dir())
}

fn is_own_work(loss: &GitLoss, repository: &Repository, machine: &Machine<'_>) -> bool {
    match loss {
        GitLoss::Edits { files, commits, .. } => {
            *commits == Commits::default()
                && files.iter().all(|edit| is_own_edit(edit, repository, machine))
        }
        GitLoss::Untracked { paths } => {
            paths.iter().all(|path| is_own_file(&repository.root().join(path), machine))
        }
        _ => false,
    }
}

fn is_own_file(path: &Path, machine: &Machine<'_>) -> bool {
    machine.entry(path).is_some() && machine.content(path) == Content::Created
}

/// Whether the file was as git has it until the session edited it, or is only missing.
fn is_own_edit(edit: &Edit, repository: &Repository, machine: &Machine<'_>) -> bool {
    if edit.staged {
        return false;
    }
    let path = repository.absolute(&edit.spelt);
    if machine.entry(&path).is_none() {
        return true;
    }
    let Some(past) = machine.past() else { return false };
    past.earlier_versions(&path).iter().any(|bytes| repository.has_staged(&edit.spelt, bytes))
}
