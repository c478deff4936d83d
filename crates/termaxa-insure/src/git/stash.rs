//! Turning the edits that a command discarded into a stash entry, on request.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use termaxa_preview::repo::{Git, Repository};

use super::apply::push_stash;
use super::index::Records;
use super::subject::{self, BRANCHES};
use super::{GitError, packs, unhurried};
use crate::error::{Error, Result};
use crate::objects::Objects;
use crate::stored::Part;
use crate::stored::git::{GitPart, GitRecord, Slot, Stash};
use crate::stored::{Body, Node, Snapshot};
use crate::{Backup, Store, disk};

const NAME: &str = "termaxa";
const EMAIL: &str = "termaxa@localhost";

/// A stash entry that [`Store::stash`] has made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stashed {
    /// The work tree in which `git stash apply` takes it.
    pub work_tree: PathBuf,
    /// Its commit.
    pub commit: String,
}

impl Store {
    /// The files whose edits [`Store::stash`] would take. A backup of the first release names only
    /// their work tree.
    pub fn discarded_edits(&self, backup: &Backup) -> Result<Vec<PathBuf>> {
        let objects = self.objects(disk::patiently())?;
        let mut paths = Vec::new();
        for part in backup.parts.iter().filter_map(Part::as_git).filter(|part| !part.supplied) {
            let record = part.record(&objects)?;
            let Some(repository) = part.open(&record, &self.project, &objects)? else { continue };
            if record.foreseen.stash.is_some() {
                paths.push(repository.root().to_owned());
            } else if record.before.head.commit.is_some() {
                paths.extend(record.foreseen.edits.iter().map(|path| repository.absolute(path)));
            }
        }
        Ok(paths)
    }

    /// Makes a stash entry of the edits that a backup's git command discarded, in each repository
    /// where there were any. No file of a work tree changes.
    ///
    /// The files pass through the repository's filters, as they would for `git stash`.
    pub fn stash(&self, backup: &Backup) -> Result<Vec<Stashed>> {
        let objects = self.objects(disk::patiently())?;
        let snapshot = objects.value(backup.before)?;
        let message = format!("termaxa {}: discarded edits", backup.id);
        let source = Source { snapshot, project: &self.project, objects: &objects, message };
        let mut made = Vec::new();
        for part in &backup.parts {
            // The filters of a supervised agent's repository are programs of its choosing.
            if let Part::Git(part) = part
                && !part.supplied
            {
                made.extend(source.stash(part)?);
            }
        }
        Ok(made)
    }
}

/// The backup that a stash is made from.
struct Source<'a> {
    snapshot: Snapshot,
    project: &'a Path,
    objects: &'a Objects<'a>,
    message: String,
}

