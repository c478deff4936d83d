//! What Termaxa 0.21, another program of the same name, has left in the state folder.
//!
//! Its formats are not read here, and nothing of its is ever changed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::context::Context;

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

impl Context {
    /// Tells someone who has switched where this project's earlier backups and record are.
    pub fn news_of_namesake(&self) -> Option<String> {
        let folders: Vec<_> =
            self.folders_of_namesake().iter().map(|folder| folder.display().to_string()).collect();
        if folders.is_empty() {
            return None;
        }
        Some(format!(
            "Termaxa 0.21 kept backups and a record in {}, under backups/ and logs/audit.jsonl. \
             They are untouched, and only its own `rollback` restores them",
            folders.join(" and ")
        ))
    }

    /// Its folder for this path. Failing that, those for any project of this name, which may have moved.
    pub(crate) fn folders_of_namesake(&self) -> Vec<PathBuf> {
        let (Ok(home), Some(root)) = (self.home(), self.root()) else { return Vec::new() };
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let suffix = format!("-{:08x}", hash_of(root));
        let mut alike = Vec::new();
        for entry in fs::read_dir(home.path().join("projects")).into_iter().flatten().flatten() {
            let found = entry.file_name().to_string_lossy().into_owned();
            if found.ends_with(&suffix) {
                return vec![entry.path()];
            }
            if found.rsplit_once('-').is_some_and(|(start, _)| start == name) {
                alike.push(entry.path());
            }
        }
        alike.sort();
        alike
    }
}

/// The 64-bit FNV-1a of a path, with its halves folded together.
fn hash_of(path: &Path) -> u32 {
    let mut hash = FNV_OFFSET;
    for byte in path.to_string_lossy().bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    }
    (hash ^ (hash >> 32)) as u32
}
