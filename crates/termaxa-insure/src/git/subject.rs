//! What is known of each piece of a repository's state, and of its values.

use super::folder;
use crate::stored::git::{Change, GitChanges, Slot, Stash, Subject, Value};

pub(super) const BRANCHES: &str = "refs/heads/";
pub(super) const TAGS: &str = "refs/tags/";
pub(super) const TRACKING: &str = "refs/remotes/";
const SUBMODULE_MODE: u32 = 0o160_000;

/// The settings, by how their keys start, that decide which files are checked out and as what.
const CHECKOUT_SETTINGS: [&str; 7] = [
    "filter.",
    "core.sparsecheckout",
    "index.sparse",
    "extensions.worktreeconfig",
    "core.autocrlf",
    "core.eol",
    "core.symlinks",
];
const CHECKOUT_FILES: [&str; 3] = ["info/sparse-checkout", "info/attributes", "git-crypt/"];

impl Subject {
    /// Whether it decides which files are checked out and as what, and so must match those files.
    pub(super) fn shapes_files(&self) -> bool {
        match self {
            Self::Setting { key, .. } => CHECKOUT_SETTINGS.iter().any(|it| key.starts_with(it)),
            Self::File(path) => {
                CHECKOUT_FILES.iter().any(|it| folder::own_name(path).starts_with(it))
            }
            _ => false,
        }
    }

    /// Whether each work tree has its own. All others are shared by the repository's work trees.
    pub(super) fn is_per_work_tree(&self) -> bool {
        matches!(self, Self::Head | Self::Index(_) | Self::Flags(_) | Self::Operation)
    }

    /// The full name of the branch that it is, or is a setting of.
    pub(super) fn branch(&self) -> Option<String> {
        match self {
            Self::Ref(name) if name.starts_with(BRANCHES) => Some(name.clone()),
            Self::Setting { key, .. } => {
                let (name, _) = key.strip_prefix("branch.")?.rsplit_once('.')?;
                Some(format!("{BRANCHES}{name}"))
            }
            _ => None,
        }
    }
}

impl Value {
    /// Whether the two are the same for the purposes of a restore.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stashes(ours), Self::Stashes(theirs)) => {
                ours.iter().map(|it| &it.id).eq(theirs.iter().map(|it| &it.id))
            }
            // What goes on in another work tree is its own business.
            (Self::WorkTree(ours), Self::WorkTree(theirs)) => ours.is_some() == theirs.is_some(),
            _ => self == other,
        }
    }

    /// Whether it says that a ref, a setting, a file or a work tree does not exist.
    pub(super) fn is_absent(&self) -> bool {
        match self {
            Self::Settings(values) => values.is_empty(),
            _ => matches!(self, Self::Target(None) | Self::File(None) | Self::WorkTree(None)),
        }
    }

    pub(super) fn target(&self) -> Option<&str> {
        match self {
            Self::Target(target) => target.as_deref(),
            _ => None,
        }
    }

    /// The commit that `HEAD` is on, or whatever a ref points at.
    pub(super) fn commit(&self) -> Option<&str> {
        match self {
            Self::Head(head) => head.commit.as_deref(),
            _ => self.target(),
        }
    }

    /// The objects that the repository must have for `subject` to have this value.
    pub(super) fn objects(&self, subject: &Subject) -> Vec<String> {
        match self {
            Self::Head(head) => Vec::from_iter(head.commit.clone()),
            Self::Target(_) if matches!(subject, Subject::SymbolicRef(_)) => Vec::new(),
            Self::Target(target) => Vec::from_iter(target.clone()),
            Self::Stashes(stashes) => stashes.iter().map(|stash| stash.id.clone()).collect(),
            Self::Slots(slots) => blobs(slots),
            Self::Operation(operation) => operation.commits(),
            Self::WorkTree(Some(entry)) => entry.objects.clone(),
            Self::WorkTree(None) | Self::Flags(_) | Self::Settings(_) | Self::File(_) => Vec::new(),
        }
    }
}

impl Slot {
    pub(super) fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE_MODE
    }
}

/// The content that `slots` stage. A submodule's commit is in another repository.
pub(super) fn blobs(slots: &[Slot]) -> Vec<String> {
    let with_content = slots.iter().filter(|slot| !slot.is_submodule() && !slot.placeholder);
    with_content.map(|slot| slot.id.clone()).collect()
}

/// The objects that the repository must have for `changes` to be made.
pub(super) fn needed_objects(changes: &GitChanges) -> Vec<String> {
    changes.iter().flat_map(|(subject, change)| change.to.objects(subject)).collect()
}

/// Adds a change, if the values differ.
pub(super) fn note(changes: &mut GitChanges, subject: Subject, from: Value, to: Value) {
    if !from.agrees_with(&to) {
        changes.insert(subject, Change { from, to });
    }
}

/// The entries of `stashes` that `others` lacks.
pub(super) fn not_in(stashes: &[Stash], others: &[Stash]) -> Vec<Stash> {
    let mut missing = stashes.to_vec();
    missing.retain(|stash| others.iter().all(|other| other.id != stash.id));
    missing
}
