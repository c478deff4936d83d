//! Showing what a command changed.

use termaxa_cli::Failure;
use termaxa_insure::Changes;
use termaxa_parse::{Redactor, redact};

use super::Backups;
use crate::out::{BAD, BOLD, DIM, GOOD, printable, say};

impl Backups {
    /// One line for each change, then the patch of each text file unless `names_only`.
    pub(crate) fn show_changes(&self, changes: &Changes, names_only: bool) -> Result<(), Failure> {
        for change in &changes.files {
            let gap = change.not_saved.map(|why| format!("  {BAD}not in the backup: {why}{BAD:#}"));
            let path = self.display_path(&change.path) + if change.is_directory { "/" } else { "" };
            say!("  {:<10} {path}{}", change.kind.as_str(), gap.unwrap_or_default());
        }
        changes.other.iter().for_each(|line| say!("  {}", printable(&redact(line))));
        if changes.is_empty() {
            say!("Nothing changed.");
        }
        for change in changes.files.iter().filter(|_| !names_only) {
            if let Some([old, new]) = self.store.contents(change)? {
                patch(&self.display_path(&change.path), &old, &new);
            }
        }
        Ok(())
    }
}

/// A unified diff, if both sides are text.
fn patch(name: &str, old: &[u8], new: &[u8]) {
    let [Some(old), Some(new)] =
        [old, new].map(|side| str::from_utf8(side).ok().filter(|text| !text.contains('\0')))
    else {
        return;
    };
    let [old, new] = [old, new].map(|text| Redactor::default().redact_file(name.as_ref(), text));
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&old, &new);
    let hunks = diff.unified_diff().to_string();
    if !hunks.is_empty() {
        say!("\n{BOLD}--- a/{name}\n+++ b/{name}{BOLD:#}");
    }
    for line in hunks.lines() {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            Some('@') => DIM,
            _ => anstyle::Style::new(),
        };
        say!("{style}{}{style:#}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
    }
}
