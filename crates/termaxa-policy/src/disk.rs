//! A light world for embedders: the file system and `.gitignore`, with no git library.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use termaxa_parse::{Entry, Layout, Shell, World, disk};

use crate::Surroundings;

/// `.git/HEAD` is one line, so a longer file is not one.
const HEAD_BYTES: usize = 4096;

/// A [`World`] that reads the file system and no repository.
///
/// It cannot tell what is committed, so it takes every existing file for the only copy.
#[derive(Clone, Debug)]
pub struct DiskWorld {
    layout: Layout,
}

/// The current user's home, temp folders and shells, with no project yet.
pub fn user_layout() -> Layout {
    let mut layout = Layout::default();
    layout.home = std::env::home_dir().filter(|home| home.is_absolute()).map(canonical);
    layout.temp.insert(0, canonical(std::env::temp_dir()));
    layout.shells = likely_shells();
    layout.logical_directory = std::env::var_os("PWD").map(PathBuf::from);
    layout
}

/// The shells besides bash in which an agent may run commands. On a Mac an agent may use the
/// account's zsh whatever `$SHELL` says.
fn likely_shells() -> Vec<Shell> {
    if cfg!(windows) {
        return vec![Shell::PowerShell];
    }
    let login_shell = std::env::var("SHELL").unwrap_or_default();
    let uses_bash = login_shell.ends_with("/bash") && !cfg!(target_os = "macos");
    if uses_bash { Vec::new() } else { vec![Shell::Zsh] }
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

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        disk::entry(path)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        disk::list(directory)
    }

    fn unaliased(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        disk::read(path, limit)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let Some(root) = repository_around(path) else { return false };
        // What is missing is asked about as the directory that a build would make there.
        let is_directory = !path.is_file();
        // As in git, the nearest `.gitignore` that mentions the path decides.
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
            let (rules, _bad_lines) = Gitignore::new(folder.join(".gitignore"));
            let found = rules.matched_path_or_any_parents(path, is_directory);
            if !found.is_none() {
                return found.is_ignore();
            }
        }
        false
    }

    fn is_tracked(&self, path: &Path) -> bool {
        repository_around(path).is_some() && !self.is_ignored(path)
    }

    fn branch(&self, directory: &Path) -> Option<String> {
        // A linked worktree's `.git` is a file, and its branch is not that of a checkout around it.
        let top = directory.ancestors().find(|folder| folder.join(".git").exists())?;
        let head = disk::read(&top.join(".git/HEAD"), HEAD_BYTES)?;
        let name = str::from_utf8(&head).ok()?.strip_prefix("ref: refs/heads/")?;
        Some(name.trim().to_owned())
    }
}

/// The top of the nearest work tree that holds `path`.
fn repository_around(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.join(".git").exists())
}
