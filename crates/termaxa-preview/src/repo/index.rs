//! The index, by itself and against a commit.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::index::{Entry, State, entry, extension};

use super::{Repository, Result, directory_lengths, join, object_id, unreadable};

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

/// The marks on an entry that tell git not to look at its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// It is outside a sparse checkout, or its edits are hidden.
    pub skip_worktree: bool,
    /// It is taken to be unchanged.
    pub assume_unchanged: bool,
    /// In a sparse index, one entry can stand for a whole directory. This is then its tree.
    pub tree: Option<String>,
}

type Differences = BTreeMap<Vec<u8>, IndexDifference>;

impl Slot {
    fn of(entry: &Entry) -> Self {
        Self {
            stage: entry.stage_raw(),
            mode: entry.mode.bits(),
            id: entry.id.to_string(),
            placeholder: entry.flags.contains(entry::Flags::INTENT_TO_ADD),
        }
    }

    fn in_tree(mode: gix::objs::tree::EntryMode, id: ObjectId) -> Self {
        Self { stage: 0, mode: mode.kind() as u32, id: id.to_string(), placeholder: false }
    }
}

impl Flags {
    fn of(entry: &Entry) -> Self {
        let mut flags = Self {
            skip_worktree: entry.flags.contains(entry::Flags::SKIP_WORKTREE),
            assume_unchanged: entry.flags.contains(entry::Flags::ASSUME_VALID),
            tree: None,
        };
        if entry.mode.is_sparse() {
            flags.tree = Some(entry.id.to_string());
        }
        flags
    }
}

impl Repository {
    /// The paths at which the index differs from `commit`, or from nothing.
    pub fn index_against(&self, commit: Option<&str>) -> Result<Differences> {
        let index = self.index()?;
        let mut comparison = Comparison::new(self);
        if let Some(commit) = commit {
            comparison.add_tree(b"", self.tree_of(commit)?, index.tree(), Side::Committed)?;
        }
        comparison.add_index(index)?;
        comparison.all.retain(|_, both| both.committed != both.staged);
        Ok(comparison.all)
    }

    /// The entries that have a flag.
    pub fn flagged(&self) -> Result<Vec<(Vec<u8>, Flags)>> {
        let index = self.index()?;
        let any_flag = entry::Flags::SKIP_WORKTREE | entry::Flags::ASSUME_VALID;
        let flagged = index.entries().iter().filter(|entry| entry.flags.intersects(any_flag));
        Ok(flagged.map(|entry| (entry.path(index).to_vec(), Flags::of(entry))).collect())
    }

    /// The flags of the entry that is, or stands for, `path`.
    pub fn flags_at(&self, path: &[u8]) -> Result<Flags> {
        let index = self.index()?;
        let entry = index.entry_by_path(path.as_bstr()).or_else(|| sparse_directory(index, path));
        Ok(entry.map(Flags::of).unwrap_or_default())
    }

    /// What the index has at `path`.
    pub fn staged_at(&self, path: &[u8]) -> Result<Vec<Slot>> {
        let index = self.index()?;
        if let Some(range) = index.entry_range(path.as_bstr()) {
            return Ok(index.entries()[range].iter().map(Slot::of).collect());
        }
        match sparse_directory(index, path) {
            Some(directory) => self.slots_in(directory.id, &path[directory.path(index).len()..]),
            None => Ok(Vec::new()),
        }
    }

    /// What `commit` has at `path`.
    pub fn committed_at(&self, commit: &str, path: &[u8]) -> Result<Vec<Slot>> {
        self.slots_in(self.tree_of(commit)?, path)
    }

    /// The paths of all files in a tree or a commit, as they would be below `directory`.
    pub fn files_in(&self, tree: &str, directory: &[u8]) -> Result<Vec<Vec<u8>>> {
        let mut listing = Comparison::new(self);
        listing.add_tree(without_slash(directory), self.tree_of(tree)?, None, Side::Committed)?;
        Ok(listing.all.into_keys().collect())
    }

    /// Whether the index has `path`, or anything under it. An unreadable index might.
    pub(crate) fn tracks(&self, path: &[u8]) -> bool {
        let Ok(index) = self.index() else { return true };
        self.is_indexed(path) || index.prefixed_entries(join(path, b"").as_ref()).is_some()
    }

