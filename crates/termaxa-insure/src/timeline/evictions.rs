//! Remembers which backups retention has removed, so that a span with a gap can say so.

use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::disk::{self, Durability, change};
use crate::error::Result;
use crate::{Backup, BackupId, Origin, Store, sys};

/// Past this size, the older half of the list is forgotten.
const MAX_BYTES: usize = 1 << 20;

/// What is left of a backup whose command changed something, or may have.
#[derive(Serialize, Deserialize)]
pub(super) struct Eviction {
    pub(super) id: BackupId,
    pub(super) time: SystemTime,
    pub(super) session: Option<String>,
    pub(super) turn: BackupId,
}

impl Store {
    pub(crate) fn note_eviction(&self, backup: &Backup) -> Result<()> {
        let is_agents_work = backup.origin == Origin::Command || backup.origin.is_a_turn();
        if !is_agents_work || backup.changed_nothing() {
            return Ok(());
        }
        let eviction = Eviction {
            id: backup.id,
            time: backup.time(),
            session: backup.session.clone(),
            turn: backup.turn.unwrap_or(backup.id),
        };
        let mut line = serde_json::to_vec(&eviction).unwrap_or_default();
        line.push(b'\n');
        let path = self.evictions_file();
        let size = change(&path, || {
            let mut file = sys::private_file().create(true).append(true).open(&path)?;
            file.write_all(&line)?;
            Ok(file.metadata()?.len())
        })?;
        if size > MAX_BYTES as u64 {
            let all = disk::read(&path)?.unwrap_or_default();
            disk::replace(&path, &all[all.len() / 2..], Durability::Cached)?;
        }
        Ok(())
    }

    pub(super) fn evictions(&self) -> Result<Vec<Eviction>> {
        let bytes = disk::read(&self.evictions_file())?.unwrap_or_default();
        Ok(bytes.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice).collect())
    }

    fn evictions_file(&self) -> PathBuf {
        self.folder.join("evictions")
    }
}
