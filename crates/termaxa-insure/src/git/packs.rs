//! The objects that no ref will reach, on their way into the store and back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::time::Instant;

use tempfile::TempDir;
use termaxa_preview::repo::Repository;

use super::subject::{BRANCHES, TAGS, TRACKING, not_in};
use super::{GitError, Result, remote};
use crate::objects::{Blob, Objects, Writer};
use crate::stored::git::{GitChanges, GitState, Refs, Subject, Value};
use crate::sys;

/// The objects to save, and those that will still be reached and so need no saving.
#[derive(Default)]
pub(super) struct Losses {
    pub(super) tips: BTreeSet<String>,
    /// Tips that are a remote's, and may have to be fetched first, by that remote.
    pub(super) on_remotes: BTreeMap<String, Refs>,
    pub(super) kept: BTreeSet<String>,
}

impl Losses {
    /// What `changes` leave with nothing to reach it. `refs_after` are the refs once they are made.
    pub(super) fn of(
        changes: &GitChanges,
        before: &GitState,
        refs_after: &Refs,
        repository: &Repository,
    ) -> Self {
        let mut losses = Self::default();
        for (subject, change) in changes {
            match (subject, &change.from, &change.to) {
                // The branch holds the commit, and the commit holds what was not staged.
                (Subject::Head, Value::Head(from), _) if from.branch.is_some() => {}
                (Subject::Index(path), ..) if !before.staged.contains_key(path) => {}
                (Subject::Stashes, Value::Stashes(from), Value::Stashes(to)) => {
                    losses.tips.extend(not_in(from, to).into_iter().map(|stash| stash.id));
                }
                (Subject::Remote { remote, name }, Value::Target(Some(tip)), _) => {
                    let tips = losses.on_remotes.entry(remote.clone()).or_default();
                    tips.insert(name.clone(), tip.clone());
                }
                (Subject::Head | Subject::Ref(_), from, to) => {
                    let successors = to.objects(subject);
                    for tip in from.objects(subject) {
                        if !successors.iter().any(|next| repository.reaches(next, &tip)) {
                            losses.tips.insert(tip);
                        }
                    }
                }
                (_, from, _) => losses.tips.extend(from.objects(subject)),
            }
        }
        if !losses.is_empty() {
            losses.keep_refs(refs_after);
        }
        losses
    }

