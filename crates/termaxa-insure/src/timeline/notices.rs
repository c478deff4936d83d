//! What an agent is to be told: the user has taken back work that it believes to be there.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::{self, Durability};
use crate::error::Result;
use crate::stored::format;
use crate::{Backup, Edit, EditKind, Store};

/// How many changes a notice names.
const NAMED: usize = 20;
/// A redo names an undo, which names calls, and so on. Past this depth nobody is told.
const MAX_DEPTH: usize = 8;

/// The latest restore's changes come first.
type Notice = Vec<Change>;

#[derive(Serialize, Deserialize)]
struct Change {
    /// The agent may be in another project when it is told.
    project: String,
    subject: String,
    description: String,
}

impl Store {
    /// What the user has restored since the session was last told, as a message for the model. With
    /// nothing to tell, this costs one `open`.
    pub fn take_notice(&self, session: &str) -> Result<Option<String>> {
        let file = self.notice_file(session);
        let Some(notice) = format::load_if_sound::<Notice>(&file)? else { return Ok(None) };
        disk::remove(&file)?;
        let mut changes = Vec::new();
        for Change { project, description, .. } in notice {
            if self.project == Path::new(&project) {
                changes.push(description);
            } else {
                changes.push(format!("in {project}, {description}"));
            }
        }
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
        let project = self.project.to_string_lossy();
        let subjects: HashSet<&String> = edits.iter().map(|edit| &edit.what).collect();
        for session in self.sessions_behind(safety)? {
            let file = self.notice_file(&session);
            let mut notice = Notice::new();
            for edit in edits {
                notice.push(Change {
                    project: project.to_string(),
                    subject: edit.what.clone(),
                    description: describe(edit),
                });
            }
            // What an earlier restore did to the same file is no longer true.
            for earlier in format::load_if_sound::<Notice>(&file)?.unwrap_or_default() {
                if earlier.project != project || !subjects.contains(&earlier.subject) {
                    notice.push(earlier);
                }
            }
            format::save(&file, &notice, Durability::Cached)?;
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
        self.shared_sessions().join(disk::name_for(session)).with_extension("notice")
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
