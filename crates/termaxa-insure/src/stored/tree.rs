//! Snapshots of files: a Merkle tree of directories, which is also the stat cache of the next one.

use std::ffi::OsString;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Stat, Xattrs};
use crate::error::Result;
use crate::objects::{Blob, Objects};

/// A directory's entries, sorted by name.
pub(crate) type Entries = Vec<(OsString, Node)>;

/// One entry of a directory, as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub(crate) stat: Stat,
    /// Whether any later change is sure to show in `stat`. It is not, within a tick of the clock.
    pub(crate) settled: bool,
    pub(crate) xattrs: Xattrs,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Body {
    /// With `extents`, the content is those stretches end to end, and the rest is holes.
    File {
        content: Blob,
        extents: Option<Vec<Range<u64>>>,
    },
    /// Without a listing, only the directory itself was saved.
    Directory(Option<Listing>),
    Symlink {
        target: OsString,
        to_directory: bool,
    },
    Omitted(Omission),
}

/// A directory's [`Entries`], and the totals of all below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub(crate) entries: Blob,
    pub(crate) totals: Totals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    /// Entries that should have been saved and were not.
    pub(crate) missed: u64,
}

/// Why something is not in a backup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Omission {
    /// A build or an install makes it again.
    Rebuildable,
    /// It is a repository's own folder, of which a checkpoint keeps the refs, index and stash.
    Repository,
    /// It is the gate's state.
    OwnState,
    /// It is a socket, a pipe or a device.
    Special,
    /// It could not be read.
    Unreadable,
    /// Its path is too long or too deep to be restored.
    TooDeep,
    /// It is past the budget of files or bytes.
    OverBudget,
    /// The disk has no room for it.
    NoSpace,
    /// Time ran out.
    Deadline,
    /// It is outside the project, where a supervisor restores nothing on an agent's word.
    OutsideProject,
    /// Only a cloud drive has its content, and saving it would download it.
    InCloud,
}

/// How much of a path is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Reach {
    /// All below it, less what is rebuildable and its own `.git`.
    Checkpoint,
    /// All below it, less what is rebuildable.
    Tree,
    /// The entry alone.
    Entry,
    /// All of a `.git`, which counts only once that repository is gone.
    History(Tip),
}

/// A path as it is stored: relative if it is in the project, so that it follows a rename.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct StoredPath(OsString);

/// What was at a path, or that nothing was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Root {
    pub(crate) spot: StoredPath,
    pub(crate) reach: Reach,
    pub(crate) node: Option<Node>,
}

/// The commit that was checked out. A repository that has lost it is not the same repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Tip {
    pub(crate) digits: [[u8; 32]; 2],
    pub(crate) length: usize,
}

/// The files before a command, and what it was known to do to them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) roots: Vec<Root>,
    pub(crate) targets: Vec<(StoredPath, Intent)>,
}

/// What a command was read to do to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Intent {
    /// Write all of it.
    Write,
    Move,
    Other,
    /// Nothing that is known. It is saved because code that cannot be read was pointed at it.
    Precaution,
}

impl StoredPath {
    pub(crate) fn new(path: &Path, project: &Path) -> Self {
        Self(path.strip_prefix(project).unwrap_or(path).into())
    }

    pub(crate) fn path(&self, project: &Path) -> PathBuf {
        if self.0.is_empty() { project.to_owned() } else { project.join(&self.0) }
    }
}

impl Node {
    pub(crate) fn bare(stat: Stat, body: Body) -> Self {
        Self { stat, settled: false, xattrs: Xattrs::new(), body }
    }

    pub(crate) fn is_directory(&self) -> bool {
        self.stat.is_directory()
    }

    pub(crate) fn omission(&self) -> Option<Omission> {
        if let Body::Omitted(why) = self.body { Some(why) } else { None }
    }

    /// Whether it is a directory that should have been saved, and was not even looked into.
    pub(crate) fn is_unseen_directory(&self) -> bool {
        use Omission::{Deadline, NoSpace, OutsideProject, OverBudget};

        self.is_directory()
            && matches!(self.omission(), Some(OverBudget | NoSpace | Deadline | OutsideProject))
    }

    pub(crate) fn listing(&self) -> Option<Listing> {
        if let Body::Directory(listing) = self.body { listing } else { None }
    }

    pub(crate) fn content(&self) -> Option<Blob> {
        if let Body::File { content, .. } = self.body { Some(content) } else { None }
    }

    pub(crate) fn entries(&self, objects: &Objects<'_>) -> Result<Entries> {
        self.listing().map_or(Ok(Entries::new()), |listing| objects.value(listing.entries))
    }

    /// The entry alone, without what is below it.
    pub(crate) fn shallow(&self) -> Self {
        let body = if self.listing().is_some() { Body::Directory(None) } else { self.body.clone() };
        Self { body, xattrs: self.xattrs.clone(), ..*self }
    }

    pub(crate) fn totals(&self) -> Totals {
        match &self.body {
            Body::File { extents: None, .. } => {
                Totals { files: 1, bytes: self.stat.size, missed: 0 }
            }
            Body::File { extents: Some(extents), .. } => {
                let bytes = extents.iter().map(|extent| extent.end - extent.start).sum();
                Totals { files: 1, bytes, missed: 0 }
            }
            Body::Symlink { .. } => Totals { files: 1, ..Totals::default() },
            Body::Directory(listing) => listing.map(|listing| listing.totals).unwrap_or_default(),
            Body::Omitted(why) => Totals { missed: why.is_a_gap().into(), ..Totals::default() },
        }
    }

