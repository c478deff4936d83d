//! Calls that cross from one project into another.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::call::digest;
use crate::{Home, Project, Result, disk};

/// Past this many the oldest is forgotten. Its backup can still be rolled back by its id.
const BACKUPS_LIMIT: usize = 500;
/// Calls that were declined never end, so the oldest makes room.
const DEPARTURES_LIMIT: usize = 32;

/// A backup that concerns one project, and lies in the store of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BackupElsewhere {
    /// The id of the project that holds it.
    pub holder: String,
    /// The backup's id.
    pub backup: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct BackupsFile {
    backups: Vec<BackupElsewhere>,
}

/// Where each call began that may end in another project, by the digest of its key.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct DeparturesFile {
    departures: Vec<(u64, PathBuf)>,
}

impl Project {
    /// Notes that `holder` has a backup that `undo` should find from this project too.
    pub fn note_backup_elsewhere(&self, holder: &Project, backup: &str) -> Result<()> {
        let note = BackupElsewhere { holder: holder.id.clone(), backup: backup.to_owned() };
        disk::update(&self.backups_elsewhere_path(), |file: &mut BackupsFile| {
            disk::push_bounded(&mut file.backups, note.clone(), BACKUPS_LIMIT);
        })
    }

    /// The backups so noted, oldest first. Some may have been removed since.
    pub fn backups_elsewhere(&self) -> Result<Vec<BackupElsewhere>> {
        let file: BackupsFile = disk::load(&self.backups_elsewhere_path())?.unwrap_or_default();
        Ok(file.backups)
    }

    fn backups_elsewhere_path(&self) -> PathBuf {
        self.path.join("elsewhere.json")
    }
}

impl Home {
    /// Notes the directory in which the call with this key begins. An agent may report its end from
    /// wherever a `cd` has led, and the end belongs with the beginning.
    pub fn note_departure(&self, call: &str, directory: &Path) -> Result<()> {
        disk::update(&self.departures_path(), |file: &mut DeparturesFile| {
            file.departures.retain(|(key, _)| *key != digest(call));
            let departure = (digest(call), directory.to_owned());
            disk::push_bounded(&mut file.departures, departure, DEPARTURES_LIMIT);
        })
    }

    /// Where the call with this key began, if that was noted. The note is used up.
    pub fn take_departure(&self, call: &str) -> Result<Option<PathBuf>> {
        disk::update(&self.departures_path(), |file: &mut DeparturesFile| {
            let index = file.departures.iter().position(|(key, _)| *key == digest(call))?;
            Some(file.departures.remove(index).1)
        })
    }

    fn departures_path(&self) -> PathBuf {
        self.path().join("calls").join("departures.json")
    }
}
