//! The real file system and its repositories, as the reader sees them.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use termaxa_parse::{Content, Entry, GitChange, Layout, Outgoing, Remotes, World, disk};

use crate::Past;
use crate::repo::{Repository, remote_branch};
use crate::server::Surveys;

/// A directory with more entries than this is not searched for its most precious file.
const ENTRIES_JUDGED: usize = 5_000;

type Ownership<'a> = Box<dyn Fn(&Path) -> Option<Content> + 'a>;
type CanClone<'a> = Box<dyn Fn(&Path) -> bool + 'a>;
type FindScope<'a> = Box<dyn Fn() -> CheckpointScope + 'a>;

/// What is known of the project's extent, beyond its folder.
#[derive(Clone, Debug, Default)]
pub struct CheckpointScope {
    /// Folders that are checkpointed with the project.
    pub include: Vec<PathBuf>,
    /// Folders that no checkpoint holds.
    pub exclude: Vec<PathBuf>,
    /// Symlinks that an earlier search found, relative to the project.
    pub links: Vec<PathBuf>,
}

/// This machine. Making one costs nothing: a repository is read only when a question needs it.
///
/// It remembers what it has read of a repository, so make a new one after a command has run.
pub struct Machine<'a> {
    layout: Layout,
    ownership: Option<Ownership<'a>>,
    past: Option<Box<dyn Past + 'a>>,
    can_clone: CanClone<'a>,
    find_scope: FindScope<'a>,
    scope: OnceCell<CheckpointScope>,
    /// The nearest repository at or above each directory that has been asked about.
    repositories: RefCell<HashMap<PathBuf, Option<Rc<Repository>>>>,
    surveys: Surveys,
}

impl<'a> Machine<'a> {
    /// The machine, with its places as `layout` gives them.
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            ownership: None,
            past: None,
            can_clone: Box::new(|_| false),
            find_scope: Box::new(CheckpointScope::default),
            scope: OnceCell::new(),
            repositories: RefCell::default(),
            surveys: Surveys::default(),
        }
    }

    /// Asks `scope`, when a checkpoint first calls for it, what that should cover.
    pub fn with_checkpoint_scope(mut self, scope: impl Fn() -> CheckpointScope + 'a) -> Self {
        self.find_scope = Box::new(scope);
        self
    }

    /// Asks `can_clone` whether a file that is too large to copy can be insured by a clone.
    pub fn with_cloning(mut self, can_clone: impl Fn(&Path) -> bool + 'a) -> Self {
        self.can_clone = Box::new(can_clone);
        self
    }

    /// Asks `owned` whether a file is the agent session's own: [`Content::Created`] or
    /// [`Content::Rewritten`].
    pub fn with_ownership(mut self, owned: impl Fn(&Path) -> Option<Content> + 'a) -> Self {
        self.ownership = Some(Box::new(owned));
        self
    }

    /// Asks `past` what agents have done. Without it, no remote counts as the user's, and no edit
    /// or process as the session's own.
    pub fn with_past(mut self, past: impl Past + 'a) -> Self {
        self.past = Some(Box::new(past));
        self
    }

    pub(crate) fn can_clone(&self, file: &Path) -> bool {
        (self.can_clone)(file)
    }

    pub(crate) fn scope(&self) -> &CheckpointScope {
        self.scope.get_or_init(&self.find_scope)
    }

    /// Whether the user wants `path` in no checkpoint.
    pub(crate) fn is_excluded(&self, path: &Path) -> bool {
        self.scope().exclude.iter().any(|folder| path.starts_with(folder))
    }

    pub(crate) fn surveys(&self) -> &Surveys {
        &self.surveys
    }

    pub(crate) fn past(&self) -> Option<&dyn Past> {
        self.past.as_deref()
    }

    /// The addresses of the project's remotes, whoever added them.
    pub fn remote_addresses(&self) -> Vec<String> {
        let repository = self.layout.project.as_ref().and_then(|project| self.repository(project));
        let remotes = repository.and_then(|repository| repository.remotes().ok());
        remotes.unwrap_or_default().addresses()
    }

    /// Whether a directory is a product of a build or an install, and so neither counted nor saved.
    pub fn is_rebuildable(&self, directory: &Path) -> bool {
        termaxa_parse::is_rebuildable(directory, self)
    }

    /// The innermost repository whose work tree is, or holds, `directory`.
    pub(crate) fn repository(&self, directory: &Path) -> Option<Rc<Repository>> {
        let mut known = self.repositories.borrow_mut();
        let mut found = None;
        for ancestor in directory.ancestors() {
            if let Some(answer) = known.get(ancestor) {
                found = answer.clone();
                break;
            }
            if let Some(repository) = Repository::at(ancestor) {
                found = Some(Rc::new(repository));
                known.insert(ancestor.to_owned(), found.clone());
                break;
            }
        }
        known.insert(directory.to_owned(), found.clone());
        found
    }

    /// The innermost repository that has `path` as an entry of its work tree.
    fn repository_around(&self, path: &Path) -> Option<Rc<Repository>> {
        self.repository(path.parent()?)
    }

    /// Whether a directory is `/`, a home or above one, and so is never copied whole on a guess.
    pub(crate) fn is_too_wide(&self, directory: &Path) -> bool {
        directory.parent().is_none()
            || self.layout.home.as_ref().is_some_and(|home| home.starts_with(directory))
    }

    /// The project or the other work tree of its repository that holds `path`.
    pub(crate) fn workspace(&self, path: &Path) -> Option<PathBuf> {
        match &self.layout.project {
            Some(project) if path.starts_with(project) => Some(project.clone()),
            _ => self.worktree(path),
        }
    }

    /// Whether the agent's session created or rewrote `path`.
    fn owned(&self, path: &Path) -> Option<Content> {
        let ownership = self.ownership.as_ref()?;
        ownership(path)
    }

    fn file_content(&self, file: &Path) -> Content {
        let owned = self.owned(file);
        if owned == Some(Content::Created) {
            return Content::Created;
        }
        match self.repository_around(file) {
            Some(repository) if repository.holds(file) => Content::Committed,
            _ => owned.unwrap_or(Content::Unsaved),
        }
    }

    /// The content of the most precious file below `directory`. What cannot be listed, or is too
    /// large to look through, counts as unsaved.
    fn directory_content(&self, directory: &Path) -> io::Result<Content> {
        let mut pending = vec![directory.to_owned()];
        let mut most_precious = None;
        let mut entries_seen = 0;
        while let Some(current) = pending.pop() {
            for entry in fs::read_dir(current)? {
                let entry = entry?;
                entries_seen += 1;
                if entries_seen > ENTRIES_JUDGED {
                    return Ok(Content::Unsaved);
                }
                let path = entry.path();
                if entry.file_type()?.is_dir() {
                    if !self.is_rebuildable(&path) {
                        pending.push(path);
                    }
                    continue;
                }
                let content = self.file_content(&path);
                if content == Content::Unsaved {
                    return Ok(Content::Unsaved);
                }
                most_precious = most_precious.max(Some(content));
            }
        }
        // A directory with no files is the session's own if the session made it.
        Ok(most_precious.or_else(|| self.owned(directory)).unwrap_or(Content::Unsaved))
    }
}

