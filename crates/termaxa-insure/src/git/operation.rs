//! The files in which git keeps an unfinished merge, rebase or cherry-pick.
//!
//! Undoing a merge without them would leave the next commit claiming to be that merge.

use std::path::Path;
use std::{fs, io};

use crate::stored::git::Operation;

/// Those that show an operation to be in progress.
const MARKS: [&str; 6] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer"];
/// Those that go with one, and can outlast it.
const COMPANIONS: [&str; 3] = ["MERGE_MSG", "MERGE_MODE", "REBASE_HEAD"];

impl Operation {
    pub(super) fn read(git_dir: &Path) -> io::Result<Self> {
        let mut operation = Self::default();
        MARKS.iter().try_for_each(|name| operation.add(git_dir, name))?;
        if !operation.is_empty() {
            COMPANIONS.iter().try_for_each(|name| operation.add(git_dir, name))?;
        }
        Ok(operation)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes this the operation in progress.
    pub(super) fn write(&self, git_dir: &Path) -> io::Result<()> {
        for path in MARKS.iter().chain(&COMPANIONS).map(|name| git_dir.join(name)) {
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
                Ok(_) => fs::remove_file(path)?,
                Err(_) => {}
            }
        }
        for (name, content) in &self.0 {
            let path = git_dir.join(name);
            fs::create_dir_all(path.parent().unwrap_or(git_dir))?;
            fs::write(path, content)?;
        }
        Ok(())
    }

    fn add(&mut self, git_dir: &Path, name: &str) -> io::Result<()> {
        let path = git_dir.join(name);
        let Ok(found) = fs::symlink_metadata(&path) else { return Ok(()) };
        if found.is_file() {
            self.0.insert(name.to_owned(), fs::read(path)?);
        } else if found.is_dir() {
            for entry in fs::read_dir(path)? {
                self.add(git_dir, &format!("{name}/{}", entry?.file_name().display()))?;
            }
        }
        Ok(())
    }
}
