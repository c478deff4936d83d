//! Refs that keep a backup's objects from git's garbage collection.
//!
//! `refs/termaxa/backup/ID` is the stash-shaped commit, and `ID.OBJECT` keeps any other object.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_preview::repo::{Git, PINS, Repository};

use super::apply::index_records;
use super::delta::not_in;
use super::{Change, GitDelta, GitState, Result, unhurried};
use crate::stored::git::Slot;

/// A larger file is left out of a stash, which would swell the repository. The file store has it.
const STASHED_BYTES: u64 = 64 << 20;
const SUBMODULE: u32 = 0o160_000;

/// Drops the pins of the backup `id`.
pub(crate) fn unpin(root: &Path, id: &str) -> Result<()> {
    let Some(repository) = Repository::at(root) else { return Ok(()) };
    let names = repository.refs_under(PINS)?.into_keys();
    let is_own = |name: &String| {
        name[PINS.len()..]
            .strip_prefix(id)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let commands: String = names.filter(is_own).map(|name| format!("delete {name}\n")).collect();
    update_refs(&repository.git(unhurried()), &commands)
}

/// Runs one transaction of `git update-ref` commands.
pub(super) fn update_refs(git: &Git<'_>, commands: &str) -> Result<()> {
    if !commands.is_empty() {
        git.run(&["update-ref", "--no-deref", "-m", "termaxa", "--stdin"], commands.as_bytes())?;
    }
    Ok(())
}

/// The pins of one backup, gathered and then written at once.
pub(super) struct Pins<'a> {
    pub(super) repository: &'a Repository,
    pub(super) git: Git<'a>,
    id: &'a str,
    stash: Option<String>,
    objects: BTreeSet<String>,
}

impl<'a> Pins<'a> {
    pub(super) fn new(repository: &'a Repository, id: &'a str, deadline: Instant) -> Self {
        let git = repository.git(deadline).with_setting("core.fsync=committed");
        Self { repository, git, id, stash: None, objects: BTreeSet::new() }
    }

    pub(super) fn keep<'b>(&mut self, objects: impl IntoIterator<Item = &'b String>) {
        self.objects.extend(objects.into_iter().cloned());
    }

    /// The ref that keeps `object`.
    pub(super) fn name_for(&self, object: &str) -> String {
        format!("{PINS}{}.{object:.12}", self.id)
    }

    /// Keeps whatever `changes` leave with nothing to reach it.
    pub(super) fn keep_lost(&mut self, before: &GitState, changes: &[GitDelta]) -> Result<()> {
        let staged: HashSet<_> = before.staged.iter().map(|(path, _)| path).collect();
        let mut blobs = BTreeSet::new();
        for delta in changes {
            match delta {
                GitDelta::Head(Change { from, to }) if from.branch.is_none() => {
                    self.keep_unless_reached(&from.commit, &to.commit);
                }
                GitDelta::Ref { change, .. } | GitDelta::Remote { change, .. } => {
                    self.keep_unless_reached(&change.from, &change.to);
                }
                GitDelta::Stashes(Change { from, to }) => {
                    self.keep(not_in(from, to).into_iter().map(|stash| &stash.id));
                }
                GitDelta::Index { path, change } if staged.contains(path) => {
                    let held = |slot: &&Slot| {
                        slot.mode != SUBMODULE && self.repository.has_object(&slot.id)
                    };
                    blobs.extend(change.from.iter().filter(held).map(|slot| &slot.id));
                }
                _ => {}
            }
        }
        if !blobs.is_empty() {
            let listing: String =
                blobs.iter().map(|id| format!("100644 blob {id}\t{id}\n")).collect();
            let tree = self.git.text(&["mktree"], listing.as_bytes())?;
            self.objects.insert(self.commit(&tree, &[], "staged content")?);
        }
        Ok(())
    }

    fn keep_unless_reached(&mut self, old: &Option<String>, new: &Option<String>) {
        let repository = self.repository;
        let reached = |old: &String| new.as_ref().is_some_and(|new| repository.reaches(new, old));
        self.keep(old.iter().filter(|old| !reached(old) && repository.has_object(old)));
    }

    /// Commits the staged and the work-tree versions of `files` as `git stash` would.
    pub(super) fn stash(&mut self, before: &GitState, files: &[PathBuf]) -> Result<Option<String>> {
        let Some(head) = before.head.commit.as_deref().filter(|_| !files.is_empty()) else {
            return Ok(None);
        };
        let scratch = tempfile::tempdir_in(self.repository.git_dir())?;
        let git = (self.git.clone().without_filters()?)
            .with_variable("GIT_INDEX_FILE", scratch.path().join("index"))
            .with_setting("core.sparseCheckout=false")
            .with_setting("core.splitIndex=false")
            .with_setting("core.safecrlf=false");
        git.run(&["read-tree", head], b"")?;

        let chosen: HashSet<_> =
            files.iter().filter_map(|file| self.repository.relative(file)).collect();
        // A tree has no way to spell a conflict or a placeholder.
        let plain = |slots: &[Slot]| slots.iter().all(|slot| slot.stage == 0 && !slot.placeholder);
        let staged = before
            .staged
            .iter()
            .filter(|(path, index)| chosen.contains(path) && plain(&index.staged));
        let records =
            index_records(staged.map(|(path, index)| (path, &index.committed, &index.staged)));
        git.run(&["update-index", "-z", "--index-info"], &records)?;
        let index = self.commit(&git.text(&["write-tree"], b"")?, &[head], "index")?;

        let fits = |file: &&PathBuf| match file.symlink_metadata() {
            Ok(found) => found.is_symlink() || found.is_file() && found.len() <= STASHED_BYTES,
            Err(_) => true,
        };
        let names = files.iter().filter(fits).filter_map(|file| self.repository.relative(file));
        let names: Vec<u8> = names.flat_map(|name| name.into_iter().chain([0])).collect();
        git.run(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], &names)?;
        let tree = git.text(&["write-tree"], b"")?;
        self.stash = Some(self.commit(&tree, &[head, &index], "uncommitted edits")?);
        self.objects.remove(head);
        Ok(self.stash.clone())
    }

    pub(super) fn write(self) -> Result<()> {
        let stash = self.stash.iter().map(|commit| (format!("{PINS}{}", self.id), commit));
        let others = self.objects.iter().map(|object| (self.name_for(object), object));
        let commands =
            stash.chain(others).map(|(name, object)| format!("update {name} {object}\n"));
        update_refs(&self.git, &commands.collect::<String>())
    }

    fn commit(&self, tree: &str, parents: &[&str], what: &str) -> Result<String> {
        let message = format!("termaxa backup {}: {what}", self.id);
        let mut arguments = vec!["commit-tree", "--no-gpg-sign", "-m", &message, tree];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        let git = (self.git.clone())
            .with_variable("GIT_AUTHOR_NAME", "termaxa")
            .with_variable("GIT_AUTHOR_EMAIL", "termaxa@localhost")
            .with_variable("GIT_COMMITTER_NAME", "termaxa")
            .with_variable("GIT_COMMITTER_EMAIL", "termaxa@localhost");
        Ok(git.text(&arguments, b"")?)
    }
}
