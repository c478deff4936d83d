//! The files in which git keeps an unfinished merge, rebase, cherry-pick or bisection.
//!
//! Undoing a merge without them would leave the next commit claiming to be that merge.

use std::path::Path;
use std::{fs, io};

use termaxa_preview::repo::Repository;

use super::{Result, is_object_id, unhurried, update_refs};
use crate::stored::git::Operation;

/// Those that show an operation to be in progress.
const MARKS: [&str; 8] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "SQUASH_MSG",
    "BISECT_START",
    "rebase-merge",
    "rebase-apply",
    "sequencer",
];
/// Those that go with one, and can outlast it.
const COMPANIONS: [&str; 10] = [
    "MERGE_MSG",
    "MERGE_MODE",
    "MERGE_AUTOSTASH",
    "REBASE_HEAD",
    "BISECT_ANCESTORS_OK",
    "BISECT_FIRST_PARENT",
    "BISECT_LOG",
    "BISECT_NAMES",
    "BISECT_TERMS",
    "BISECT_EXPECTED_REV",
];
/// Those that are refs, and so are no files where refs are kept in a reftable.
const REFS: [&str; 5] =
    ["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "MERGE_AUTOSTASH", "BISECT_EXPECTED_REV"];

impl Operation {
    pub(super) fn read(repository: &Repository) -> Result<Self> {
        let git_dir = repository.git_dir();
        let mut operation = Self::default();
        for name in MARKS {
            operation.add_files(git_dir, name)?;
        }
        // A cherry-pick or a revert that has stopped always leaves its message in a file.
        let may_be_in_progress = !operation.is_empty() || git_dir.join("MERGE_MSG").exists();
        if may_be_in_progress && repository.has_reftable() {
            operation.add_refs(repository)?;
        }
        if !MARKS.iter().any(|mark| operation.0.keys().any(|name| name.starts_with(mark))) {
            return Ok(Self::default());
        }
        for name in COMPANIONS {
            operation.add_files(git_dir, name)?;
        }
        Ok(operation)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The commits that it needs in order to go on, or to be aborted.
    pub(super) fn commits(&self) -> Vec<String> {
        let mut commits = Vec::new();
        for (path, content) in &self.0 {
            let ends = ["_HEAD", "AUTOSTASH", "/autostash", "/orig-head", "/onto"];
            if ends.iter().any(|end| path.ends_with(end)) {
                let text = String::from_utf8_lossy(content);
                commits.extend(text.lines().filter(|line| is_object_id(line)).map(str::to_owned));
            }
        }
        commits
    }

    /// Makes this the operation in progress.
    pub(super) fn write(&self, repository: &Repository) -> Result<()> {
        let git_dir = repository.git_dir();
        for name in MARKS.iter().chain(&COMPANIONS) {
            remove(&git_dir.join(name))?;
        }
        let refs: &[&str] = if repository.has_reftable() { &REFS } else { &[] };
        let mut commands = String::new();
        for name in refs {
            commands += &match self.0.get(*name) {
                Some(id) => format!("update {name} {}\n", String::from_utf8_lossy(id).trim()),
                None => format!("delete {name}\n"),
            };
        }
        update_refs(&repository.git(unhurried()), &commands)?;
        for (name, content) in self.0.iter().filter(|(name, _)| !refs.contains(&name.as_str())) {
            let path = git_dir.join(name);
            fs::create_dir_all(path.parent().unwrap_or(git_dir))?;
            fs::write(path, content)?;
        }
        Ok(())
    }

    fn add_files(&mut self, git_dir: &Path, name: &str) -> io::Result<()> {
        let path = git_dir.join(name);
        let Ok(found) = fs::symlink_metadata(&path) else { return Ok(()) };
        if found.is_file() {
            self.0.insert(name.to_owned(), fs::read(path)?);
        } else if found.is_dir() {
            for entry in fs::read_dir(path)? {
                self.add_files(git_dir, &format!("{name}/{}", entry?.file_name().display()))?;
            }
        }
        Ok(())
    }

    fn add_refs(&mut self, repository: &Repository) -> Result<()> {
        for name in REFS {
            if let Some(id) = repository.resolve(name)? {
                self.0.insert(name.to_owned(), format!("{id}\n").into_bytes());
            }
        }
        Ok(())
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
