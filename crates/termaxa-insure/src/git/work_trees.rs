//! The entries in `.git/worktrees`, without which a linked work tree is only a folder of files.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use termaxa_preview::repo::Repository;

use super::folder::{self, Allowance};
use super::{Result, is_object_id, state, subject, unhurried};
use crate::stored::git::{GitFile, GitFiles, Subject, WorkTreeEntry};

/// The file that names the work tree. Git takes an entry without it for a broken one.
pub(super) const POINTER: &str = "gitdir";
/// With these, all of an entry can be made again but for what was staged.
const ESSENTIALS: [&str; 7] =
    [POINTER, "HEAD", "commondir", "locked", "config.worktree", "info", "reftable"];
const WHOLE_ENTRY: Allowance = Allowance { entries: 10_000, bytes: 64 << 20 };

impl WorkTreeEntry {
    /// The work tree's `.git` file, as the entry names it.
    pub(super) fn place(&self) -> Option<PathBuf> {
        let GitFile::File { content, .. } = self.files.get(POINTER)? else { return None };
        Some(String::from_utf8_lossy(content).trim().into())
    }

    /// The branch that is checked out there, unless a reftable holds that.
    pub(super) fn branch(&self) -> Option<String> {
        let GitFile::File { content, .. } = self.files.get("HEAD")? else { return None };
        Some(String::from_utf8_lossy(content).trim().strip_prefix("ref: ")?.to_owned())
    }

    /// The work tree's folder, as the entry names it.
    pub(super) fn top(&self) -> Option<PathBuf> {
        Some(self.place()?.parent()?.to_owned())
    }
}

/// The name of the repository's own entry, if this is a linked work tree.
pub(super) fn name_of(repository: &Repository) -> Option<&str> {
    let entries = repository.common_dir().join("worktrees");
    repository.git_dir().strip_prefix(entries).ok()?.to_str()
}

/// What changes when the work tree of this name is moved.
pub(super) fn pointer_of(name: &str) -> Subject {
    Subject::File(format!("worktrees/{name}/{POINTER}"))
}

fn folder_of(repository: &Repository, name: &str) -> PathBuf {
    repository.common_dir().join("worktrees").join(name)
}

/// The essentials of every other work tree's entry, and all of it where something is staged.
pub(super) fn capture(repository: &Repository) -> BTreeMap<String, WorkTreeEntry> {
    let mut entries = BTreeMap::new();
    for name in folder::names_in(&repository.common_dir().join("worktrees")) {
        if name_of(repository) == Some(&name) {
            continue;
        }
        let entry = if has_staged_work_inside(repository, &name) {
            read_whole(repository, &name)
        } else {
            read_essentials(repository, &name)
        };
        if let Some(entry) = entry {
            entries.insert(name, entry);
        }
    }
    entries
}

/// Only a work tree inside this one is in its checkpoint, so only that one's index is worth reading.
fn has_staged_work_inside(repository: &Repository, name: &str) -> bool {
    let Some(linked) = Repository::open(&folder_of(repository, name)) else { return false };
    if !linked.root().starts_with(repository.root()) {
        return false;
    }
    let staged = state::head(&linked).and_then(|head| state::index_against(&linked, &head));
    staged.is_ok_and(|staged| !staged.is_empty())
}

fn read_essentials(repository: &Repository, name: &str) -> Option<WorkTreeEntry> {
    let entry = folder_of(repository, name);
    let mut files = GitFiles::new();
    let mut allowance = WHOLE_ENTRY;
    for path in ESSENTIALS {
        folder::add_tree(&entry, path, &mut allowance, &mut files);
    }
    if !files.contains_key(POINTER) {
        return None;
    }
    let mut objects = Vec::new();
    if let Some(GitFile::File { content, .. }) = files.get("HEAD") {
        let head = String::from_utf8_lossy(content);
        if is_object_id(head.trim()) {
            objects.push(head.trim().to_owned());
        }
    }
    let mut read = WorkTreeEntry { files, objects, had_work_tree: false };
    // Git may spell the place from the entry's own folder.
    read.had_work_tree = read.place().is_some_and(|place| entry.join(place).exists());
    Some(read)
}

/// The folder that an entry names, if no work tree is there.
pub(super) fn missing_folder(repository: &Repository, name: &str) -> Option<PathBuf> {
    let mut linked = repository.linked_work_trees().into_iter();
    let (_, top) = linked.find(|(other, _)| other == name)?;
    if top.join(".git").exists() { None } else { Some(top) }
}

/// An entry with its index, its reflog and its submodules, for when it is known to go.
pub(super) fn read_whole(repository: &Repository, name: &str) -> Option<WorkTreeEntry> {
    let mut entry = read_essentials(repository, name)?;
    let base = folder_of(repository, name);
    for path in folder::names_in(&base) {
        let mut files = GitFiles::new();
        let mut allowance = WHOLE_ENTRY;
        if folder::add_tree(&base, &path, &mut allowance, &mut files) {
            entry.files.append(&mut files);
        }
    }
    if let Some(linked) = Repository::open(&base)
        && let Ok(objects) = own_objects(&linked)
    {
        entry.objects = objects;
    }
    Some(entry)
}

fn own_objects(linked: &Repository) -> Result<Vec<String>> {
    let head = state::head(linked)?;
    let mut objects = Vec::new();
    for difference in state::index_against(linked, &head)?.values() {
        objects.extend(subject::blobs(&difference.staged));
    }
    if head.branch.is_none() {
        objects.extend(head.commit);
    }
    Ok(objects)
}

/// Puts an entry back. The commit that it has checked out must be there.
pub(super) fn restore(repository: &Repository, name: &str, entry: &WorkTreeEntry) -> Result<()> {
    let base = folder_of(repository, name);
    for (path, file) in entry.files.iter().filter(|(path, _)| *path != POINTER) {
        folder::write(&base.join(path), Some(file))?;
    }
    if !entry.files.contains_key("index")
        && let Some(linked) = Repository::open(&base)
    {
        let git = linked.git(unhurried());
        // A branch may have no commit yet.
        if git.run(&["read-tree", "HEAD"], b"").is_err() {
            git.run(&["read-tree", "--empty"], b"")?;
        }
    }
    // This comes last, so that an entry that a crash left half made is made again.
    Ok(folder::write(&base.join(POINTER), entry.files.get(POINTER))?)
}

/// Removes an entry, unless its work tree is still there.
pub(super) fn forget(repository: &Repository, name: &str) -> Result<()> {
    if missing_folder(repository, name).is_some() {
        fs::remove_dir_all(folder_of(repository, name))?;
    }
    Ok(())
}