    /// Counts on the lasting ones among `refs`. Other tools clear theirs away unasked.
    pub(super) fn keep_refs(&mut self, refs: &Refs) {
        for (name, tip) in refs {
            if [BRANCHES, TAGS, TRACKING].iter().any(|folder| name.starts_with(folder)) {
                self.kept.insert(tip.clone());
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tips.is_empty() && self.on_remotes.is_empty()
    }

    pub(super) fn all_tips(&self) -> BTreeSet<String> {
        let on_remotes = self.on_remotes.values().flat_map(Refs::values);
        self.tips.iter().chain(on_remotes).cloned().collect()
    }

    /// Leaves out what an earlier pack was made from.
    pub(super) fn less(mut self, saved: &BTreeSet<String>) -> Self {
        self.tips.retain(|tip| !saved.contains(tip));
        self.on_remotes.retain(|_, tips| tips.values().any(|tip| !saved.contains(tip)));
        self
    }

    /// A pack of all that the tips reach and nothing kept does, unless that is nothing.
    pub(super) fn pack(&self, repository: &Repository, deadline: Instant) -> Result<Option<File>> {
        let mut remote_tips = self.on_remotes.values().flat_map(Refs::values);
        if remote_tips.all(|tip| repository.has_object(tip)) {
            return self.pack_from(repository, deadline);
        }
        let annex = Annex::to(repository)?;
        for (remote, tips) in &self.on_remotes {
            remote::fetch(&annex.repository, remote, tips, deadline)?;
        }
        self.pack_from(&annex.repository, deadline)
    }

    fn pack_from(&self, repository: &Repository, deadline: Instant) -> Result<Option<File>> {
        let mut revisions = String::new();
        for tip in self.all_tips().difference(&self.kept) {
            // One that git has already collected must not cost the others their copy.
            if repository.has_object(tip) || !self.tips.contains(tip) {
                revisions += &format!("{tip}\n");
            }
        }
        if revisions.is_empty() {
            return Ok(None);
        }
        for tip in self.kept.iter().filter(|tip| repository.has_object(tip)) {
            revisions += &format!("^{tip}\n");
        }
        let mut pack = tempfile::tempfile()?;
        let arguments = [
            "pack-objects",
            "--revs",
            "--stdout",
            "--quiet",
            "--delta-base-offset",
            // Deltas that git has are reused, and no time goes into looking for more.
            "--window=1",
            "--missing=allow-promisor",
        ];
        repository.git(deadline).run_into(&arguments, revisions.as_bytes(), pack.try_clone()?)?;
        if object_count(&mut pack)? == 0 {
            return Ok(None);
        }
        Ok(Some(pack))
    }
}

/// Reads a pack's header, and leaves the file at its start.
fn object_count(pack: &mut File) -> Result<u32> {
    let mut header = [0; 12];
    pack.rewind()?;
    pack.read_exact(&mut header)?;
    pack.rewind()?;
    let [.., a, b, c, d] = header;
    Ok(u32::from_be_bytes([a, b, c, d]))
}

pub(super) fn store(pack: File, writer: &Writer<'_>) -> crate::Result<Blob> {
    Ok(writer.stream(pack)?.map_err(GitError::Io)?)
}

/// Gives the repository the objects of stored packs.
pub(super) fn import(
    packs: &[Blob],
    repository: &Repository,
    objects: &Objects<'_>,
    deadline: Instant,
) -> crate::Result<()> {
    for pack in packs {
        let mut file = tempfile::tempfile().map_err(GitError::Io)?;
        objects.stream(*pack, |bytes| Ok(file.write_all(bytes).map_err(GitError::Io)?))?;
        file.rewind().map_err(GitError::Io)?;
        repository.git(deadline).run_on(&["index-pack", "--stdin"], file)?;
    }
    Ok(())
}

/// Whether the repository has each of `tips`, and all that they reach.
pub(super) fn has_whole(repository: &Repository, tips: &[String], deadline: Instant) -> bool {
    if tips.is_empty() {
        return true;
    }
    if !tips.iter().all(|tip| repository.has_object(tip)) {
        return false;
    }
    let arguments = [
        "rev-list",
        "--objects",
        "--quiet",
        "--missing=allow-promisor",
        "--stdin",
        "--not",
        "--all",
    ];
    repository.git(deadline).run(&arguments, (tips.join("\n") + "\n").as_bytes()).is_ok()
}

/// A view of a repository that can be given more objects, none of which the repository gets.
pub(super) struct Annex {
    pub(super) repository: Repository,
    _folder: TempDir,
}

impl Annex {
    fn to(repository: &Repository) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("termaxa-objects-").tempdir()?;
        sys::set_mode(folder.path(), 0o700)?;
        fs::create_dir(folder.path().join("pack"))?;
        fs::create_dir(folder.path().join("info"))?;
        let own_objects = repository.common_dir().join("objects").into_os_string();
        fs::write(folder.path().join("info/alternates"), own_objects.as_encoded_bytes())?;
        let view = repository.with_objects_in(folder.path());
        let view = view.ok_or_else(|| GitError::Gone(repository.location().to_owned()))?;
        Ok(Self { repository: view, _folder: folder })
    }

    pub(super) fn with_packs(
        repository: &Repository,
        packs: &[Blob],
        objects: &Objects<'_>,
        deadline: Instant,
    ) -> crate::Result<Self> {
        let annex = Self::to(repository)?;
        import(packs, &annex.repository, objects, deadline)?;
        Ok(annex)
    }
}
