//! A world that exists only in memory, for replays and tests.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::{Content, Entry, Layout, Outgoing, Remotes, Shell, World};

/// A [`World`] that knows only what it is told, so that a verdict does not depend on the machine.
///
/// A path that it has not been told is tracked counts as git-ignored, so `node_modules` is
/// rebuildable with no `.gitignore` to read.
#[derive(Clone, Debug, Default)]
pub struct MemoryWorld {
    layout: Layout,
    nodes: BTreeMap<PathBuf, Node>,
    branches: Vec<String>,
    remotes: Option<Remotes>,
    ignored_names: Option<Vec<OsString>>,
}

#[derive(Clone, Debug)]
enum Node {
    File { text: Option<Vec<u8>>, content: Content },
    Symlink(PathBuf),
    Directory,
}

impl MemoryWorld {
    /// A world with an empty home and an empty project.
    pub fn new(layout: Layout) -> Self {
        let directories = layout.home.iter().chain(&layout.project).chain(layout.temp.first());
        let nodes = directories.map(|path| (path.clone(), Node::Directory)).collect();
        Self { layout, nodes, ..Self::default() }
    }

    /// Adds or replaces a file, with its text if that is known.
    pub fn add_file(&mut self, path: impl Into<PathBuf>, text: Option<&str>, content: Content) {
        self.nodes.insert(path.into(), Node::File { text: text.map(Vec::from), content });
    }

    /// Adds a directory.
    pub fn add_directory(&mut self, path: impl Into<PathBuf>) {
        self.nodes.insert(path.into(), Node::Directory);
    }

    /// Adds a symlink.
    pub fn add_symlink(&mut self, path: impl Into<PathBuf>, to: impl Into<PathBuf>) {
        self.nodes.insert(path.into(), Node::Symlink(to.into()));
    }

    /// Forgets a path and all under it.
    pub fn remove(&mut self, path: &Path) {
        let gone: Vec<_> = self.under(path).map(|(path, _)| path.clone()).collect();
        for path in gone {
            self.nodes.remove(&path);
        }
    }

    /// Names the repository's branches. The first is checked out.
    pub fn set_branches(&mut self, names: &[&str]) {
        self.branches = names.iter().map(ToString::to_string).collect();
    }

    /// Gives the project the remote `origin`, which the user set up, and which lacks no secret.
    pub fn set_origin(&mut self, address: &str) {
        let mut remotes = Remotes::default();
        remotes.add_setting("remote.origin.url", address);
        self.remotes = Some(remotes);
    }

    /// Names the shells besides bash that may run a command line that names none.
    pub fn set_shells(&mut self, shells: &[Shell]) {
        self.layout.shells = shells.to_vec();
    }

    /// Makes git ignore only the paths with a component of one of these names.
    pub fn ignore_only(&mut self, names: &[&str]) {
        self.ignored_names = Some(names.iter().map(OsString::from).collect());
    }

    fn under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Node)> {
        let from_top = self.nodes.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
        from_top.take_while(move |(path, _)| path.starts_with(top))
    }

    fn contents_under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = Content> {
        self.under(top).filter_map(|(_, node)| match node {
            Node::File { content, .. } => Some(*content),
            Node::Symlink(_) => Some(Content::Unsaved),
            Node::Directory => None,
        })
    }
}

impl World for MemoryWorld {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let (first, node) = self.under(path).next()?;
        // Whatever has something under it is a directory.
        if first != path {
            return Some(Entry::Directory);
        }
        Some(match node {
            Node::File { text: Some(text), .. } => Entry::File { len: text.len() as u64 },
            // A file whose text is not known must not pass for an empty one.
            Node::File { text: None, .. } => Entry::File { len: 1 },
            Node::Symlink(to) => Entry::Symlink(to.clone()),
            Node::Directory => Entry::Directory,
        })
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        // Without its ignore list, this world is a partial view, and a listing would claim too much.
        if self.ignored_names.is_none() || self.entry(directory) != Some(Entry::Directory) {
            return None;
        }
        let depth = directory.iter().count();
        let mut names: Vec<_> = self
            .under(directory)
            .filter_map(|(path, _)| path.iter().nth(depth))
            .map(OsString::from)
            .collect();
        names.dedup();
        Some(names)
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        match self.nodes.get(path)? {
            Node::File { text, .. } => text.clone().filter(|text| text.len() <= limit),
            _ => None,
        }
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let is_named = match &self.ignored_names {
            Some(ignored) => path.iter().any(|part| ignored.iter().any(|name| name == part)),
            None => true,
        };
        is_named && !self.contents_under(path).any(|content| content == Content::Committed)
    }

    fn content(&self, path: &Path) -> Content {
        self.contents_under(path).max().unwrap_or(Content::Unsaved)
    }

    fn branch(&self, _directory: &Path) -> Option<String> {
        self.branches.first().cloned()
    }

    fn remotes(&self, directory: &Path) -> Option<Remotes> {
        let project = self.layout.project.as_ref()?;
        if directory.starts_with(project) { self.remotes.clone() } else { None }
    }

    fn is_users_remote(&self, address: &str) -> bool {
        self.remotes.iter().flat_map(Remotes::addresses).any(|known| known == address)
    }

    fn has_unpushed_secret(&self, _directory: &Path, _remote: &str, _: Outgoing<'_>) -> bool {
        false
    }

    fn is_revision(&self, _directory: &Path, name: &str) -> Option<bool> {
        if self.branches.is_empty() {
            return None;
        }
        let name = name.split(['~', '^']).next()?.trim_start_matches("origin/");
        Some(name == "HEAD" || self.branches.iter().any(|branch| branch == name))
    }
}
