//! Granting a tree that has holes in it.

use std::fs;
use std::path::{Path, PathBuf};

/// Those of `paths` that exist, with no link left in them.
pub(super) fn canonical(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// The fewest trees that cover `top` and none of `holes`. A link is left to its target's rules.
pub(super) fn around(top: &Path, holes: &[&Path]) -> Vec<PathBuf> {
    if holes.iter().any(|hole| top.starts_with(hole)) {
        return Vec::new();
    }
    if !holes.iter().any(|hole| hole.starts_with(top)) {
        return vec![top.to_owned()];
    }
    let Ok(entries) = fs::read_dir(top) else {
        return Vec::new();
    };
    let mut trees = Vec::new();
    for entry in entries.flatten() {
        if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
            trees.extend(around(&entry.path(), holes));
        }
    }
    trees
}
