//! The real file system and its repositories, as the reader sees them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use termaxa_parse::{Content, Entry, Layout, World};

use crate::repo::Repository;

/// A directory with more entries than this is not searched for its most precious file.
const ENTRIES_JUDGED: usize = 5_000;

type Ownership<'a> = Box<dyn Fn(&Path) -> Option<Content> + 'a>;

/// This machine. Making one costs nothing: a repository is read only when a question needs it.
///
/// It remembers what it has read of a repository, so make a new one after a command has run.
pub struct Machine<'a> {
    layout: Layout,
    ownership: Option<Ownership<'a>>,
    /// The nearest repository at or above each directory that has been asked about.
    repositories: RefCell<HashMap<PathBuf, Option<Rc<Repository>>>>,
}

impl<'a> Machine<'a> {
    /// The machine, with its places as `layout` gives them.
    pub fn new(layout: Layout) -> Self {
        Self { layout, ownership: None, repositories: RefCell::default() }
    }

    /// Asks `owned` whether a file is the agent session's own: [`Content::Created`] or
    /// [`Content::Rewritten`].
    pub fn with_ownership(mut self, owned: impl Fn(&Path) -> Option<Content> + 'a) -> Self {
        self.ownership = Some(Box::new(owned));
        self
    }

    /// Whether a directory is a product of a build or an install, and so neither counted nor saved.
    pub fn is_rebuildable(&self, directory: &Path) -> bool {
        termaxa_parse::is_rebuildable(directory, self)
    }

    /// The innermost repository whose work tree is, or holds, `directory`.
    pub(crate) fn repository(&self, directory: &Path) -> Option<Rc<Repository>> {
        let mut known = self.repositories.borrow_mut();
        let found = directory.ancestors().find_map(|above| match known.get(above) {
            Some(answer) => Some(answer.clone()),
            None => {
                let repository = Some(Rc::new(Repository::at(above)?));
                known.insert(above.to_owned(), repository.clone());
                Some(repository)
            }
        });
        known.entry(directory.to_owned()).or_insert(found.flatten()).clone()
    }

    /// Whether a directory is `/`, a home or above one, and so is never copied whole on a guess.
    pub(crate) fn is_too_wide(&self, directory: &Path) -> bool {
        directory.parent().is_none()
            || self.layout.home.as_ref().is_some_and(|home| home.starts_with(directory))
    }

    /// The project or the other work tree of its repository that holds `path`.
    pub(crate) fn workspace(&self, path: &Path) -> Option<PathBuf> {
        let project = self.layout.project.as_ref().filter(|project| path.starts_with(project));
        project.cloned().or_else(|| self.worktree(path))
    }

    fn owned(&self, path: &Path) -> Option<Content> {
        self.ownership.as_ref()?(path)
    }

    fn file_content(&self, file: &Path) -> Content {
        self.owned(file).unwrap_or_else(|| {
            match file.parent().and_then(|parent| self.repository(parent)) {
                Some(repository) if repository.holds(file) => Content::Committed,
                _ => Content::Unsaved,
            }
        })
    }

    /// The content of the most precious file below `directory`, or `None` if that may be unsaved.
    fn directory_content(&self, directory: &Path) -> Option<Content> {
        let mut pending = vec![directory.to_owned()];
        let (mut most_precious, mut seen) = (None, 0);
        while let Some(current) = pending.pop() {
            for entry in fs::read_dir(current).ok()? {
                let entry = entry.ok().filter(|_| seen < ENTRIES_JUDGED)?;
                seen += 1;
                if entry.file_type().ok()?.is_dir() {
                    pending.extend(Some(entry.path()).filter(|path| !self.is_rebuildable(path)));
                    continue;
                }
                match self.file_content(&entry.path()) {
                    Content::Unsaved => return None,
                    content => most_precious = most_precious.max(Some(content)),
                }
            }
        }
        most_precious.or_else(|| self.owned(directory))
    }
}

impl World for Machine<'_> {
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
        let limit = limit as u64;
        // Opening a pipe would block.
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= limit)?;
        let mut bytes = Vec::new();
        fs::File::open(path).ok()?.take(limit.saturating_add(1)).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 <= limit).then_some(bytes)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let Some(repository) = path.parent().and_then(|parent| self.repository(parent)) else {
            return true;
        };
        // What is missing is asked about as the directory that a build would make there.
        let is_directory = fs::symlink_metadata(path).map_or(true, |found| found.is_dir());
        repository.relative(path).is_some_and(|relative| {
            !repository.tracks(&relative) && repository.is_excluded(&relative, is_directory)
        })
    }

    fn content(&self, path: &Path) -> Content {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => self.directory_content(path).unwrap_or(Content::Unsaved),
            _ => self.file_content(path),
        }
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        let own = self.repository(self.layout.project.as_ref()?)?;
        let mut holder = self.repository(path)?;
        while !holder.is_sibling(&own) {
            holder = self.repository(holder.root().parent()?)?;
        }
        let root = holder.root();
        (root != own.root() && !self.is_too_wide(root)).then(|| root.to_owned())
    }

    fn branch(&self, directory: &Path) -> Option<String> {
        let name = self.repository(directory)?.branch().ok()??;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    fn is_revision(&self, directory: &Path, name: &str) -> Option<bool> {
        let repository = self.repository(directory)?;
        if repository.resolve(name).ok()?.is_some() {
            return Some(true);
        }
        // Git also takes a remote's branch for the local branch that it would make of it.
        let remote = repository.refs_under("refs/remotes/").ok()?;
        Some(remote.keys().any(|full| full.splitn(4, '/').nth(3) == Some(name)))
    }
}
