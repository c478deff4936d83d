//! A restore, from showing its plan to recording it.

use std::process::ExitCode;

use termaxa_audit::{Change as Noted, Decision, Source};
use termaxa_insure::{BackupId, EditKind, Obstacle, Restore};
use termaxa_preview::counted;

use super::{Consent, Shelf};
use crate::exit::Exit;
use crate::out::{BAD, DIM, GOOD, WARN, confirm, note, printable, say};

/// How many lines of one kind are shown before a question. `--dry-run` shows them all.
const SHOWN: usize = 30;

impl Shelf {
    /// Shows a restore, asks, applies it and records it. It exits 1 if it is declined or incomplete.
    pub(crate) fn carry_out(
        &self,
        restore: Restore<'_>,
        of: BackupId,
        command: &str,
        consent: &Consent,
    ) -> Exit {
        let edits = restore
            .edits_in_brief()
            .map(|edit| Noted::new(verb(edit.kind), self.shown(&edit.path, edit.is_directory)));
        let others =
            restore.other_edits().into_iter().map(|line| Noted::new("also", printable(&line)));
        let changes: Vec<_> = edits.chain(others).collect();
        let limit = if consent.dry_run { usize::MAX } else { SHOWN };
        list(changes.iter().map(|change| format!("{:<10} {}", change.how, change.what)), limit);
        self.show_obstacles(&restore, limit);

        let is_complete = restore.is_complete();
        let status =
            |is_complete| Ok(if is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        if restore.is_empty() {
            say!(
                "{}",
                if is_complete { "There is nothing to restore." } else { "Nothing was restored." }
            );
            return status(is_complete);
        }
        let amount = counted(changes.len() as u64, "change");
        if consent.dry_run {
            return status(true);
        }
        if !consent.yes && !confirm(&format!("Make {amount}?")) {
            note!("Nothing was restored. Answer y, or pass --yes.");
            return status(false);
        }
        let restored = restore.apply()?;
        for path in &restored.overtaken {
            say!(
                "  {WARN}{:<10}{WARN:#} {}: changed just now, so left as it is",
                "conflict",
                self.shown(path, false)
            );
        }
        let is_complete = is_complete && restored.overtaken.is_empty();
        let verdict = if is_complete {
            format!("{GOOD}✓{GOOD:#} Restored")
        } else {
            format!("{WARN}Partly restored{WARN:#}")
        };
        say!("{verdict}. To take this back: termaxa rollback {}", restored.safety);

        let mut record = self.state.event(Source::Restore, Decision::Restored, command);
        record.reason = if is_complete { amount } else { format!("{amount}, and some left out") };
        (record.restored, record.backup) =
            (Some(of.to_string()), Some(restored.safety.to_string()));
        record.changes = changes;
        self.state.log().append(record)?;
        status(is_complete)
    }

    fn show_obstacles(&self, restore: &Restore<'_>, limit: usize) {
        let label = |why| match why {
            Obstacle::Unattributed => format!("{DIM}{:<10}{DIM:#}", "keep"),
            Obstacle::NotSaved(_) => format!("{BAD}{:<10}{BAD:#}", "lost"),
            _ => format!("{WARN}{:<10}{WARN:#}", "conflict"),
        };
        let mut skipped = restore.skipped().to_vec();
        skipped.sort_by_key(|it| it.why == Obstacle::Unattributed);
        list(
            skipped
                .iter()
                .map(|it| format!("{} {}: {}", label(it.why), self.shown(&it.path, false), it.why)),
            limit,
        );
        let conflicts = restore.other_conflicts();
        list(
            conflicts
                .iter()
                .map(|line| format!("{} {}", label(Obstacle::LaterWork), printable(line))),
            limit,
        );
        let any = |why| skipped.iter().any(|it| it.why == why);
        if any(Obstacle::Unattributed) {
            say!("To revert what is kept too, name its path or pass --force.");
        } else if any(Obstacle::LaterWork) {
            say!("Later work is kept. --force overwrites it, after backing it up.");
        }
    }
}

fn verb(kind: EditKind) -> &'static str {
    match kind {
        EditKind::Recreate => "bring back",
        EditKind::Remove => "remove",
        EditKind::Retouch => "attributes",
        _ => "overwrite",
    }
}

fn list(lines: impl ExactSizeIterator<Item = String>, limit: usize) {
    let more = lines.len().saturating_sub(limit);
    lines.take(limit).for_each(|line| say!("  {line}"));
    if more > 0 {
        say!("  {DIM}and {more} more, which --dry-run lists{DIM:#}");
    }
}
