//! The paths outside the project that opaque code is pointed at, and so may change.

use std::fs;
use std::path::Path;

use termaxa_parse::{FileOp, Place, Step, Target, World};

use super::ledger::TooLarge;
use super::{Previewer, precious};
use crate::{PathImpact, Role};

/// A target is read again on every call, and a checkpoint only when it has changed. So a file past
/// this size is checkpointed, as a folder is.
const MOST_BYTES_OF_A_TARGET: u64 = 16_000_000;

/// Folders that hold programs, installed packages or caches, wherever they are.
const TOOL_FOLDERS: [&str; 7] =
    ["bin", "sbin", "Applications", "site-packages", "cache", ".cache", "Caches"];

/// Folders outside a home in which software is installed or the system keeps its records.
const SYSTEM_FOLDERS: [&str; 6] =
    ["/usr", "/nix", "/opt/homebrew", "/var/log", "/private/var/log", "/run/user"];

/// A folder with `bin` and one of these beside it is an installed toolchain.
const BESIDE_BIN: [&str; 6] = ["lib", "libexec", "include", "share", "pkg", "registry"];

impl Previewer<'_> {
    /// Saves what a step's opaque code is given outside the project. None of it ever asks.
    pub(super) fn cover_paths_given(&mut self, step: &Step) {
        for target in &step.paths_given {
            let Some(path) = target.path() else { continue };
            if self.is_checkpointed(path) {
                continue;
            }
            if let Some(root) = self.own_root_around(path) {
                self.checkpoint(step, &root);
            } else if self.may_be_work(target.place, path) && !self.machine.is_excluded(path) {
                self.cover_given(step, target, path);
            }
        }
    }

    fn cover_given(&mut self, step: &Step, target: &Target, path: &Path) {
        if self.cover(&step.text, target.place, path).is_err() {
            let reason = "the program is pointed at it, and it is too large to copy";
            self.unknown("files", "change", &target.to_string(), reason);
        }
    }

    /// Saves a path that opaque code may change, if the budget allows.
    pub(super) fn cover(
        &mut self,
        reason: &str,
        place: Place,
        path: &Path,
    ) -> Result<(), TooLarge> {
        let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(()) };
        // A database is always a target, because insurance then saves its log with it.
        let is_database = path.file_name().is_some_and(precious::is_database);
        if metadata.is_file() && (is_database || metadata.len() <= MOST_BYTES_OF_A_TARGET) {
            let mut change = PathImpact::new(path.to_owned(), FileOp::Edit, place);
            change.role = Role::AtRisk;
            self.add_path(change);
        } else if metadata.is_file() || metadata.is_dir() {
            self.try_to_afford(path)?;
            self.checkpoint_for(reason, path).opaque = true;
        }
        Ok(())
    }

    pub(super) fn is_checkpointed(&self, path: &Path) -> bool {
        let Some(checkpoint) = &self.impact.checkpoint else { return false };
        checkpoint.roots.iter().any(|root| path.starts_with(root))
    }

    /// Whether a path is none of a home, a program, the system's or a cache.
    pub(super) fn may_be_work(&self, place: Place, path: &Path) -> bool {
        let is_ordinary_place = match place {
            Place::Home | Place::Outside | Place::Secret | Place::Ssh | Place::Credentials => true,
            Place::Temp => !self.is_disposable(place, Some(path)),
            _ => false,
        };
        is_ordinary_place && !self.machine.is_too_wide(path) && !self.belongs_to_a_tool(path)
    }

    fn belongs_to_a_tool(&self, path: &Path) -> bool {
        let in_home =
            self.machine.layout().home.as_ref().is_some_and(|home| path.starts_with(home));
        if !in_home && SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
            return true;
        }
        for ancestor in path.ancestors().take_while(|above| !self.machine.is_too_wide(above)) {
            let has_tool_name = TOOL_FOLDERS.iter().any(|name| ancestor.ends_with(name));
            if has_tool_name || self.machine.is_rebuildable(ancestor) {
                return true;
            }
        }
        is_toolchain(path)
    }
}

/// Whether a folder is laid out as installed software is, and is not a project's work tree.
fn is_toolchain(folder: &Path) -> bool {
    folder.join("bin").is_dir()
        && BESIDE_BIN.iter().any(|name| folder.join(name).is_dir())
        && !folder.join(".git").exists()
}
