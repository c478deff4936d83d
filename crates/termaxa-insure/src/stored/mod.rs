//! The types that are on users' disks.
//!
//! Most are encoded with postcard, which has no field names. So a struct here never gains, loses or
//! reorders a field, and an enum gains variants only at its end. A manifest is JSON, and may gain
//! fields that have a default. The tests open the samples in `fixtures/formats/` to hold us to this.

mod change;
pub(crate) mod format;
pub(crate) mod git;
mod journal;
mod manifest;
mod part;
mod stat;
mod tree;

pub(crate) use change::{Owner, StoredChange};
pub(crate) use journal::{Action, Journal, Phase, Step};
pub use manifest::{Backup, NotSaved, Origin, Outcome};
pub(crate) use manifest::{OutcomeDetail, Reversal, lossy};
pub(crate) use part::{
    DatabaseBackup, DatabasePart, DatabaseRestore, DatabaseSource, Digest, Extent, ForeignKey,
    Outline, Part, PartRestore, ServerSource,
};
pub(crate) use stat::{COARSE_TICK, FileType, Stat, Time, Xattrs};
pub use tree::Omission;
pub(crate) use tree::{
    Body, Entries, Intent, Listing, Node, Reach, Root, Snapshot, StoredPath, Tip, Totals,
};
