//! A snapshot in the making.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::objects::Blob;
use crate::stored::{Body, Entries, Listing, Node, Omission, Stat, Totals};

/// What is known of an entry after the survey.
pub(super) enum Draft {
    Absent,
    /// Exactly as in the previous snapshot.
    Kept(Node),
    Done(Node),
    Unread(Box<Unread>),
    /// A directory whose entries are still to be surveyed.
    Unlisted(Stat),
    /// A directory in which something has changed.
    Changed(Box<Directory>),
}

pub(super) struct Directory {
    pub(super) node: Node,
    pub(super) slots: Vec<Slot>,
    /// If only a shortlist was surveyed: that, and the previous listing, whose other entries stand.
    pub(super) shortlisted: Option<(Entries, Listing)>,
}

/// One entry of a directory.
pub(super) struct Slot {
    pub(super) name: OsString,
    pub(super) draft: Draft,
    pub(super) previous: Option<Node>,
}

/// A file whose content may have to be read.
pub(super) struct Unread {
    pub(super) path: PathBuf,
    pub(super) stat: Stat,
    pub(super) is_target: bool,
    pub(super) need: Need,
    /// What the snapshot will hold, or `None` if the file has gone meanwhile.
    pub(super) node: Option<Node>,
}

/// Why a file is to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Changed,
    /// It is a log that has grown since it had this content and size.
    Grown {
        content: Blob,
        size: u64,
    },
    /// Its stat is the same, and is not trusted. The previous node stands if it cannot be read in time.
    Doubted,
    /// The previous snapshot had no room for it either.
    LeftOutBefore,
}

impl Draft {
    /// `Kept` if the previous snapshot had just this node.
    pub(super) fn of(node: Node, previous: Option<&Node>) -> Self {
        if previous == Some(&node) { Self::Kept(node) } else { Self::Done(node) }
    }

    pub(super) fn is_kept(&self) -> bool {
        matches!(self, Self::Kept(_))
    }

    /// Collects the files at and below this draft, and counts what is saved without reading them.
    pub(super) fn gather<'a>(&'a mut self, files: &mut Vec<&'a mut Unread>, saved: &mut Totals) {
        match self {
            Self::Absent | Self::Unlisted(_) => {}
            Self::Kept(node) | Self::Done(node) => add(saved, node),
            Self::Unread(file) => {
                if let Some(node) = &file.node {
                    add(saved, node);
                }
                files.push(file);
            }
            Self::Changed(directory) => {
                for slot in &mut directory.slots {
                    slot.draft.gather(files, saved);
                }
            }
        }
    }
}

fn add(sum: &mut Totals, node: &Node) {
    *sum = [*sum, node.totals()].into_iter().sum();
}

impl Slot {
    pub(super) fn new(name: OsString, previous: Option<Node>) -> Self {
        Self { name, draft: Draft::Absent, previous }
    }
}

impl Unread {
    pub(super) fn omit(&mut self, why: Omission) {
        self.node = Some(Node::bare(self.stat, Body::Omitted(why)));
    }
}
