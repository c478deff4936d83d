//! The second pass of a scan: which files there is room for, and in what order they are read.

use std::cmp::Reverse;

use termaxa_preview::Budget;

use super::draft::{Need, Unread};
use crate::committed::Committed;
use crate::stored::{Omission, Totals};
use crate::{Store, sys};

/// A file this large waits until the smaller ones are safe.
pub(super) const LARGE: u64 = termaxa_preview::LARGE_FILE_BYTES;
/// Past this many left-out files, a checkpoint stops looking after each one.
pub(crate) const MANY_LEFT_OUT: u64 = termaxa_preview::MOST_CLONES;

/// The room that saving a command's targets leaves on the disk.
const RESERVE_AFTER_TARGETS: u64 = 32 << 20;
/// The room that saving anything else leaves. That is a precaution, and must not starve the command.
const RESERVE: u64 = 1 << 30;

/// How much one scan may read.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    /// The bytes that the disk can spare.
    pub(crate) room: u64,
    room_for_targets: u64,
}

impl Allowance {
    /// Without a budget, which is how a restore saves what it overwrites, every file is a target.
    pub(crate) fn new(store: &Store, budget: Option<&Budget>) -> Self {
        let free = sys::disk_space(&store.folder).map_or(u64::MAX, |disk| disk.free);
        // On a small disk a reserve is half of what is free, so that something can always be saved.
        let room_for_targets = free - RESERVE_AFTER_TARGETS.min(free / 2);
        let Some(budget) = budget else {
            let room = room_for_targets;
            return Self { files: u64::MAX, bytes: u64::MAX, room, room_for_targets };
        };
        let room = free - RESERVE.min(free / 2);
        Self { files: budget.files, bytes: budget.bytes, room, room_for_targets }
    }

    /// Whether a snapshot of this size leaves too little to be worth offering to left-out files.
    pub(super) fn is_nearly_filled_by(&self, saved: Totals) -> bool {
        let limit = self.bytes.min(self.room);
        let spare_bytes = limit.saturating_sub(saved.bytes);
        let spare_files = self.files.saturating_sub(saved.files);
        spare_bytes < LARGE.max(limit / 4) || spare_files <= self.files / 4
    }

    /// Puts the files in the order of their worth, and drops those for which there is no room.
    /// `saved` is what the snapshot holds without them.
    ///
    /// The budget bounds what one backup reads. A file that was left out before is taken up only
    /// while the whole snapshot fits in it too, so that a huge data folder is not copied bit by bit.
    pub(super) fn admit(self, files: &mut Vec<&mut Unread>, mut saved: Totals, store: &Store) {
        self.sort_by_worth(files, store);
        let mut left = self;
        // Reading a file again adds nothing to the store, and takes no new file's place.
        let mut bytes_to_check = self.bytes;
        files.retain_mut(|file| {
            let cost = cost(file);
            if file.need == Need::Doubted {
                let fits = cost <= bytes_to_check;
                if fits {
                    bytes_to_check -= cost;
                }
                return fits;
            }
            if let Some(why) = self.refusal(file, cost, left, saved) {
                file.omit(why);
                return false;
            }
            left.spend(cost);
            saved.files += 1;
            saved.bytes += cost;
            true
        });
    }

    pub(crate) fn spend(&mut self, bytes_of_one_file: u64) {
        self.files -= 1;
        self.bytes -= bytes_of_one_file;
        self.room = self.room.saturating_sub(bytes_of_one_file);
        self.room_for_targets = self.room_for_targets.saturating_sub(bytes_of_one_file);
    }

    fn refusal(&self, file: &Unread, cost: u64, left: Self, saved: Totals) -> Option<Omission> {
        let has_outgrown_budget =
            matches!(file.need, Need::Grown { .. }) && file.stat.size > self.bytes;
        if left.files == 0 || cost > left.bytes || has_outgrown_budget {
            return Some(Omission::OverBudget);
        }
        if file.need == Need::LeftOutBefore && !file.is_target {
            let whole = saved.bytes.saturating_add(cost);
            if whole > self.bytes || saved.files >= self.files {
                return Some(Omission::OverBudget);
            }
            if whole > self.room {
                return Some(Omission::NoSpace);
            }
        }
        let room = if file.is_target { left.room_for_targets } else { left.room };
        if cost > room {
            return Some(Omission::NoSpace);
        }
        None
    }

    /// Targets come first, then work that git does not hold: small before large, and new before old.
    fn sort_by_worth(&self, files: &mut [&mut Unread], store: &Store) {
        // Git is slow to open, and its word matters only if changed files compete for the room.
        let mut changed = Totals::default();
        for file in files.iter().filter(|file| file.need == Need::Changed) {
            changed.files += 1;
            changed.bytes += cost(file);
        }
        let is_tight = changed.files > self.files || changed.bytes > self.bytes.min(self.room);
        let git =
            if is_tight && changed.files > 1 { Committed::open(&store.project) } else { None };
        files.sort_by_cached_key(|file| {
            let is_in_git = git.as_ref().is_some_and(|git| git.is_clean(&file.path, &file.stat));
            (
                file.need == Need::Doubted,
                !file.is_target,
                file.need == Need::LeftOutBefore,
                is_in_git,
                cost(file) > LARGE,
                Reverse(file.stat.modified.0),
            )
        });
    }
}

/// The bytes that reading a file would take: not its holes, nor what a log had before.
pub(super) fn cost(file: &Unread) -> u64 {
    if let Need::Grown { size, .. } = file.need {
        return file.stat.size - size;
    }
    if file.stat.sparse
        && let Ok(opened) = sys::open_file(&file.path)
        && let Some(extents) = sys::extents(&opened, file.stat.size)
    {
        return extents.iter().map(|extent| extent.end - extent.start).sum();
    }
    file.stat.size
}
