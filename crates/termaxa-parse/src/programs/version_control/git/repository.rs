//! Which repository and which work tree a git command uses.

use std::path::{Path, PathBuf};

use crate::programs::args::Args;
use crate::reader::Reader;
use crate::{NamedRepository, Target, Word};

const GIT_DIR: &str = "GIT_DIR";
const WORK_TREE: &str = "GIT_WORK_TREE";

/// Follows `-C`, `--git-dir` and `--work-tree`. Like git, it hands the last two on as variables.
pub(super) fn enter(reader: &mut Reader<'_>, globals: &Args) {
    for directory in globals.values("-C") {
        if !directory.text().is_empty() {
            reader.change_directory(directory);
        }
    }
    let environment = &reader.scope.environment;
    let work_tree = globals.value("--work-tree").or(environment.get(WORK_TREE)).cloned();
    let mut git_dir = globals.value("--git-dir").or(environment.get(GIT_DIR)).cloned();
    if git_dir.is_none() && work_tree.is_some() {
        git_dir = discovered(reader).map(|found| Word::from_path(&found));
    }
    for (variable, word) in [(GIT_DIR, &git_dir), (WORK_TREE, &work_tree)] {
        if let Some(word) = word {
            let absolute = reader.path(word).map_or(word.clone(), |path| Word::from_path(&path));
            reader.scope.environment.insert(variable.to_owned(), absolute);
        }
    }
    if let Some(work_tree) = work_tree {
        // From outside the work tree, pathspecs are read from its top.
        let is_inside = here(reader)
            .zip(reader.path(&work_tree))
            .is_some_and(|(here, top)| here.starts_with(top));
        if !is_inside {
            reader.change_directory(&work_tree);
        }
    } else if git_dir.is_some_and(|git_dir| reader.path(&git_dir).is_none()) {
        reader.change_directory(&Word::unknown());
    }
}

/// The repository that the command names, if it does and that can be worked out.
pub(super) fn named(reader: &Reader<'_>) -> Option<NamedRepository> {
    let environment = &reader.scope.environment;
    let work_tree = match environment.get(WORK_TREE) {
        Some(word) => Some(reader.path(word)?),
        None => None,
    };
    let git_dir = reader.path(environment.get(GIT_DIR)?)?;
    Some(NamedRepository { git_dir, work_tree, started_in: here(reader)? })
}

/// Whether the repository is not the one around the working directory, which the world knows of.
pub(super) fn is_elsewhere(reader: &Reader<'_>) -> bool {
    let Some(git_dir) = reader.scope.environment.get(GIT_DIR) else { return false };
    reader.path(git_dir) != discovered(reader)
}

/// The place that a change is judged by.
pub(super) fn directory(reader: &mut Reader<'_>) -> Target {
    if !is_elsewhere(reader) || reader.scope.environment.contains_key(WORK_TREE) {
        return reader.here();
    }
    // Only that repository's settings say whether it has a work tree, and where.
    reader.scoped(|reader| {
        reader.change_directory(&Word::unknown());
        reader.here()
    })
}

/// The git folder that git would find from the working directory.
fn discovered(reader: &Reader<'_>) -> Option<PathBuf> {
    for directory in here(reader)?.ancestors() {
        if has(reader, directory, ".git") {
            return Some(directory.join(".git"));
        }
        if has(reader, directory, "HEAD") && has(reader, directory, "objects") {
            return Some(directory.to_owned());
        }
    }
    None
}

fn has(reader: &Reader<'_>, directory: &Path, name: &str) -> bool {
    reader.entry_at(&directory.join(name)).is_some()
}

pub(super) fn here(reader: &Reader<'_>) -> Option<PathBuf> {
    reader.path(&Word::new("."))
}
