//! A light world for embedders: the file system and `.gitignore`, with no git library.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use termaxa_parse::{Entry, Layout, World};

use crate::Surroundings;

/// A [`World`] that reads the file system and no repository.
///
/// It cannot tell what is committed, so it takes every existing file for the only copy.
#[derive(Clone, Debug)]
pub struct DiskWorld {
    layout: Layout,
}

/// The current user's home and temp folders, with no project yet.
pub fn user_layout() -> Layout {
    let mut layout = Layout::default();
    layout.home = std::env::home_dir().filter(|home| home.is_absolute()).map(canonical);
    layout.temp.insert(0, canonical(std::env::temp_dir()));
    layout
}

fn canonical(path: PathBuf) -> PathBuf {
    dunce::canonicalize(&path).unwrap_or(path)
}

impl DiskWorld {
    /// The world as the current user sees it from `directory`.
    pub fn around(directory: &Path) -> Self {
        let mut layout = user_layout();
        let around = Surroundings::of(&canonical(directory.to_owned()), layout.home.as_deref());
        layout.project = around.project().map(Path::to_owned);
        Self::new(layout)
    }

    /// The file system, with these places.
    pub fn new(layout: Layout) -> Self {
        Self { layout }
    }
}

impl World for DiskWorld {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Entry::of(&path.symlink_metadata().ok()?, || fs::read_link(path).ok())
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        fs::read_dir(directory).ok()?.map(|entry| Some(entry.ok()?.file_name())).collect()
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let metadata = fs::metadata(path).ok()?;
        (metadata.is_file() && metadata.len() <= limit as u64).then(|| fs::read(path).ok())?
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let Some(root) = path.ancestors().skip(1).find(|folder| folder.join(".git").exists())
        else {
            return true;
        };
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let mut verdicts = folders.map(|folder| {
            let (rules, _) = Gitignore::new(folder.join(".gitignore"));
            let found = rules.matched_path_or_any_parents(path, !path.is_file());
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdicts.find_map(|verdict| verdict).unwrap_or(false)
    }

    fn branch(&self, directory: &Path) -> Option<String> {
        let head = directory
            .ancestors()
            .find_map(|folder| fs::read_to_string(folder.join(".git/HEAD")).ok())?;
        Some(head.strip_prefix("ref: refs/heads/")?.trim().to_owned())
    }
}
