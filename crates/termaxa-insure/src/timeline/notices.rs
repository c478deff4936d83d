//! What an agent is to be told: the user has taken back work that it believes to be there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::disk::{self, Durability};
use crate::error::{Result, if_sound};
use crate::stored::format;
use crate::{Backup, Edit, EditKind, Store};

/// How many changes a notice names.
const NAMED: usize = 20;
/// A redo names an undo, which names calls, and so on. Past this depth nobody is told.
const MAX_DEPTH: usize = 8;

impl Store {
    /// What the user has restored since the session was last told, as a message for the model. With
    /// nothing to tell, this costs one `open`.
    pub fn take_notice(&self, session: &str) -> Result<Option<String>> {
        let file = self.notice_file(session);
        let Some(mut changes) = if_sound(format::load::<Vec<String>>(&file))?.flatten() else {
            return Ok(None);
        };
        disk::remove(&file)?;
        if changes.len() > NAMED {
            let more = changes.split_off(NAMED).len();
            changes.push(format!("and {more} more"));
        }
        Ok(Some(format!(
            "The user has used Termaxa to restore part of this project, so it is no longer as you left it: {}. \
             Read these again before you rely on them, and do not redo that work unless the user asks.",
            changes.join("; ")
        )))
    }

    /// Leaves a notice for each session whose work the restore with this safety backup changed.
    pub(crate) fn leave_notices(&self, safety: &Backup, edits: &[Edit]) -> Result<()> {
        for session in self.sessions_behind(safety)? {
            let file = self.notice_file(&session);
            let mut changes: Vec<String> =
                if_sound(format::load(&file))?.flatten().unwrap_or_default();
            changes.extend(edits.iter().map(describe));
            format::save(&file, &changes, Durability::Cached)?;
        }
        Ok(())
    }

    fn sessions_behind(&self, restore: &Backup) -> Result<BTreeSet<String>> {
        let mut sessions = BTreeSet::new();
        let mut ids = restore.reversal().unwrap_or_default().reverts;
        for _ in 0..MAX_DEPTH {
            for backup in self.load_all(std::mem::take(&mut ids))? {
                ids.extend(backup.reversal().unwrap_or_default().reverts);
                sessions.extend(backup.session);
            }
        }
        // A file that is restored by name reverts no call, and concerns whoever worked here last.
        if sessions.is_empty() {
            for id in self.ids()?.into_iter().rev().take(MAX_DEPTH) {
                sessions.extend(self.load_if_sound(id)?.and_then(|backup| backup.session));
            }
        }
        Ok(sessions)
    }

    fn notice_file(&self, session: &str) -> PathBuf {
        self.sessions().join(disk::name_for(session)).with_extension("notice")
    }
}

fn describe(edit: &Edit) -> String {
    let what = &edit.what;
    match edit.kind {
        EditKind::BringBack | EditKind::MoveBack => format!("{what} is back"),
        EditKind::Remove => format!("{what} was removed"),
        EditKind::Overwrite | EditKind::Merge | EditKind::Attributes => {
            format!("{what} was changed")
        }
        EditKind::Other => what.clone(),
    }
}
