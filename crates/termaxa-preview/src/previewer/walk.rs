//! Lists directories in the order in which they are found. In a large tree, two threads list them.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata};
use std::path::{Path, PathBuf};
use std::{io, thread};

/// A tree is large once so many directories have been listed.
const LARGE_TREE: usize = 32;
const DIRECTORIES_AT_ONCE: usize = 32;
/// A count may stop at any entry, so only this many of each directory are read before they are wanted.
const ENTRIES_READ_AHEAD: usize = 128;

/// A directory's entries. One that has gone before its metadata could be read is left out.
type Entries = Box<dyn Iterator<Item = (OsString, Metadata)> + Send>;
type Listing = io::Result<(PathBuf, Entries)>;

pub(super) struct Walk {
    pending: VecDeque<PathBuf>,
    ready: VecDeque<Listing>,
    directories_listed: usize,
}

impl Walk {
    pub(super) fn from(top: &Path) -> Self {
        let pending = VecDeque::from([top.to_owned()]);
        Self { pending, ready: VecDeque::new(), directories_listed: 0 }
    }

    pub(super) fn add(&mut self, directory: PathBuf) {
        self.pending.push_back(directory);
    }

    pub(super) fn next_directory(&mut self) -> Option<Listing> {
        let is_large = self.directories_listed >= LARGE_TREE;
        if self.ready.is_empty() && is_large && self.pending.len() >= DIRECTORIES_AT_ONCE {
            let directories: Vec<_> = self.pending.drain(..DIRECTORIES_AT_ONCE).collect();
            self.ready = list_on_two_threads(&directories).into();
        }
        self.directories_listed += 1;
        self.ready.pop_front().or_else(|| Some(list(&self.pending.pop_front()?)))
    }
}

fn list_on_two_threads(directories: &[PathBuf]) -> Vec<Listing> {
    let list_all = |some: &[PathBuf]| some.iter().map(|it| list(it)).collect::<Vec<_>>();
    let (first_half, second_half) = directories.split_at(directories.len() / 2);
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, || list_all(second_half));
        let mut listings = list_all(first_half);
        match helper.map(thread::ScopedJoinHandle::join) {
            Ok(Ok(rest)) => listings.extend(rest),
            _ => listings.extend(list_all(second_half)),
        }
        listings
    })
}

fn list(directory: &Path) -> Listing {
    let mut entries = fs::read_dir(directory)?.flatten().filter_map(with_metadata);
    let first: Vec<_> = entries.by_ref().take(ENTRIES_READ_AHEAD).collect();
    // Open files are limited, so a directory stays open only if it has more to give.
    let rest = (first.len() == ENTRIES_READ_AHEAD).then_some(entries);
    Ok((directory.to_owned(), Box::new(first.into_iter().chain(rest.into_iter().flatten()))))
}

fn with_metadata(entry: DirEntry) -> Option<(OsString, Metadata)> {
    let metadata = entry.metadata().ok()?;
    Some((entry.file_name(), metadata))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_tree_is_listed_whole() {
        let top = tempfile::tempdir().unwrap();
        for folder in 0..100 {
            let inner = top.path().join(format!("{folder}/inner"));
            fs::create_dir_all(&inner).unwrap();
            for file in 0..if folder % 50 == 0 { 200 } else { 1 } {
                fs::write(inner.join(file.to_string()), "x").unwrap();
            }
        }
        let mut walk = Walk::from(top.path());
        let mut files = 0;
        while let Some(listing) = walk.next_directory() {
            let (directory, entries) = listing.unwrap();
            for (name, metadata) in entries {
                if metadata.is_dir() {
                    walk.add(directory.join(name));
                } else {
                    files += 1;
                }
            }
        }
        assert_eq!(files, 2 * 200 + 98);
    }
}
