//! The real file system and its repositories, as the reader sees them.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::Path;

use termaxa_parse::{Content, Entry, Layout, World};

type Ownership<'a> = Box<dyn Fn(&Path) -> Option<Content> + 'a>;

/// This machine. Making one costs nothing: a repository is read only when a question needs it.
pub struct Machine<'a> {
    layout: Layout,
    ownership: Option<Ownership<'a>>,
}

impl<'a> Machine<'a> {
    /// The machine, with its places as `layout` gives them.
    pub fn new(layout: Layout) -> Self {
        Self { layout, ownership: None }
    }

    /// Asks `owned` whether a file is the agent session's own: [`Content::Created`] or
    /// [`Content::Rewritten`].
    pub fn with_ownership(mut self, owned: impl Fn(&Path) -> Option<Content> + 'a) -> Self {
        self.ownership = Some(Box::new(owned));
        self
    }

    /// Whether a directory is a product of a build or an install, and so neither counted nor saved.
    pub fn is_rebuildable(&self, _directory: &Path) -> bool {
        false
    }
}

impl World for Machine<'_> {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let metadata = fs::symlink_metadata(path).ok()?;
        Some(match metadata.file_type() {
            kind if kind.is_symlink() => Entry::Symlink(fs::read_link(path).ok()?),
            kind if kind.is_dir() => Entry::Directory,
            kind if kind.is_file() => Entry::File { len: metadata.len() },
            _ => Entry::Special,
        })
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

    fn content(&self, path: &Path) -> Content {
        self.ownership.as_ref().and_then(|owned| owned(path)).unwrap_or(Content::Unsaved)
    }
}
