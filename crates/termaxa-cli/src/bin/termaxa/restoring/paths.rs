//! From paths as they are typed to paths as backups spell them.

use std::path::{Component, Path, PathBuf};

use termaxa_cli::Failure;

/// Absolute paths with no link above their last part. A link that is named stays, since it is
/// the link that a backup holds, unless a slash follows it.
pub(crate) fn absolute(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut resolved = Vec::new();
    for path in paths {
        let means_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        resolved.push(if means_a_folder { real_folder(path)? } else { with_real_parents(path)? });
    }
    Ok(resolved)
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