impl World for Machine<'_> {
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
        let Some(repository) = self.repository_around(path) else { return false };
        let Some(relative) = repository.relative(path) else { return false };
        let is_directory = match fs::symlink_metadata(path) {
            Ok(metadata) => metadata.is_dir(),
            // What is missing is asked about as the directory that a build would make there.
            Err(_) => true,
        };
        !repository.tracks(&relative) && repository.is_excluded(&relative, is_directory)
    }

    fn is_tracked(&self, path: &Path) -> bool {
        let Some(repository) = self.repository_around(path) else { return false };
        repository.relative(path).is_none_or(|relative| repository.tracks(&relative))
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
        // The path may lie in a submodule or a clone inside the other work tree.
        while !holder.is_sibling(&own) {
            holder = self.repository(holder.root().parent()?)?;
        }
        let root = holder.root();
        if root == own.root() || self.is_too_wide(root) {
            return None;
        }
        Some(root.to_owned())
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
        let remote_refs = repository.refs_under("refs/remotes/").ok()?;
        Some(remote_refs.keys().any(|full_name| remote_branch(full_name) == Some(name)))
    }

    fn remotes(&self, directory: &Path) -> Option<Remotes> {
        // A directory that is missing now will not be a part of the repository around it.
        if !directory.is_dir() {
            return None;
        }
        self.repository(directory)?.remotes_with_defaults().ok()
    }

    fn is_users_remote(&self, address: &str) -> bool {
        let Some(past) = self.past() else { return false };
        self.remote_addresses().iter().any(|known| known == address) && !past.added_remote(address)
    }

    fn has_unpushed_secret(&self, directory: &Path, remote: &str, outgoing: Outgoing<'_>) -> bool {
        let Some(repository) = self.repository(directory) else { return true };
        repository.has_unpushed_secret(remote, outgoing).unwrap_or(true)
    }

    fn discards_nothing(&self, change: &GitChange) -> bool {
        crate::previewer::discards_nothing(change, self)
    }

    fn are_sessions_own(&self, processes: termaxa_parse::Processes<'_>) -> bool {
        self.past().is_some_and(|past| crate::processes::are_own(processes, self, past))
    }
}
