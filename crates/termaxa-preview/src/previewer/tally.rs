//! Counting what lies under a path, within limits.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::Instant;

use crate::{Extent, Machine, Tally};

/// Names that hold credentials, and what they hold.
const CREDENTIALS: [(&str, &str); 15] = [
    (".ssh", "SSH keys"),
    (".aws", "AWS credentials"),
    (".azure", "Azure credentials"),
    (".gnupg", "GPG keys"),
    (".kube", "cluster credentials"),
    (".netrc", "passwords"),
    (".pgpass", "passwords"),
    (".git-credentials", "passwords"),
    (".env", "secrets"),
    (".env.local", "secrets"),
    (".env.production", "secrets"),
    ("application_default_credentials.json", "Google Cloud credentials"),
    ("id_rsa", "a private key"),
    ("id_ecdsa", "a private key"),
    ("id_ed25519", "a private key"),
];

/// Where counting stops.
pub(super) struct Limits {
    pub(super) files: u64,
    pub(super) bytes: u64,
    /// Files and directories together.
    pub(super) entries: u64,
    pub(super) deadline: Instant,
}

/// What a count found.
#[derive(Default)]
pub(super) struct Count {
    pub(super) tally: Tally,
    /// Positions in [`CREDENTIALS`].
    credentials: BTreeSet<usize>,
}

impl Count {
    /// Counts breadth first, so that a count which stops has seen the most telling names.
    pub(super) fn of(path: &Path, extent: Extent, limits: &Limits, machine: &Machine<'_>) -> Self {
        let mut count = Self::default();
        let Ok(top) = fs::symlink_metadata(path) else { return count };
        count.add(&top);
        if top.is_dir() && extent == Extent::Tree {
            count.descend(path, limits, machine);
        }
        if count.tally.stopped {
            let at_top = |known: &usize| path.join(CREDENTIALS[*known].0).exists();
            count.credentials.extend((0..CREDENTIALS.len()).filter(at_top));
        }
        count
    }

    pub(super) fn credentials(&self) -> Vec<String> {
        let found = self.credentials.iter().map(|&known| CREDENTIALS[known]);
        found.map(|(name, what)| format!("{name} ({what})")).collect()
    }

    fn descend(&mut self, top: &Path, limits: &Limits, machine: &Machine<'_>) {
        let mut pending = VecDeque::from([top.to_owned()]);
        while let Some(directory) = pending.pop_front() {
            let Ok(entries) = fs::read_dir(directory) else {
                self.tally.unreadable += 1;
                continue;
            };
            for entry in entries.flatten() {
                if self.is_past(limits) {
                    self.tally.stopped = true;
                    return;
                }
                let Ok(metadata) = entry.metadata() else { continue };
                if metadata.is_dir() {
                    let path = entry.path();
                    if machine.is_rebuildable(&path) {
                        continue;
                    }
                    pending.push_back(path);
                }
                let name = entry.file_name();
                self.credentials.extend(CREDENTIALS.iter().position(|(known, _)| name == *known));
                self.add(&metadata);
            }
        }
    }

    fn is_past(&self, limits: &Limits) -> bool {
        let Tally { files, directories, bytes, .. } = self.tally;
        let entries = files + directories;
        files > limits.files
            || bytes > limits.bytes
            || entries >= limits.entries
            || (entries % 64 == 0 && Instant::now() > limits.deadline)
    }

    fn add(&mut self, metadata: &Metadata) {
        if metadata.is_dir() {
            self.tally.directories += 1;
        } else {
            self.tally.files += 1;
            self.tally.bytes += stored_size(metadata);
        }
    }
}

/// A large file's size less its holes. A small one can lie in its inode, and have no blocks.
fn stored_size(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    if metadata.len() > 1 << 20 {
        return metadata.len().min(std::os::unix::fs::MetadataExt::blocks(metadata) * 512);
    }
    metadata.len()
}
