//! A command's changes, as they are shown to people.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::FileChange;
use crate::error::Result;
use crate::objects::Blob;
use crate::stored::{Body, Node, Owner, lossy};
use crate::{Backup, Omission, Store, disk, part, tree};

/// A larger file is not looked for in git, merged, or shown line by line.
pub(crate) const COMPARABLE: u64 = 8 << 20;

/// What differs from a backup.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// Files, links and directories, parents first.
    pub files: Vec<Change>,
    /// Repositories and databases, a line for each change.
    pub other: Vec<String>,
    /// Whether the command's end is not known, so that this also has whatever happened since.
    pub against_present: bool,
}

/// One entry that differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its absolute path.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// What happened to it.
    pub kind: ChangeKind,
    /// Whether it is a directory.
    pub is_directory: bool,
    /// Why the backup does not hold what was there, if it does not.
    pub not_saved: Option<Omission>,
    /// The content before and after, if both can be shown. An absent side has none.
    #[serde(skip)]
    contents: Option<[Option<Blob>; 2]>,
}

/// What happened to an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// It was not there before.
    Created,
    /// Its content or its type changed.
    Modified,
    /// Only its mode, owner, attributes or time changed.
    Attributes,
    /// It is gone.
    Deleted,
}

impl ChangeKind {
    /// `created`, `modified`, `attributes` or `deleted`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Attributes => "attributes",
            Self::Deleted => "deleted",
        }
    }
}

impl Store {
    /// What a backup's command changed.
    pub fn changes(&self, backup: &Backup) -> Result<Changes> {
        let objects = self.objects(disk::patiently())?;
        let mut files = self.file_changes(backup, &objects)?;
        files.retain(|change| change.owner != Owner::Outside);
        let mut changes =
            Changes::new(&files, part::changes(&backup.parts, &self.project, &objects)?, self);
        changes.against_present = backup.outcome.is_none();
        Ok(changes)
    }

    /// Whether anything at or below `path` changed while a backup's command ran, whoever changed it.
    pub fn has_a_change_at(&self, backup: &Backup, path: &Path) -> Result<bool> {
        let changes = self.file_changes(backup, &self.objects(disk::patiently())?)?;
        Ok(changes.iter().any(|change| change.path.starts_with(path)))
    }

    /// A file's content before and after, an absent side being empty. There is none for a secret, a
    /// sparse or large file, or anything but a file.
    pub fn contents(&self, change: &Change) -> Result<Option<[Vec<u8>; 2]>> {
        let Some([before, after]) = change.contents else { return Ok(None) };
        let objects = self.objects(disk::patiently())?;
        let read = |side: Option<Blob>| match side {
            Some(blob) => objects.read(blob),
            None => Ok(Vec::new()),
        };
        Ok(Some([read(before)?, read(after)?]))
    }
}

impl Changes {
    pub(crate) fn new(files: &[FileChange], other: Vec<String>, store: &Store) -> Self {
        Self {
            files: files.iter().map(|change| Change::new(change, store)).collect(),
            other,
            against_present: false,
        }
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.other.is_empty()
    }
}

impl Change {
    fn new(change: &FileChange, store: &Store) -> Self {
        let FileChange { path, before, after, .. } = change;
        let can_be_shown =
            before.iter().chain(after).all(is_small_file) && tree::may_be_shown(path);
        let mut contents = None;
        if can_be_shown {
            contents = Some([before, after].map(|side| side.as_ref().and_then(Node::content)));
        }
        let without_a_link = before.as_ref().filter(|before| store.linked_copy(before).is_none());
        Self {
            path: path.clone(),
            kind: change.kind(),
            is_directory: before.as_ref().or(after.as_ref()).is_some_and(Node::is_directory),
            not_saved: without_a_link.and_then(Node::omission),
            contents,
        }
    }
}

pub(crate) fn is_small_file(node: &Node) -> bool {
    matches!(node.body, Body::File { extents: None, .. }) && node.stat.size <= COMPARABLE
}
