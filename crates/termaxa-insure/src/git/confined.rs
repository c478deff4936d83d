//! What a restore may do on the word of a supervised agent.
//!
//! The user restores with their own authority, in a repository that the agent could write. So nothing
//! may lead out of that repository's folder, and nothing may reach a remote.

use std::fs;
use std::path::{Component, Path, PathBuf};

use termaxa_preview::repo::Repository;

use super::{GitError, Result};
use crate::stored::git::{Change, GitFile, Subject, Value};

const SET_ID_BITS: u32 = 0o7000;

/// Fails unless the repository is the project's, and has no link that git would write through.
pub(super) fn check(repository: &Repository, project: &Path) -> Result<()> {
    let common = fs::canonicalize(repository.common_dir())?;
    let own = fs::canonicalize(repository.git_dir())?;
    // The project may be a linked work tree, whose repository then names it in turn.
    let is_named = repository.linked_work_trees().iter().any(|(_, top)| top == project);
    if !own.starts_with(&common) || !(common.starts_with(fs::canonicalize(project)?) || is_named) {
        return Err(GitError::LeadsOut(repository.root().join(".git")));
    }
    match find_link(&common, &common.join("hooks"))? {
        Some(link) => Err(GitError::LeadsOut(link)),
        None => Ok(()),
    }
}

/// Links to hooks are usual, and git writes none of those.
fn find_link(folder: &Path, hooks: &Path) -> Result<Option<PathBuf>> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if entry.path() == hooks {
            continue;
        }
        if kind.is_symlink() {
            return Ok(Some(entry.path()));
        }
        if kind.is_dir()
            && let Some(link) = find_link(&entry.path(), hooks)?
        {
            return Ok(Some(link));
        }
    }
    Ok(None)
}

/// Whether reverting `change` stays inside the repository's folder.
pub(super) fn allows(subject: &Subject, change: &Change<Value>, repository: &Repository) -> bool {
    let is_inside = |name: &str| is_plain_path(repository.common_dir(), name);
    let is_harmless_value = match &change.from {
        Value::File(Some(GitFile::File { mode, .. })) => mode & SET_ID_BITS == 0,
        Value::File(Some(GitFile::Link(_))) | Value::WorkTree(Some(_)) => false,
        Value::Operation(operation) => operation.0.keys().all(|name| is_inside(name)),
        _ => true,
    };
    let is_harmless_subject = match subject {
        Subject::File(name) | Subject::Setting { file: name, .. } | Subject::WorkTree(name) => {
            is_inside(name)
        }
        Subject::Remote { .. } => false,
        _ => true,
    };
    is_harmless_value && is_harmless_subject
}

/// Whether `name` leads down from `folder`, and through no link.
fn is_plain_path(folder: &Path, name: &str) -> bool {
    let mut path = folder.to_owned();
    for component in Path::new(name).components() {
        path.push(component);
        if !matches!(component, Component::Normal(_)) || path.is_symlink() {
            return false;
        }
    }
    !name.is_empty()
}
