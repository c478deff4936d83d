//! The index, against the work tree and against a commit.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::index::{Entry, State, extension};
use gix::{ObjectId, objs};

use super::{Repository, Result, join, object_id, read_file, unreadable};

/// A touched file that is larger than this counts as edited, and is not read.
const HASHED_BYTES: u64 = 32 << 20;

/// One version of a path in the index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// 0, or 1 to 3 for the sides of a conflict.
    pub stage: u32,
    /// Git's file mode.
    pub mode: u32,
    /// The blob.
    pub id: String,
    /// Whether it only holds a place, after `git add --intent-to-add`.
    pub placeholder: bool,
}

/// How the index differs from a commit at one path. An empty list means that the path is absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexDifference {
    /// What the commit has.
    pub committed: Vec<Slot>,
    /// What the index has.
    pub staged: Vec<Slot>,
}

type Differences = BTreeMap<Vec<u8>, IndexDifference>;

impl Repository {
    /// The paths at which the index differs from `commit`, or from nothing.
    pub fn index_against(&self, commit: Option<&str>) -> Result<Differences> {
        let index = self.index()?;
        let mut comparison =
            Comparison { repository: self, same: Vec::new(), all: BTreeMap::new() };
        if let Some(commit) = commit {
            let object = self.gix()?.find_object(object_id(commit)?).map_err(unreadable)?;
            let tree = object.peel_to_tree().map_err(unreadable)?.id;
            comparison.add_tree(b"", tree, index.tree(), |both| &mut both.committed)?;
        }
        comparison.add_index(index)?;
        comparison.all.retain(|_, both| both.committed != both.staged);
        Ok(comparison.all)
    }

    /// Whether the index has `path`, or anything under it. An unreadable index might.
    pub(crate) fn tracks(&self, path: &[u8]) -> bool {
        self.index().map_or(true, |index| {
            index.entry_index_by_path(path.as_bstr()).is_ok()
                || index.prefixed_entries(join(path, b"").as_ref()).is_some()
        })
    }

    /// Whether the index has a file or a submodule at exactly `path`.
    pub(crate) fn is_indexed(&self, path: &[u8]) -> bool {
        self.index().is_ok_and(|index| index.entry_index_by_path(path.as_bstr()).is_ok())
    }

    /// Whether git holds the present content of the file at `path`.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        let (Ok(index), Some(relative)) = (self.index(), self.relative(path)) else { return false };
        let entry = index.entry_by_path(relative.as_bstr());
        entry.is_some_and(|entry| is_unchanged(index, entry, path))
    }

    /// The tracked files among `chosen` that differ from the index.
    pub(crate) fn unstaged(&self, mut chosen: impl FnMut(&BStr) -> bool) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let checked_out = index.entries().iter().filter(|entry| {
            !entry.flags.contains(Flags::SKIP_WORKTREE) && !entry.mode.is_submodule()
        });
        let edited = checked_out.filter(|entry| {
            let path = entry.path(index);
            chosen(path) && !is_unchanged(index, entry, &self.absolute(path))
        });
        Ok(edited.map(|entry| entry.path(index).to_vec()).collect())
    }

    fn index(&self) -> Result<&State> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let (path, skip_checksum) = (self.git_dir.join("index"), true);
        let index = gix::index::File::at_or_default(path, self.hash_kind(), skip_checksum, options)
            .map_err(unreadable)?;
        Ok(self.index.get_or_init(|| index))
    }

    /// Git takes `extensions.objectFormat` from this one file, so nothing else need be read.
    fn hash_kind(&self) -> gix::hash::Kind {
        let config = read_file(&self.common_dir.join("config")).unwrap_or_default();
        let says_sha256 = |line: &[u8]| {
            line.trim().to_ascii_lowercase().starts_with(b"objectformat")
                && line.contains_str("sha256")
        };
        if config.lines().any(says_sha256) {
            gix::hash::Kind::Sha256
        } else {
            gix::hash::Kind::Sha1
        }
    }
}

