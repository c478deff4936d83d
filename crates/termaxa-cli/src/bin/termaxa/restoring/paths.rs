//! From paths as they are typed to paths as backups spell them.

use std::path::{Component, Path, PathBuf};

use termaxa_cli::Failure;

/// Absolute paths with no link above their last part. A link that is named stays, since it is
/// the link that a backup holds.
pub(crate) fn absolute(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    paths.iter().map(|path| with_real_parents(path)).collect()
}

/// The real path of a folder, which need not exist any more.
pub(super) fn real_folder(path: &Path) -> Result<PathBuf, Failure> {
    Ok(canonical_if_present(with_real_parents(path)?))
}

fn with_real_parents(path: &Path) -> Result<PathBuf, Failure> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if resolved.has_root() {
            resolved = canonical_if_present(resolved);
        }
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    Ok(resolved)
}

fn canonical_if_present(path: PathBuf) -> PathBuf {
    dunce::canonicalize(&path).unwrap_or(path)
}
