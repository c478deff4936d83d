//! Where tools are installed, outside the system's own folders.

use std::path::Path;

use super::names_of;
use crate::Layout;
use crate::text::listed;

/// The hidden folders of a home in which people keep scripts of their own.
const PERSONAL: &str = ".bin .config .dotfiles .scripts";

/// Whether `path` is in a package manager's prefix, or in a tool's folder such as `~/.nvm`.
pub(crate) fn holds(layout: &Layout, path: &Path) -> bool {
    let Some(in_home) = layout.home.as_ref().and_then(|home| path.strip_prefix(home).ok()) else {
        return matches!(names_of(path)[..], [_, "opt" | "usr" | "Applications", ..]);
    };
    match names_of(in_home)[..] {
        [".local", "bin", ..] => false,
        [".config", "nvm", ..] | ["Library" | "AppData", _, ..] => true,
        [folder, _, ..] => folder.starts_with('.') && !listed(PERSONAL, folder),
        _ => false,
    }
}
