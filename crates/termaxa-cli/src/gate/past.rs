//! What agents did earlier: which remotes they added, when their calls ran, and what they edited.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use termaxa_audit::{Decision, Source, Timestamp};
use termaxa_insure::{Backup, ChangeKind, Store};
use termaxa_preview::Past;

use crate::context::Context;

/// How many of the session's latest backups are searched for its edits of a file.
const BACKUPS_SEARCHED: usize = 200;
/// The store keeps no comparable copy of a larger file.
const COMPARED_BYTES: u64 = 8 << 20;

/// Answers from the project's state. Nothing is opened before the first question, and state that
/// cannot be read gives the answer that leads to an ask.
pub(super) struct Recollection<'a> {
    context: &'a Context,
    session: Option<&'a str>,
    /// When each of the session's finished calls began and ended.
    runs: OnceCell<Vec<(Timestamp, Timestamp)>>,
    /// The session's backups of named files, newest first.
    edits: OnceCell<Vec<Backup>>,
}

impl<'a> Recollection<'a> {
    pub(super) fn new(context: &'a Context, session: Option<&'a str>) -> Self {
        Self { context, session, runs: OnceCell::new(), edits: OnceCell::new() }
    }

    fn find_runs(&self) -> Option<Vec<(Timestamp, Timestamp)>> {
        let entries = self.context.log().ok()?.session(self.session?).ok()?.entries;
        let mut began = HashMap::new();
        let mut runs = Vec::new();
        for entry in entries {
            let record = entry.record;
            let call = record.call_id.unwrap_or(record.command);
            if record.decision == Decision::Executed {
                runs.extend(began.remove(&call).map(|start| (start, record.at)));
            } else if matches!(record.source, Source::Hook | Source::Run) {
                began.insert(call, record.at);
            }
        }
        Some(runs)
    }

    fn store(&self) -> Option<Store> {
        let Ok(Some(state)) = self.context.known_state() else { return None };
        self.context.store(&state).ok()
    }

    /// What changes under a checkpoint may be a stash or a merge, and so is nobody's own edit.
    fn find_edits(&self, store: &Store) -> Option<Vec<Backup>> {
        let session = self.session?;
        let newest_first = store.list().ok()?.into_iter().rev();
        let edits = newest_first.filter(|backup| {
            backup.session.as_deref() == Some(session)
                && !backup.checkpoint
                && backup.outcome.is_some()
        });
        Some(edits.take(BACKUPS_SEARCHED).collect())
    }

    /// Walks back through the session's edits of `file`, for as long as each left it as the next
    /// one found it. Where they do not join up, somebody else has changed it.
    fn find_versions(&self, file: &Path) -> Option<Vec<Vec<u8>>> {
        let metadata = file.symlink_metadata().ok()?;
        if !metadata.is_file() || metadata.len() > COMPARED_BYTES {
            return None;
        }
        let store = self.store()?;
        let present = fs::read(file).ok()?;
        let mut versions = Vec::new();
        for backup in self.edits.get_or_init(|| self.find_edits(&store).unwrap_or_default()) {
            let changes = store.changes(backup).ok()?.files;
            let Some(change) = changes.iter().find(|change| change.path == file) else { continue };
            let [before, after] = store.contents(change).ok()??;
            // A call that also removed a file may have moved that one's content here.
            let may_be_a_move = changes.iter().any(|other| other.kind == ChangeKind::Deleted);
            let next_version = versions.last().unwrap_or(&present);
            if may_be_a_move || after != *next_version {
                break;
            }
            versions.push(before);
        }
        Some(versions)
    }
}

impl Past for Recollection<'_> {
    fn added_remote(&self, address: &str) -> bool {
        match self.context.known_state() {
            Ok(Some(state)) => state.remote_origins().is_agents(address).unwrap_or(true),
            Ok(None) => false,
            Err(_) => true,
        }
    }

    fn was_running_at(&self, moment: SystemTime, give_or_take: Duration) -> bool {
        let earliest = Timestamp::from(moment - give_or_take);
        let latest = Timestamp::from(moment + give_or_take);
        let runs = self.runs.get_or_init(|| self.find_runs().unwrap_or_default());
        runs.iter().any(|(start, end)| *start <= latest && earliest <= *end)
    }

    fn earlier_versions(&self, file: &Path) -> Vec<Vec<u8>> {
        self.find_versions(file).unwrap_or_default()
    }
}
