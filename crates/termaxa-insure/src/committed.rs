//! Whether git already holds some content, which makes losing it a smaller matter.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use crate::stored::Stat;

/// The project's repository, read without its configuration's filters.
pub(crate) struct Committed {
    root: PathBuf,
    repository: gix::Repository,
}

impl Committed {
    pub(crate) fn open(project: &Path) -> Option<Self> {
        let root = project.ancestors().find(|folder| folder.join(".git").exists())?;
        let repository = gix::open_opts(root, gix::open::Options::isolated()).ok()?;
        Some(Self { root: root.to_owned(), repository })
    }

    /// Whether the index describes a file as it is. That is a hint, good enough to order work by.
    pub(crate) fn is_clean(&self, path: &Path, stat: &Stat) -> bool {
        let Some(indexed) = self.indexed_stat(path) else { return false };
        // The index keeps only the low 32 bits of each.
        indexed.size == stat.size as u32 && indexed.mtime.secs == stat.modified.0 as u32
    }

    fn indexed_stat(&self, path: &Path) -> Option<gix::index::entry::Stat> {
        let inside = path.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/");
        let index = self.repository.index_or_empty().ok()?;
        Some(index.entry_by_path(inside.as_str().into())?.stat)
    }

    /// Whether git has an object with these bytes, or with the line endings that it gives them.
    pub(crate) fn holds(&self, content: &[u8]) -> bool {
        self.has_blob(content) || self.has_blob(&content.replace("\r\n", "\n"))
    }

    fn has_blob(&self, content: &[u8]) -> bool {
        let hash = self.repository.object_hash();
        gix::objs::compute_hash(hash, gix::objs::Kind::Blob, content)
            .is_ok_and(|id| self.repository.has_object(id))
    }
}
