//! Finding a program.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

/// Looks only in the absolute entries of `path`, so that a project's file never stands in for `program`.
pub(crate) fn on_path(program: &str, path: &OsStr) -> Option<PathBuf> {
    let absolute = env::split_paths(path).filter(|folder| folder.is_absolute());
    which::which_in_global(program, env::join_paths(absolute).ok()).ok()?.next()
}