    /// Whether the two hold the same bytes or point the same way. Any two directories do.
    pub(crate) fn same_content(&self, other: &Self) -> bool {
        match (&self.body, &other.body) {
            (Body::Omitted(_), _) | (_, Body::Omitted(_)) => self.stat.is_still(&other.stat),
            (Body::Directory(_), Body::Directory(_)) => true,
            (Body::Symlink { target: ours, .. }, Body::Symlink { target: theirs, .. }) => {
                ours == theirs
            }
            (ours, theirs) => ours == theirs && self.stat.size == other.stat.size,
        }
    }

    pub(crate) fn same_permissions(&self, other: &Self) -> bool {
        let unread = self.omission().or(other.omission()).is_some();
        (self.stat.mode, self.stat.owner) == (other.stat.mode, other.stat.owner)
            && (unread || self.xattrs == other.xattrs)
    }

    /// Whether restoring one over the other would change nothing. Only a file's time counts.
    pub(crate) fn same(&self, other: &Self) -> bool {
        self.same_content(other)
            && self.same_permissions(other)
            && (self.stat.inode == other.stat.inode || self.stat.linked == other.stat.linked)
            && (self.content().is_none() || self.stat.modified == other.stat.modified)
    }

    pub(crate) fn same_or_both_absent(first: Option<&Self>, second: Option<&Self>) -> bool {
        match (first, second) {
            (Some(first), Some(second)) => first.same(second),
            _ => first.is_none() && second.is_none(),
        }
    }

    pub(crate) fn same_content_or_both_absent(first: Option<&Self>, second: Option<&Self>) -> bool {
        match (first, second) {
            (Some(first), Some(second)) => first.same_content(second),
            _ => first.is_none() && second.is_none(),
        }
    }

    /// Takes the mode, owner and attributes of `other`.
    pub(crate) fn copy_permissions(&mut self, other: &Self) {
        self.stat.mode = other.stat.mode;
        self.stat.owner = other.stat.owner;
        self.xattrs.clone_from(&other.xattrs);
    }

    /// Visits everything below this node, parents first, entering only where `visit` says to.
    pub(crate) fn walk(
        &self,
        path: &Path,
        objects: &Objects<'_>,
        visit: &mut impl FnMut(&Path, &Self) -> bool,
    ) -> Result<()> {
        for (name, node) in self.entries(objects)? {
            let path = path.join(name);
            if visit(&path, &node) {
                node.walk(&path, objects, visit)?;
            }
        }
        Ok(())
    }

    /// The node at a path relative to this one.
    pub(crate) fn find(&self, below: &Path, objects: &Objects<'_>) -> Result<Option<Self>> {
        let (node, rest) = self.descend(below, objects)?;
        Ok(if rest.as_os_str().is_empty() { Some(node) } else { None })
    }

    /// The deepest node on the way to a relative path, and the part of the path that is left.
    fn descend<'a>(&self, below: &'a Path, objects: &Objects<'_>) -> Result<(Self, &'a Path)> {
        let mut node = self.clone();
        let mut names = below.iter();
        loop {
            let rest = names.as_path();
            let Some(wanted) = names.next() else { return Ok((node, rest)) };
            match node.entries(objects)?.into_iter().find(|(name, _)| name == wanted) {
                Some((_, child)) => node = child,
                None => return Ok((node, rest)),
            }
        }
    }
}

impl Snapshot {
    /// What was at an absolute path, or that nothing was. The outer `None` means that the snapshot
    /// cannot tell.
    pub(crate) fn find(
        &self,
        path: &Path,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<Option<Option<Node>>> {
        let mut left_out = None;
        for root in &self.roots {
            let Ok(below) = path.strip_prefix(root.spot.path(project)) else { continue };
            let Some(top) = &root.node else { return Ok(Some(None)) };
            let (node, rest) = top.descend(below, objects)?;
            let is_there = rest.as_os_str().is_empty();
            if is_there && node.omission().is_some() {
                // Another root may have saved what this one left out.
                left_out = Some(Some(node));
            } else if is_there {
                return Ok(Some(Some(node)));
            } else if !node.is_directory() || node.listing().is_some() {
                return Ok(Some(None));
            }
        }
        Ok(left_out)
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        for totals in all {
            sum.files += totals.files;
            sum.bytes += totals.bytes;
            sum.missed += totals.missed;
        }
        sum
    }
}

impl Omission {
    /// Whether work could be lost by it, as opposed to its being left out on purpose.
    pub(crate) fn is_a_gap(self) -> bool {
        !matches!(self, Self::Rebuildable | Self::Repository | Self::OwnState | Self::Special)
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rebuildable => "rebuildable",
            Self::Repository => "this repository was too large for a checkpoint, or had no commit",
            Self::OwnState => "Termaxa's own state",
            Self::Special => "a socket, pipe or device",
            Self::Unreadable => "unreadable",
            Self::TooDeep => "nested too deeply",
            Self::OverBudget => "past the backup budget",
            Self::NoSpace => "no room on the disk",
            Self::Deadline => "time ran out",
            Self::OutsideProject => "a supervisor saves only what is in the project",
            Self::InCloud => "it is only in the cloud",
        })
    }
}