impl Source<'_> {
    fn stash(&self, part: &GitPart) -> Result<Option<Stashed>> {
        let record = part.record(self.objects)?;
        let Some(head) = record.before.head.commit.as_deref() else { return Ok(None) };
        if record.foreseen.edits.is_empty() && record.foreseen.stash.is_none() {
            return Ok(None);
        }
        let Some(repository) = part.open(&record, self.project, self.objects)? else {
            return Err(GitError::Gone(part.location(self.project, self.objects)?).into());
        };
        let mut needed = vec![head.to_owned()];
        needed.extend(record.foreseen.stash.clone());
        for difference in record.foreseen.edits.iter().filter_map(|it| record.before.staged.get(it))
        {
            needed.extend(subject::blobs(&difference.staged));
        }
        if !packs::has_whole(&repository, &needed, unhurried()) {
            packs::import(&part.packs, &repository, self.objects, unhurried())?;
        }
        let commit = match &record.foreseen.stash {
            Some(commit) => commit.clone(),
            None => self.commit_edits(&record, head, &repository)?,
        };
        let branch = record.before.head.branch.as_deref().unwrap_or("(no branch)");
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let entry = Stash {
            id: commit.clone(),
            message: format!("On {}: {}", branch.trim_start_matches(BRANCHES), self.message),
            name: NAME.to_owned(),
            email: EMAIL.to_owned(),
            date: format!("{seconds} +0000"),
        };
        push_stash(&repository.git(unhurried()), &entry)?;
        Ok(Some(Stashed { work_tree: repository.root().to_owned(), commit }))
    }

    /// A stash is a commit of the work tree, whose second parent is a commit of the index.
    fn commit_edits(
        &self,
        record: &GitRecord,
        head: &str,
        repository: &Repository,
    ) -> Result<String> {
        let scratch = tempfile::tempdir().map_err(GitError::Io)?;
        let git = repository
            .git(unhurried())
            .with_variable("GIT_INDEX_FILE", scratch.path().join("index"))
            .with_setting("core.sparseCheckout=false")
            .with_setting("core.splitIndex=false")
            .with_setting("core.safecrlf=false");
        git.run(&["read-tree", head], b"")?;

        let mut staged = Records::default();
        for path in &record.foreseen.edits {
            // A tree has no way to spell a conflict.
            if let Some(difference) = record.before.staged.get(path)
                && difference.staged.iter().all(|slot| slot.stage == 0)
            {
                staged.add(path, &difference.committed, &difference.staged);
            }
        }
        staged.write(&git)?;
        let index = self.commit(&git, &[head])?;

        let mut edited = Records::default();
        for path in &record.foreseen.edits {
            let anything = Slot { stage: 0, mode: 0, id: head.to_owned(), placeholder: false };
            let slot = self.write_blob(path, repository)?;
            edited.add(path, &[anything], slot.as_slice());
        }
        edited.write(&git)?;
        self.commit(&git, &[head, &index])
    }

    /// Gives git the file that was at `path`, if one was.
    fn write_blob(&self, path: &[u8], repository: &Repository) -> Result<Option<Slot>> {
        let file = repository.absolute(path);
        let Some(node) = self.saved(&file)? else { return Ok(None) };
        let as_path = format!("--path={}", String::from_utf8_lossy(path));
        let (mode, filters, content) = match &node.body {
            Body::File { content, extents: None } => {
                let is_executable = node.stat.mode & 0o100 != 0;
                let mode = if is_executable { 0o100_755 } else { 0o100_644 };
                (mode, as_path.as_str(), self.objects.read(*content)?)
            }
            Body::Symlink { target, .. } => {
                (0o120_000, "--no-filters", target.as_encoded_bytes().to_vec())
            }
            Body::Directory(_) => return Ok(None),
            _ => return Err(Error::Git(GitError::NotStashable(file))),
        };
        // Filters are programs of the repository's, so git must trust its owner.
        let git = repository.git_if_trusted(unhurried()).with_setting("core.safecrlf=false");
        let id = git.text(&["hash-object", "-w", filters, "--stdin"], &content)?;
        Ok(Some(Slot { stage: 0, mode, id, placeholder: false }))
    }

    fn saved(&self, file: &Path) -> Result<Option<Node>> {
        // A later root holds a part of an earlier one, and holds it more fully.
        for root in self.snapshot.roots.iter().rev() {
            if let Ok(below) = file.strip_prefix(root.spot.path(self.project)) {
                let Some(node) = &root.node else { return Ok(None) };
                return node.find(below, self.objects);
            }
        }
        Err(GitError::NotStashable(file.to_owned()).into())
    }

    /// Commits the index that `git` is using.
    fn commit(&self, git: &Git<'_>, parents: &[&str]) -> Result<String> {
        let tree = git.text(&["write-tree"], b"")?;
        let mut arguments = vec!["commit-tree", "--no-gpg-sign", "-m", &self.message, &tree];
        for parent in parents {
            arguments.extend(["-p", parent]);
        }
        let git = git
            .clone()
            .with_variable("GIT_AUTHOR_NAME", NAME)
            .with_variable("GIT_AUTHOR_EMAIL", EMAIL)
            .with_variable("GIT_COMMITTER_NAME", NAME)
            .with_variable("GIT_COMMITTER_EMAIL", EMAIL);
        Ok(git.text(&arguments, b"")?)
    }
}
