//! Finds the symlinks that lead out of a folder.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::Machine;

/// How far a search for symlinks goes. It takes the shallowest entries first.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// The most directories that it lists.
    pub directories: usize,
    /// The most entries that it looks at in each.
    pub entries: usize,
    /// Once it has looked at so many entries, it lists only the root's own directories.
    pub entries_in_all: usize,
    /// When it stops.
    pub deadline: Instant,
}

impl Machine<'_> {
    /// The symlinks below `root` whose targets lie outside it, relative to `root`. Rebuildable and
    /// excluded folders are not searched.
    pub fn links_out_of(&self, root: &Path, limits: SearchLimits) -> Vec<PathBuf> {
        let mut links = Vec::new();
        let mut pending = VecDeque::from([root.to_owned()]);
        let mut entries_seen = 0;
        for _ in 0..limits.directories {
            let Some(directory) = pending.pop_front() else { break };
            let has_seen_enough =
                entries_seen >= limits.entries_in_all && directory.parent() != Some(root);
            if has_seen_enough || Instant::now() >= limits.deadline {
                break;
            }
            if directory != root && !self.is_worth_searching(&directory) {
                continue;
            }
            let Ok(entries) = fs::read_dir(&directory) else { continue };
            for entry in entries.flatten().take(limits.entries) {
                entries_seen += 1;
                let Ok(kind) = entry.file_type() else { continue };
                if kind.is_dir() {
                    pending.push_back(entry.path());
                } else if kind.is_symlink() {
                    links.extend(if_it_leads_out(&entry.path(), root));
                }
            }
        }
        links
    }

    fn is_worth_searching(&self, directory: &Path) -> bool {
        !directory.ends_with(".git")
            && !self.is_excluded(directory)
            && !self.is_rebuildable(directory)
    }
}

/// `link` relative to `root`, if its target exists and lies outside that.
fn if_it_leads_out(link: &Path, root: &Path) -> Option<PathBuf> {
    if dunce::canonicalize(link).ok()?.starts_with(root) {
        return None;
    }
    Some(link.strip_prefix(root).ok()?.to_owned())
}
