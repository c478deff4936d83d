//! Counting each changed path against the budget, which all of a command's paths share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_parse::{FileOp, World};

use super::Previewer;
use super::tally::{Count, Limits};
use crate::{Access, Extent, PathImpact, Recoverability, Role, Tally, Warning};

/// How much is counted for a refused command, where the count only illustrates the refusal.
const GLANCE_ENTRIES: u64 = 1_000;
const GLANCE_TIME: Duration = Duration::from_millis(100);

/// The folders that hold everyone's home directory.
const HOME_FOLDERS: [&str; 3] = ["/home", "/Users", r"C:\Users"];

/// What the paths so far have taken of the budget.
#[derive(Default)]
pub(super) struct Ledger {
    files: u64,
    bytes: u64,
    entries_counted: u64,
    /// Each path's position in the impact.
    positions: HashMap<PathBuf, usize>,
}

/// More than the budget has room for.
pub(super) struct TooLarge;

impl Previewer<'_> {
    /// Counts a change and adds it, or merges it with an earlier change to the same path.
    pub(super) fn add_path(&mut self, mut change: PathImpact) {
        if let Some(earlier) = self.earlier_change(&change.path) {
            if change.role != Role::Changed && earlier.role == Role::Changed {
                return;
            }
            let is_wider = change.extent == Extent::Tree && earlier.extent == Extent::Entry;
            if severity(&change) <= severity(earlier) && !is_wider {
                return;
            }
            if earlier.extent == Extent::Tree {
                change.extent = Extent::Tree;
            }
        }
        let mut limits = self.limits_for(&change);
        let mut count = Count::of(&change.path, change.extent, &limits, self.machine);
        let destroys = matches!(change.op, FileOp::Delete | FileOp::Replace);
        // To learn whether a file can be cloned takes a trial, so that waits until it matters.
        if destroys && change.role == Role::Changed && count.tally.bytes > limits.bytes {
            limits.allows_clones = true;
            count = Count::of(&change.path, change.extent, &limits, self.machine);
        }
        self.ledger.entries_counted += count.tally.entries();
        change.tally = count.tally;
        change.recoverability = self.recoverability(&change, &count, &limits);
        if destroys {
            change.warnings = self.warnings(&change.path, &count);
            for folder in &count.rebuildable {
                self.salvage_from(folder);
            }
        }
        if change.recoverability == Recoverability::Insurable && !self.is_paid_for(&change) {
            self.ledger.files += count.tally.files;
            self.ledger.bytes += count.bytes_to_copy();
        }
        self.record(change);
    }

    /// Adds a change that will not be copied, and so need not be counted.
    pub(super) fn add_uncopied(&mut self, mut change: PathImpact) {
        if self.earlier_change(&change.path).is_none() {
            change.tally = Tally { stopped: true, ..Tally::default() };
            change.recoverability = Recoverability::Unknown;
            self.record(change);
        }
    }

    /// Charges all at and under `path` to the budget, if a precaution may take that much.
    pub(super) fn try_to_afford(&mut self, path: &Path) -> Result<(), TooLarge> {
        let limits = self.limits_for_precaution();
        let count = Count::of(path, Extent::Tree, &limits, self.machine);
        let tally = count.tally;
        if tally.stopped || limits.is_exceeded_by(&count) {
            return Err(TooLarge);
        }
        self.ledger.files += tally.files;
        self.ledger.bytes += tally.bytes;
        Ok(())
    }

    /// When to stop walking directories.
    pub(super) fn counting_deadline(&self) -> Instant {
        match self.access {
            Access::Static => self.budget.deadline.min(Instant::now() + GLANCE_TIME),
            _ => self.budget.deadline,
        }
    }

    fn record(&mut self, change: PathImpact) {
        match self.ledger.positions.get(&change.path) {
            Some(&position) => self.impact.paths[position] = change,
            None => {
                self.ledger.positions.insert(change.path.clone(), self.impact.paths.len());
                self.impact.paths.push(change);
            }
        }
    }

    fn earlier_change(&self, path: &Path) -> Option<&PathImpact> {
        let position = self.ledger.positions.get(path)?;
        self.impact.paths.get(*position)
    }

    /// Whether an earlier tree that will be saved is, or holds, the changed path.
    fn is_paid_for(&self, change: &PathImpact) -> bool {
        // A tree is counted without its rebuildable folders, which is where precautions lie.
        if change.role != Role::Changed {
            return false;
        }
        for ancestor in change.path.ancestors() {
            if let Some(earlier) = self.earlier_change(ancestor)
                && earlier.extent == Extent::Tree
                && earlier.recoverability == Recoverability::Insurable
            {
                return true;
            }
        }
        false
    }

    /// What is left of the budget for a change.
    fn limits_for(&self, change: &PathImpact) -> Limits {
        if change.role != Role::Changed {
            return self.limits_for_precaution();
        }
        let mut limits = Limits {
            files: self.budget.files,
            bytes: self.budget.bytes,
            entries: u64::MAX,
            deadline: self.counting_deadline(),
            allows_clones: false,
        };
        if !self.is_paid_for(change) {
            limits.files = limits.files.saturating_sub(self.ledger.files);
            limits.bytes = limits.bytes.saturating_sub(self.ledger.bytes);
        }
        if matches!(self.access, Access::Static) {
            limits.entries = GLANCE_ENTRIES.saturating_sub(self.ledger.entries_counted);
        }
        limits
    }

    /// A precaution is a copy of something that the command is not known to destroy. Together they
    /// leave half of the budget, so that they cannot crowd out the project's checkpoint.
    fn limits_for_precaution(&self) -> Limits {
        Limits {
            files: (self.budget.files / 2).saturating_sub(self.ledger.files),
            bytes: (self.budget.bytes / 2).saturating_sub(self.ledger.bytes),
            entries: u64::MAX,
            deadline: self.budget.deadline,
            allows_clones: false,
        }
    }

    fn recoverability(
        &self,
        change: &PathImpact,
        count: &Count,
        limits: &Limits,
    ) -> Recoverability {
        let tally = change.tally;
        if tally.is_empty() {
            return Recoverability::NothingToLose;
        }
        let is_too_large = limits.is_exceeded_by(count);
        if !is_too_large && !tally.stopped {
            return Recoverability::Insurable;
        }
        let was_only_glanced_at = matches!(self.access, Access::Static) && !is_too_large;
        // A move loses nothing, and a partial change may lose very little of what was counted.
        let may_lose_little = change.partial || change.op == FileOp::Move;
        let is_worth_an_ask = match change.role {
            Role::Changed => true,
            // A repository or a server's data is work, but a huge file in scratch seldom is.
            Role::Salvaged => tally.directories > 0,
            Role::AtRisk => false,
        };
        if was_only_glanced_at || may_lose_little || !is_worth_an_ask {
            Recoverability::Unknown
        } else {
            Recoverability::OverBudget
        }
    }

    fn warnings(&self, path: &Path, count: &Count) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if let Some(project) = &self.machine.layout().project
            && self.machine.workspace(path).is_none()
        {
            warnings.push(Warning::OutsideProject(project.clone()));
        }
        let is_a_home = HOME_FOLDERS.iter().any(|homes| path.parent() == Some(Path::new(homes)));
        if is_a_home || self.machine.is_too_wide(path) {
            warnings.push(Warning::HomeDirectory);
        }
        let credentials = count.credentials();
        if !credentials.is_empty() {
            warnings.push(Warning::Credentials(credentials));
        }
        warnings
    }
}

/// Which of two changes to one path a person would rather be told about: one that is sure to reach
/// the whole path, and then the one that loses more.
fn severity(change: &PathImpact) -> (bool, u8) {
    let rank = match change.op {
        FileOp::Delete => 5,
        FileOp::Replace => 4,
        FileOp::Move => 3,
        FileOp::Edit => 2,
        FileOp::Chmod => 1,
        _ => 0,
    };
    (!change.partial, rank)
}
