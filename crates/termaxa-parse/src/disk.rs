//! The real file system, for a [`World`](crate::World) that is made of it.
//!
//! The paths come from an agent's command, so they may lead to a pipe, a device or a huge file.
//! Nothing here blocks on one, or reads more than it was asked to.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::Path;

use crate::Entry;

/// What is at `path`, without following a symlink there.
pub fn entry(path: &Path) -> Option<Entry> {
    let metadata = path.symlink_metadata().ok()?;
    let entry = if metadata.is_symlink() {
        Entry::Symlink(fs::read_link(path).ok()?)
    } else if metadata.is_dir() {
        Entry::Directory
    } else if metadata.is_file() {
        Entry::File { len: metadata.len() }
    } else {
        Entry::Special
    };
    Some(entry)
}

/// The names in a directory, unless any of them cannot be read.
pub fn list(directory: &Path) -> Option<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).ok()? {
        names.push(entry.ok()?.file_name());
    }
    Some(names)
}

/// The content of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Option<Vec<u8>> {
    let limit = limit as u64;
    // Opening a named pipe would wait for a writer.
    let metadata = fs::metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() > limit {
        return None;
    }
    // A file may be growing, and those in `/proc` claim to be empty, so the length is no bound.
    let mut bytes = Vec::new();
    let file = fs::File::open(path).ok()?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).ok()?;
    if bytes.len() as u64 > limit { None } else { Some(bytes) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_regular_file_within_the_limit_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("four");
        std::fs::write(&file, "1234").unwrap();
        assert_eq!(super::read(&file, 4), Some(b"1234".to_vec()));
        assert_eq!(super::read(&file, 3), None);
        assert_eq!(super::read(folder.path(), 1 << 20), None);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_that_claims_to_be_empty_is_bounded_too() {
        assert_eq!(super::read("/proc/self/status".as_ref(), 4), None);
    }
}