fn is_unchanged(index: &State, entry: &Entry, path: &Path) -> bool {
    let Ok(file) = gix::index::fs::Metadata::from_path_no_follow(path) else { return false };
    let same_kind = match entry.mode {
        Mode::SYMLINK => file.is_symlink(),
        _ => file.is_file(),
    };
    if !same_kind || entry.stage_raw() != 0 || entry.flags.contains(Flags::INTENT_TO_ADD) {
        return false;
    }
    let options =
        stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };
    let untouched = Stat::from_fs(&file).is_ok_and(|now| now.matches(&entry.stat, options));
    // Git marks an entry that it cannot vouch for with a size of zero.
    if untouched && entry.stat.size != 0 && !entry.stat.is_racy(index.timestamp(), options) {
        return true;
    }
    file.len() <= HASHED_BYTES && hash(index, path, &file) == Some(entry.id)
}

fn hash(index: &State, path: &Path, file: &gix::index::fs::Metadata) -> Option<ObjectId> {
    let (kind, blob) = (index.object_hash(), objs::Kind::Blob);
    if file.is_symlink() {
        let target = fs::read_link(path).ok()?;
        return objs::compute_hash(kind, blob, target.as_os_str().as_encoded_bytes()).ok();
    }
    let (mut content, never) = (fs::File::open(path).ok()?, AtomicBool::new(false));
    let progress = &mut gix::progress::Discard;
    objs::compute_stream_hash(kind, blob, &mut content, file.len(), progress, &never).ok()
}

/// A commit and the index side by side, less the directories that the index's tree cache shows
/// to be the same in both. With nothing staged, that is the root.
struct Comparison<'a> {
    repository: &'a Repository,
    same: Vec<BString>,
    all: Differences,
}

impl Comparison<'_> {
    fn add_tree(
        &mut self,
        directory: &[u8],
        id: ObjectId,
        cached: Option<&extension::Tree>,
        side: fn(&mut IndexDifference) -> &mut Vec<Slot>,
    ) -> Result<()> {
        if cached.is_some_and(|cached| cached.num_entries.is_some() && cached.id == id) {
            self.same.push(join(directory, b""));
            return Ok(());
        }
        let tree = self.repository.gix()?.find_tree(id).map_err(unreadable)?;
        let children = cached.iter().flat_map(|cached| &cached.children);
        let children: BTreeMap<_, _> = children.map(|child| (&child.name[..], child)).collect();
        for entry in tree.decode().map_err(unreadable)?.entries {
            let (path, id) = (join(directory, entry.filename), entry.oid.to_owned());
            if entry.mode.is_tree() {
                self.add_tree(&path, id, children.get(entry.filename.as_bytes()).copied(), side)?;
            } else {
                let mode = entry.mode.kind() as u32;
                let slot = Slot { stage: 0, mode, id: id.to_string(), placeholder: false };
                side(self.all.entry(path.into()).or_default()).push(slot);
            }
        }
        Ok(())
    }

    fn add_index(&mut self, index: &State) -> Result<()> {
        let mut skipped = vec![false; index.entries().len()];
        for directory in &self.same {
            skipped[index.prefixed_entries_range(directory.as_ref()).unwrap_or_default()]
                .fill(true);
        }
        for (entry, _) in index.entries().iter().zip(skipped).filter(|(_, skipped)| !skipped) {
            let path = entry.path(index);
            if entry.mode.is_sparse() {
                let directory = path.strip_suffix(b"/").unwrap_or(path);
                self.add_tree(directory, entry.id, None, |both| &mut both.staged)?;
                continue;
            }
            self.all.entry(path.to_vec()).or_default().staged.push(Slot {
                stage: entry.stage_raw(),
                mode: entry.mode.bits(),
                id: entry.id.to_string(),
                placeholder: entry.flags.contains(Flags::INTENT_TO_ADD),
            });
        }
        Ok(())
    }
}
