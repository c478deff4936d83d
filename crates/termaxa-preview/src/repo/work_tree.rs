//! The work tree, against the index.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::index::fs::Metadata;
use gix::index::{Entry, State};
use gix::{ObjectId, objs};

use super::{Repository, Result};

/// A touched file that is larger than this counts as edited, and is not read.
const HASHED_BYTES: u64 = 32 << 20;

impl Repository {
    /// Whether git holds the present content of the file at `path`.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        let Ok(index) = self.index() else { return false };
        let Some(relative) = self.relative(path) else { return false };
        let Some(entry) = index.entry_by_path(relative.as_bstr()) else { return false };
        let Some(file) = comparable_file(entry, path) else { return false };
        if is_untouched(index, entry, &file) && !self.may_strip(&relative) {
            return true;
        }
        has_same_bytes(index, entry, path, &file)
    }

    /// Whether the index has exactly `bytes` at a path.
    pub(crate) fn has_staged(&self, relative: &[u8], bytes: &[u8]) -> bool {
        let Ok(index) = self.index() else { return false };
        let Some(entry) = index.entry_by_path(relative.as_bstr()) else { return false };
        let id = objs::compute_hash(index.object_hash(), objs::Kind::Blob, bytes);
        id.is_ok_and(|id| id == entry.id)
    }

    /// The tracked files among `chosen` that differ from the index.
    pub(crate) fn unstaged(&self, mut chosen: impl FnMut(&BStr) -> bool) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let mut edited = Vec::new();
        for entry in index.entries() {
            let path = entry.path(index);
            if is_checked_out(entry)
                && chosen(path)
                && !is_clean(index, entry, &self.absolute(path))
            {
                edited.push(path.to_vec());
            }
        }
        Ok(edited)
    }

    /// The tracked files whose size is not the one that the index has noted.
    pub fn resized_files(&self) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let mut resized = Vec::new();
        for entry in index.entries().iter().filter(|entry| is_checked_out(entry)) {
            let path = entry.path(index);
            let file = comparable_file(entry, &self.absolute(path));
            if file.is_some_and(|file| file.len() != u64::from(entry.stat.size)) {
                resized.push(path.to_vec());
            }
        }
        Ok(resized)
    }

    /// The tracked files that git keeps in the work tree.
    pub fn checked_out_files(&self) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let checked_out = index.entries().iter().filter(|entry| is_checked_out(entry));
        Ok(checked_out.map(|entry| entry.path(index).to_vec()).collect())
    }

    /// The submodules that are checked out, but not theirs.
    pub fn submodules(&self) -> Vec<Self> {
        let Ok(index) = self.index() else { return Vec::new() };
        let mut submodules = Vec::new();
        for entry in index.entries().iter().filter(|entry| entry.mode.is_submodule()) {
            submodules.extend(Self::at(&self.absolute(entry.path(index))));
        }
        submodules
    }

    /// Whether the index has a submodule, checked out or not.
    pub fn lists_submodules(&self) -> bool {
        let Ok(index) = self.index() else { return false };
        index.entries().iter().any(|entry| entry.mode.is_submodule())
    }
}

fn is_checked_out(entry: &Entry) -> bool {
    !entry.flags.contains(Flags::SKIP_WORKTREE) && !entry.mode.is_submodule()
}

/// Whether `git status` would pass over the file.
fn is_clean(index: &State, entry: &Entry, path: &Path) -> bool {
    let Some(file) = comparable_file(entry, path) else { return false };
    is_untouched(index, entry, &file) || has_same_bytes(index, entry, path, &file)
}

/// The file at `path`, if it is of the entry's kind and the entry has content of its own.
fn comparable_file(entry: &Entry, path: &Path) -> Option<Metadata> {
    let file = Metadata::from_path_no_follow(path).ok()?;
    let is_same_kind = if entry.mode == Mode::SYMLINK { file.is_symlink() } else { file.is_file() };
    let is_conflicted = entry.stage_raw() != 0;
    if !is_same_kind || is_conflicted || entry.flags.contains(Flags::INTENT_TO_ADD) {
        return None;
    }
    Some(file)
}

fn is_untouched(index: &State, entry: &Entry, file: &Metadata) -> bool {
    let options =
        stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };
    // Git marks an entry that it cannot vouch for with a size of zero.
    if entry.stat.size == 0 || entry.stat.is_racy(index.timestamp(), options) {
        return false;
    }
    Stat::from_fs(file).is_ok_and(|now| now.matches(&entry.stat, options))
}

fn has_same_bytes(index: &State, entry: &Entry, path: &Path, file: &Metadata) -> bool {
    if file.len() > HASHED_BYTES {
        return false;
    }
    hash(index.object_hash(), path, file) == Some(entry.id)
        || differs_only_as_checked_out(index, entry, path, file)
}

/// Under `core.autocrlf` or `eol=crlf`, git stores LF and checks out CRLF. The index notes the size
/// of the file as it was checked out, which tells this from an edit to the line endings.
fn differs_only_as_checked_out(index: &State, entry: &Entry, path: &Path, file: &Metadata) -> bool {
    if !file.is_file() || file.len() != u64::from(entry.stat.size) {
        return false;
    }
    let Ok(content) = fs::read(path) else { return false };
    let stored = content.replace("\r\n", "\n");
    objs::compute_hash(index.object_hash(), objs::Kind::Blob, &stored)
        .is_ok_and(|id| id == entry.id)
}

fn hash(kind: gix::hash::Kind, path: &Path, file: &Metadata) -> Option<ObjectId> {
    let blob = objs::Kind::Blob;
    if file.is_symlink() {
        let target = fs::read_link(path).ok()?;
        return objs::compute_hash(kind, blob, target.as_os_str().as_encoded_bytes()).ok();
    }
    let mut content = fs::File::open(path).ok()?;
    let interrupted = AtomicBool::new(false);
    let progress = &mut gix::progress::Discard;
    objs::compute_stream_hash(kind, blob, &mut content, file.len(), progress, &interrupted).ok()
}