    /// Whether the index has a file or a submodule at exactly `path`.
    pub(crate) fn is_indexed(&self, path: &[u8]) -> bool {
        self.index().is_ok_and(|index| index.entry_index_by_path(path.as_bstr()).is_ok())
    }

    pub(super) fn index(&self) -> Result<&State> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let path = self.git_dir.join("index");
        let skip_checksum = true;
        let index = gix::index::File::at_or_default(path, self.hash_kind(), skip_checksum, options)
            .map_err(unreadable)?;
        Ok(self.index.get_or_init(|| index))
    }

    fn tree_of(&self, id: &str) -> Result<ObjectId> {
        let object = self.gix()?.find_object(object_id(id)?).map_err(unreadable)?;
        Ok(object.peel_to_tree().map_err(unreadable)?.id)
    }

    fn slots_in(&self, tree: ObjectId, path: &[u8]) -> Result<Vec<Slot>> {
        let tree = self.gix()?.find_tree(tree).map_err(unreadable)?;
        let names = path.split_str("/");
        match tree.lookup_entry(names).map_err(unreadable)? {
            Some(found) if !found.mode().is_tree() => {
                Ok(vec![Slot::in_tree(found.mode(), found.object_id())])
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// The entry of a sparse index that stands for a directory above `path`.
fn sparse_directory<'a>(index: &'a State, path: &[u8]) -> Option<&'a Entry> {
    let mut lengths = directory_lengths(path).into_iter().skip(1);
    lengths.find_map(|length| index.entry_by_path(path[..length].as_bstr()))
}

fn without_slash(directory: &[u8]) -> &[u8] {
    directory.strip_suffix(b"/").unwrap_or(directory)
}

#[derive(Clone, Copy)]
enum Side {
    Committed,
    Staged,
}

/// A commit and the index side by side, less the directories that the index's tree cache shows
/// to be the same in both. With nothing staged, that is the root.
struct Comparison<'a> {
    repository: &'a Repository,
    same: Vec<BString>,
    all: Differences,
}

impl<'a> Comparison<'a> {
    fn new(repository: &'a Repository) -> Self {
        Self { repository, same: Vec::new(), all: BTreeMap::new() }
    }

    fn add(&mut self, path: Vec<u8>, slot: Slot, side: Side) {
        let both = self.all.entry(path).or_default();
        match side {
            Side::Committed => both.committed.push(slot),
            Side::Staged => both.staged.push(slot),
        }
    }

    fn add_tree(
        &mut self,
        directory: &[u8],
        id: ObjectId,
        cached: Option<&extension::Tree>,
        side: Side,
    ) -> Result<()> {
        if cached.is_some_and(|cached| cached.num_entries.is_some() && cached.id == id) {
            self.same.push(join(directory, b""));
            return Ok(());
        }
        let tree = self.repository.gix()?.find_tree(id).map_err(unreadable)?;
        let children = cached.iter().flat_map(|cached| &cached.children);
        let children: BTreeMap<_, _> = children.map(|child| (&child.name[..], child)).collect();
        for entry in tree.decode().map_err(unreadable)?.entries {
            let path = join(directory, entry.filename);
            if entry.mode.is_tree() {
                let cached = children.get(entry.filename.as_bytes()).copied();
                self.add_tree(&path, entry.oid.to_owned(), cached, side)?;
            } else {
                self.add(path.into(), Slot::in_tree(entry.mode, entry.oid.to_owned()), side);
            }
        }
        Ok(())
    }

    fn add_index(&mut self, index: &State) -> Result<()> {
        let mut is_same = vec![false; index.entries().len()];
        for directory in &self.same {
            let range = index.prefixed_entries_range(directory.as_ref()).unwrap_or_default();
            is_same[range].fill(true);
        }
        for (entry, is_same) in index.entries().iter().zip(is_same) {
            if is_same {
                continue;
            }
            let path = entry.path(index);
            if entry.mode.is_sparse() {
                self.add_tree(without_slash(path), entry.id, None, Side::Staged)?;
            } else {
                self.add(path.to_vec(), Slot::of(entry), Side::Staged);
            }
        }
        Ok(())
    }
}
