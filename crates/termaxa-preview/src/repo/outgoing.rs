//! Where a push goes, and whether it would take a secret along.

use std::collections::HashMap;
use std::fs;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use termaxa_parse::{Outgoing, Remotes, is_main_line, secrets};

use super::{Repository, Result, join, remote_branch, unreadable};

/// Past this many entries of trees and folders, the answer is that there may be a secret.
const ENTRIES_SEARCHED: usize = 500_000;
/// So it is in a folder whose path is longer than this, which bounds the recursion.
const LONGEST_PATH: usize = 1024;

impl Repository {
    /// The settings that decide where a push goes, from all of git's files.
    pub(crate) fn remotes(&self) -> Result<Remotes> {
        let mut remotes = Remotes::default();
        let config = self.gix()?.config_snapshot();
        for (key, values) in super::config::settings_of(config.plumbing()) {
            if Remotes::SECTIONS.contains(&key.split('.').next().unwrap_or_default()) {
                for value in values {
                    remotes.add_setting(&key, &value);
                }
            }
        }
        Ok(remotes)
    }

    /// The same, with each remote's default branch.
    pub(crate) fn remotes_with_defaults(&self) -> Result<Remotes> {
        let mut remotes = self.remotes()?;
        let refs = self.list_refs("refs/remotes/")?;
        let mut defaults: Vec<_> =
            refs.symbolic.values().filter_map(|it| remote_branch(it)).collect();
        let fetched: Vec<_> = refs.direct.keys().filter_map(|it| remote_branch(it)).collect();
        // Only a clone is told the default. Failing that and a usual name, it may be any of them.
        if defaults.is_empty() && !fetched.iter().any(|branch| is_main_line(branch)) {
            defaults = fetched;
        }
        for branch in defaults {
            remotes.add_default_branch(branch);
        }
        Ok(remotes)
    }

    /// Whether `outgoing` adds or changes a secret file, beyond what was last fetched from `remote`.
    pub(crate) fn has_unpushed_secret(&self, remote: &str, outgoing: Outgoing<'_>) -> Result<bool> {
        let mut search = Search { repository: self, entries_left: ENTRIES_SEARCHED };
        let mut tips = Vec::new();
        match outgoing {
            // Git refuses to push a name that is no revision, so that sends nothing.
            Outgoing::Revision(name) => tips.extend(self.resolve(name)?),
            Outgoing::AnyCommit => {
                tips.extend(self.refs()?.into_values());
                tips.extend(self.resolve("HEAD")?);
                tips.extend(self.stashes()?.into_iter().map(|stash| stash.id));
            }
            _ => return Ok(self.has_staged_secret()? || search.in_folder(b"")),
        }
        let pushed = self.refs_under(&format!("refs/remotes/{remote}/"))?;
        let mut pushed = self.kept_history(pushed.values())?;
        let mut walk = self.walk_from(tips.iter().map(String::as_str))?;
        while let Some(commit) = pushed.next_beyond(&mut walk)? {
            // Where a shallow clone lacks a parent, the whole of the commit counts as new.
            let parents: Vec<_> =
                commit.parents.iter().filter_map(|id| self.tree_of_commit(*id).ok()).collect();
            if search.in_tree(b"", self.tree_of_commit(commit.id)?, &parents)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_staged_secret(&self) -> Result<bool> {
        let differences = self.index_against(self.resolve("HEAD")?.as_deref())?;
        Ok(differences.iter().any(|(path, both)| !both.staged.is_empty() && is_secret(path)))
    }

    fn tree_of_commit(&self, id: ObjectId) -> Result<ObjectId> {
        let commit = self.gix()?.find_commit(id).map_err(unreadable)?;
        Ok(commit.tree_id().map_err(unreadable)?.detach())
    }

    /// The entries of a tree, by name.
    fn entries_of(&self, tree: ObjectId) -> Result<HashMap<Vec<u8>, TreeEntry>> {
        let tree = self.gix()?.find_tree(tree).map_err(unreadable)?;
        let mut entries = HashMap::new();
        for entry in tree.decode().map_err(unreadable)?.entries {
            let found = TreeEntry { id: entry.oid.to_owned(), is_tree: entry.mode.is_tree() };
            entries.insert(entry.filename.to_vec(), found);
        }
        Ok(entries)
    }
}

struct TreeEntry {
    id: ObjectId,
    is_tree: bool,
}

/// A bounded search for a secret file.
struct Search<'a> {
    repository: &'a Repository,
    entries_left: usize,
}

impl Search<'_> {
    /// Looks at what `tree` has that none of its `parents` has.
    fn in_tree(&mut self, folder: &[u8], tree: ObjectId, parents: &[ObjectId]) -> Result<bool> {
        let repository = self.repository;
        let parents: Result<Vec<_>> = parents.iter().map(|id| repository.entries_of(*id)).collect();
        let parents = parents?;
        for (name, TreeEntry { id, is_tree }) in repository.entries_of(tree)? {
            if self.gives_up(folder) {
                return Ok(true);
            }
            let earlier: Vec<_> = parents.iter().filter_map(|parent| parent.get(&name)).collect();
            if earlier.iter().any(|entry| entry.id == id) {
                continue;
            }
            let path = join(folder, &name);
            let has_secret = if is_tree {
                let trees = earlier.iter().filter(|entry| entry.is_tree).map(|entry| entry.id);
                self.in_tree(&path, id, &trees.collect::<Vec<_>>())?
            } else {
                is_secret(&path)
            };
            if has_secret {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks at what `git add` would take from a folder of the work tree.
    fn in_folder(&mut self, folder: &[u8]) -> bool {
        let repository = self.repository;
        let Ok(entries) = fs::read_dir(repository.absolute(folder)) else { return false };
        for entry in entries.flatten() {
            if self.gives_up(folder) {
                return true;
            }
            let path = join(folder, entry.file_name().as_encoded_bytes());
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if !is_folder && !is_secret(&path) {
                continue;
            }
            let is_ignored = !repository.tracks(&path) && repository.is_excluded(&path, is_folder);
            if is_ignored || entry.file_name() == ".git" {
                continue;
            }
            let has_secret =
                if is_folder { self.in_folder(&path) } else { !repository.holds(&entry.path()) };
            if has_secret {
                return true;
            }
        }
        false
    }

    /// Counts an entry, and says whether the search has gone too far or too deep.
    fn gives_up(&mut self, folder: &[u8]) -> bool {
        self.entries_left = self.entries_left.saturating_sub(1);
        self.entries_left == 0 || folder.len() > LONGEST_PATH
    }
}

fn is_secret(path: &[u8]) -> bool {
    secrets::should_stay_private(&path.to_path_lossy())
}
