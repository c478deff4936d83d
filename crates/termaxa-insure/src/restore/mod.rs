//! Restoring. One pipeline serves every way back, and each of those only chooses what to revert.
//!
//! ```text
//! select ─▶ compose ─▶ group into units ─▶ compare with the disk ─▶ preview ─▶ journal ─▶ verify
//! ```
//!
//! Up to the preview nothing of the user's is touched. After it, what would be overwritten is saved,
//! the new files are staged, and a journal carries the restore through a crash. Last, the result is
//! read back: "restored" is the outcome of that comparison, and not of a plan that ran to its end.

mod access;
mod ancestry;
mod apply;
mod commit;
mod compose;
mod content;
mod decide;
mod files;
mod in_use;
mod journal;
mod live_databases;
mod mercurial;
mod merge;
mod moves;
mod parents;
mod parts;
mod queue;
mod report;
mod retry;
mod select;
mod stage;
mod units;
mod verify;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use termaxa_preview::counted;

pub(crate) use compose::{History, Source, compose};
pub(crate) use content::write_saved_file;
pub(crate) use merge::Merger;
pub use queue::RestoreLock;
pub(crate) use report::shown;
pub use report::{Edit, EditKind, Leftover, Obstacle, Restored, Severity};
pub(crate) use select::Undone;
pub use select::{Selection, Undo};

use self::files::FilePlan;
use self::in_use::OpenFiles;
use self::parts::PartPlan;
use self::units::Unit;
use crate::error::Result;
use crate::objects::{Blob, Objects};
use crate::stored::{PartRestore, Reversal, Step};
use crate::{BackupId, Origin, Span, Store};

/// What to revert, and on which terms.
pub(crate) struct Request {
    pub(crate) origin: Origin,
    /// The restore as the list of backups will show it.
    pub(crate) command: String,
    /// Oldest first.
    pub(crate) sources: Vec<Source>,
    /// Only these absolute paths and what is below them. Empty means no such limit.
    pub(crate) paths: Vec<PathBuf>,
    /// Where the person is who asks for it.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) force: Force,
    /// Whether a remote's refs are pushed back, as opposed to being listed and left.
    pub(crate) pushes_back: bool,
}

/// What happens to later work that is in the way. It is always saved before it is overwritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Force {
    /// It stays, and is merged around where that is possible.
    Never,
    /// It is merged around where that is possible, and overwritten where it is not.
    OnConflict,
    /// It is overwritten.
    Always,
}

/// What a restore would do. Nothing in the project has been touched yet.
#[derive(Debug)]
pub struct Restore<'a> {
    store: &'a Store,
    /// Held so that a prune cannot take the data while a person thinks.
    objects: Objects<'a>,
    origin: Origin,
    command: String,
    folder: Option<PathBuf>,
    reversal: Reversal,
    steps: Vec<Step>,
    /// The units that those steps change.
    units: Vec<Unit>,
    parts: Vec<PartRestore>,
    /// The snapshots in which to look for the other names of a hard-linked file.
    snapshots: Vec<Blob>,
    /// The files whose present content is nobody's call's, and will exist only in the safety backup.
    overwritten_work: HashSet<PathBuf>,
    edits: Vec<Edit>,
    leftovers: Vec<Leftover>,
    remarks: Vec<String>,
    is_against_present: bool,
}

impl<'a> Restore<'a> {
    pub(crate) fn plan(
        store: &'a Store,
        objects: Objects<'a>,
        mut request: Request,
    ) -> Result<Self> {
        let open_files = OpenFiles::default();
        let live = live_databases::choose_the_way(&mut request, &open_files, store, &objects)?;
        parts::leave_settings_to_git(&mut request, &store.project, &objects);
        let mut parts = PartPlan::new(&request, store, &objects)?;
        let mut files = FilePlan::new(&mut request, &live, &open_files, store, &objects)?;
        // Whatever is held back may take the rest of its unit with it, and so on.
        while files.hold_back_incomplete_units() || parts.keep_heads_with_their_files(&mut files) {}
        let mut overwritten_work = HashSet::new();
        if request.force != Force::Never {
            overwritten_work = files.find_overwritten_work(store, &objects)?;
        }

        let mut restore = Self {
            store,
            objects,
            origin: request.origin,
            command: request.command,
            folder: request.folder,
            reversal: Reversal {
                reverts: request.sources.iter().map(|source| source.id).collect(),
                paths: request.paths.iter().map(|path| path.to_string_lossy().into()).collect(),
                has_conflicts: false,
                span: None,
                along_with: None,
            },
            steps: Vec::new(),
            units: Vec::new(),
            parts: Vec::new(),
            snapshots: request.sources.iter().map(|source| source.snapshot).collect(),
            overwritten_work,
            edits: Vec::new(),
            leftovers: Vec::new(),
            remarks: Vec::new(),
            is_against_present: request.sources.iter().any(|source| source.is_against_present),
        };
        files.add_to(&mut restore);
        parts.add_to(&mut restore);
        restore.leftovers.sort_by_key(|leftover| leftover.why.severity());
        restore.reversal.has_conflicts = request.force == Force::Never && restore.can_be_forced();
        Ok(restore)
    }

    pub(crate) fn add_remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub(crate) fn add_leftover(&mut self, leftover: Leftover) {
        self.leftovers.push(leftover);
    }

    /// Notes the span that it takes back, and how many of that span's backups retention has removed.
    pub(crate) fn set_span(&mut self, span: Span, evicted: usize) {
        self.reversal.span = Some(span);
        if evicted > 0 {
            self.leftovers.insert(
                0,
                Leftover { what: counted(evicted as u64, "call"), why: Obstacle::Evicted },
            );
        }
    }

    /// Replaces the list of the backups that it counts as having taken back.
    pub(crate) fn set_reverted(&mut self, ids: Vec<BackupId>) {
        self.reversal.reverts = ids;
    }

    /// Makes it one step with the restore in another project that has the backup `first`, so that
    /// one redo takes back both.
    pub fn go_along_with(&mut self, first: BackupId) {
        self.reversal.along_with = Some(first);
    }

    /// The newest backup that it takes back.
    pub fn newest_reverted(&self) -> Option<BackupId> {
        self.reversal.reverts.last().copied()
    }

    /// What it does: to files, parents first, and then to repositories and databases.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// Whether it changes a file at or below `path`.
    pub fn changes(&self, path: &Path) -> bool {
        self.steps.iter().any(|step| step.path.path(&self.store.project).starts_with(path))
    }

    /// What it leaves as it is although that differs, the worst first.
    pub fn leftovers(&self) -> &[Leftover] {
        &self.leftovers
    }

    /// What else a person should know before agreeing, a sentence each.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// What a person can do about the leftovers, if anything.
    pub fn advice(&self) -> Option<&'static str> {
        report::advice(&self.leftovers)
    }

    /// Whether a backup was compared with the present, and not with the end of its command.
    pub fn is_against_present(&self) -> bool {
        self.is_against_present
    }

    /// Whether repeating it would go further back.
    pub fn is_an_undo(&self) -> bool {
        matches!(self.origin, Origin::Undo { .. })
    }

    /// Whether it would do nothing.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Whether it would revert all that may be the commands' doing.
    pub fn is_complete(&self) -> bool {
        !self.leftovers.iter().any(|leftover| leftover.why.is_a_failure())
    }

    /// Whether stopping a program or passing `--force` would restore more.
    fn can_be_forced(&self) -> bool {
        self.leftovers.iter().any(|leftover| leftover.why.can_be_overcome())
    }
}
