//! The last stage, after a call has run: record what it changed, and warn of what it destroyed.

use std::path::{Path, PathBuf};

use termaxa_audit::{Change, Decision, Project, Record, Source, printable, redact};
use termaxa_harness::{Asking, EntryPoint, Receipt};
use termaxa_insure::Finished;
use termaxa_policy::POLICY_PATH;

use super::Gate;
use super::uninsured::INCOMPLETE_CHECKPOINTS;
use crate::failure::Failure;

/// How many lost files a warning names.
const MAX_NAMED_FILES: usize = 5;

impl Gate<'_> {
    /// Records the end of the call. Returns what the user must hear at once, if anything.
    pub fn finish(&self, receipt: Receipt) -> Result<Option<String>, Failure> {
        let state = self.context.state()?;
        if self.caller.entry_point == EntryPoint::Hook {
            // If the command went past the shims, its pass must not wait there for another.
            self.take_handover(&state);
        }
        let mut record = self.blank_record(Source::Post, Decision::Executed);
        record.exit_code = receipt.exit_code;
        // The call has run, so it is recorded even if the comparison fails.
        let warning = self.review_changes(&state, receipt, &mut record);
        state.log().append(record)?;
        self.forgive_attempt(&state)?;
        if self.caller.asking == Asking::Person {
            self.confirm_what_was_asked(&state)?;
        } else if self.caller.can_ask() {
            state.approvals().confirm_only(&self.identity(), INCOMPLETE_CHECKPOINTS)?;
        }
        warning
    }

    /// Notes in `record` what the call changed, and returns the warning that this calls for.
    fn review_changes(
        &self,
        state: &Project,
        receipt: Receipt,
        record: &mut Record,
    ) -> Result<Option<String>, Failure> {
        let Some(finished) = self.compare_with_backup(state, receipt)? else { return Ok(None) };
        self.note_remotes_after(state)?;
        record.backup = Some(finished.backup.id.to_string());
        for change in &finished.changes.files {
            record.changes.push(Change::new(change.kind.as_str(), self.display_path(&change.path)));
        }
        for line in &finished.changes.other {
            record.changes.push(Change::new("changed", line));
        }

        let mut sentences = self.losses(&finished);
        if self.changed_the_policy(&finished) {
            state.log().append(self.blank_record(Source::Policy, Decision::Changed))?;
            sentences.push(
                "The policy changed while that command ran. The user should review it.".to_owned(),
            );
        }
        if sentences.is_empty() {
            return Ok(None);
        }
        sentences.extend(way_back(&finished));
        Ok(Some(printable(&redact(&sentences.join(" "))).into_owned()))
    }

    fn losses(&self, finished: &Finished) -> Vec<String> {
        let mut sentences = Vec::new();
        if !finished.lost.is_empty() {
            let names = self.name_some(&finished.lost);
            sentences
                .push(format!("That command deleted content that existed nowhere else: {names}."));
        }
        if !finished.beyond_help.is_empty() {
            let names = self.name_some(&finished.beyond_help);
            sentences
                .push(format!("That command destroyed what its backup does NOT hold: {names}."));
        }
        sentences
    }

    fn changed_the_policy(&self, finished: &Finished) -> bool {
        let Some(root) = self.context.root() else { return false };
        let policy = root.join(POLICY_PATH);
        finished.changes.files.iter().any(|change| change.path == policy)
    }

    fn name_some(&self, paths: &[PathBuf]) -> String {
        let mut names: Vec<_> =
            paths.iter().take(MAX_NAMED_FILES).map(|path| self.display_path(path)).collect();
        if paths.len() > MAX_NAMED_FILES {
            names.push(format!("and {} more", paths.len() - MAX_NAMED_FILES));
        }
        names.join(", ")
    }

    /// A path relative to the project, if it is in it.
    fn display_path(&self, path: &Path) -> String {
        let relative = self.context.root().and_then(|root| path.strip_prefix(root).ok());
        relative.unwrap_or(path).display().to_string()
    }
}

fn way_back(finished: &Finished) -> Option<String> {
    let is_anything_saved = finished.changes.files.iter().any(|change| change.not_saved.is_none());
    if !is_anything_saved {
        return None;
    }
    let rollback = format!("`termaxa rollback {}`", finished.backup.id);
    if finished.beyond_help.is_empty() {
        Some(format!("The way back is {rollback}."))
    } else {
        Some(format!("The way back to the rest is {rollback}."))
    }
}
