//! What no build can make again: keys, databases, and repositories with work of their own.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_parse::{World, secrets};

use crate::Machine;
use crate::markers::{BARE_REPOSITORY, DATA_FOLDERS, OTHER_VERSION_CONTROL};
use crate::repo::{Repository, Result};

const DATABASE_EXTENSIONS: [&str; 8] =
    ["db", "db3", "sqlite", "sqlite3", "duckdb", "mdb", "rdb", "kdbx"];

/// Whether a file or a folder of this name holds keys or other secrets.
pub(super) fn is_key(name: &OsStr) -> bool {
    secrets::describe(name).is_some()
}

pub(super) fn is_database(name: &OsStr) -> bool {
    let Some(extension) = Path::new(name).extension() else { return false };
    // Windows leaves its cache of thumbnails in every folder of pictures.
    name != "Thumbs.db" && DATABASE_EXTENSIONS.iter().any(|known| extension == *known)
}

/// Finds what is precious at or under `top`, among its `most_entries` shallowest entries.
pub(super) fn find(
    top: &Path,
    most_entries: usize,
    deadline: Instant,
    machine: &Machine<'_>,
) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut pending = VecDeque::from([top.to_owned()]);
    let mut entries_seen = 0;
    while let Some(directory) = pending.pop_front() {
        if entries_seen >= most_entries || Instant::now() > deadline {
            break;
        }
        let entries = list(&directory, most_entries);
        entries_seen += entries.len();
        if is_precious_folder(&directory, &entries, deadline, machine) {
            found.push(directory);
            continue;
        }
        for Listed { name, is_directory } in entries {
            if is_key(&name) || (!is_directory && is_database(&name)) {
                found.push(directory.join(name));
            } else if is_directory && name != ".git" {
                pending.push_back(directory.join(name));
            }
        }
    }
    found
}

/// Finds the key files in `top` and in the folders directly in it, among `most_entries` entries.
pub(super) fn find_shallow_keys(top: &Path, most_entries: usize) -> Vec<PathBuf> {
    let at_top = list(top, most_entries);
    let mut entries_left = most_entries - at_top.len();
    let mut found = Vec::new();
    for outer in at_top {
        let path = top.join(&outer.name);
        if outer.is_directory && entries_left > 0 {
            let inside = list(&path, entries_left);
            entries_left -= inside.len();
            let keys = inside.iter().filter(|inner| !inner.is_directory && is_key(&inner.name));
            found.extend(keys.map(|key| path.join(&key.name)));
        } else if !outer.is_directory && is_key(&outer.name) {
            found.push(path);
        }
    }
    found
}

struct Listed {
    name: OsString,
    is_directory: bool,
}

/// The first entries of a directory. Links are never followed.
fn list(directory: &Path, most_entries: usize) -> Vec<Listed> {
    let Ok(entries) = fs::read_dir(directory) else { return Vec::new() };
    let mut listed = Vec::new();
    for entry in entries.flatten().take(most_entries) {
        let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
        listed.push(Listed { name: entry.file_name(), is_directory });
    }
    listed
}

fn is_precious_folder(
    directory: &Path,
    entries: &[Listed],
    deadline: Instant,
    machine: &Machine<'_>,
) -> bool {
    let holds = |path: &str| match path.split_once('/') {
        Some((folder, _)) => has_entry(entries, folder) && directory.join(path).exists(),
        None => has_entry(entries, path),
    };
    // A needless copy costs little, so one sign is enough. Only git's repositories can be looked into.
    if DATA_FOLDERS.iter().any(|paths| holds(paths[0]))
        || OTHER_VERSION_CONTROL.into_iter().any(holds)
    {
        return true;
    }
    if has_entry(entries, ".git") {
        return Repository::at(directory)
            .is_some_and(|repository| has_local_work(&repository, deadline, machine));
    }
    // A bare repository that names a remote is a package manager's mirror of it.
    let is_bare = BARE_REPOSITORY.into_iter().all(holds);
    is_bare && !names_a_remote(&directory.join("config"), machine)
}

fn has_entry(entries: &[Listed], name: &str) -> bool {
    entries.iter().any(|entry| entry.name == name)
}

fn names_a_remote(config: &Path, machine: &Machine<'_>) -> bool {
    let text = machine.read(config, 1 << 20).unwrap_or_default();
    String::from_utf8_lossy(&text).contains("[remote ")
}

/// Whether a repository holds anything that a fresh clone would not. What cannot be read in time
/// may be work.
pub(super) fn has_local_work(
    repository: &Repository,
    deadline: Instant,
    machine: &Machine<'_>,
) -> bool {
    has_unpushed_commits(repository, deadline).unwrap_or(true)
        || has_staged_changes(repository).unwrap_or(true)
        || has_unsaved_files(repository, deadline, machine)
}

fn has_unpushed_commits(repository: &Repository, deadline: Instant) -> Result<bool> {
    if !repository.stashes()?.is_empty() {
        return Ok(true);
    }
    let mut published = repository.refs_under("refs/remotes/")?;
    let mut history = repository.kept_history(published.values())?;
    for tip in repository.refs_under("refs/heads/")?.values() {
        let unpushed = history.commits_beyond(tip, deadline)?;
        if unpushed.count > 0 || unpushed.stopped {
            return Ok(true);
        }
    }
    // A package manager checks out a release by its tag, which no remote branch need reach.
    published.extend(repository.refs_under("refs/tags/")?);
    let Some(head) = repository.head()?.commit else { return Ok(false) };
    let unpushed = repository.commits_only_in(&head, published.values(), deadline)?;
    Ok(unpushed.count > 0 || unpushed.stopped)
}

fn has_staged_changes(repository: &Repository) -> Result<bool> {
    let head = repository.head()?.commit;
    Ok(!repository.index_against(head.as_deref())?.is_empty())
}

/// Whether a file that git does not ignore is new or edited, here or in a repository inside.
fn has_unsaved_files(repository: &Repository, deadline: Instant, machine: &Machine<'_>) -> bool {
    let mut pending = vec![repository.root().to_owned()];
    while let Some(directory) = pending.pop() {
        if Instant::now() > deadline {
            return true;
        }
        for Listed { name, is_directory } in list(&directory, usize::MAX) {
            let path = directory.join(&name);
            let is_held = !is_directory && repository.holds(&path);
            if name == ".git" || is_held || machine.is_ignored(&path) {
                continue;
            }
            if !is_directory {
                return true;
            }
            match Repository::at(&path) {
                Some(inner) if has_local_work(&inner, deadline, machine) => return true,
                Some(_) => {}
                None => pending.push(path),
            }
        }
    }
    false
}
