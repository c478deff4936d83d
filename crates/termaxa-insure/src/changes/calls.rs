//! Which backup belongs to which tool call, from the call's start until its end is reported.

use std::path::PathBuf;

use crate::disk::{self, Durability, Lock};
use crate::error::{Result, if_sound};
use crate::stored::format;
use crate::{BackupId, Store};

/// A key that repeats without ever being reported must not pile up ids.
const MAX_WAITING: usize = 16;

impl Store {
    pub(crate) fn await_call(&self, call: &str, id: BackupId) -> Result<()> {
        self.edit_call(call, |waiting| {
            waiting.push(id);
            waiting.drain(..waiting.len().saturating_sub(MAX_WAITING));
        })
    }

    /// Takes the newest backup that waits under this key: an older one is likelier to have been declined.
    pub(crate) fn claim_call(&self, call: &str) -> Result<Option<BackupId>> {
        if self.awaits_call(call) { self.edit_call(call, Vec::pop) } else { Ok(None) }
    }

    /// Whether a backup waits for the end of the call with this key.
    pub fn awaits_call(&self, call: &str) -> bool {
        self.call_file(call).exists()
    }

    /// Whether the backup `id` still waits for the end of the call with this key.
    pub(crate) fn awaits(&self, call: &str, id: BackupId) -> Result<bool> {
        let waiting: Option<Vec<BackupId>> = format::load_if_sound(&self.call_file(call))?;
        Ok(waiting.is_some_and(|waiting| waiting.contains(&id)))
    }

    /// Removes the backup of a call that will not run after all.
    pub fn abandon(&self, call: &str) -> Result<()> {
        match self.claim_call(call)? {
            Some(id) => self.drop_idle(id, &self.objects(disk::patiently())?),
            None => Ok(()),
        }
    }

    pub(crate) fn calls(&self) -> PathBuf {
        self.folder.join("calls")
    }

    fn call_file(&self, call: &str) -> PathBuf {
        self.calls().join(self.name_for(call))
    }

    fn edit_call<T>(&self, call: &str, edit: impl FnOnce(&mut Vec<BackupId>) -> T) -> Result<T> {
        let _alone = Lock::exclusive(&self.folder.join("calls.lock"), disk::patiently())?;
        let path = self.call_file(call);
        let mut waiting = if_sound(format::load(&path))?.flatten().unwrap_or_default();
        let result = edit(&mut waiting);
        if waiting.is_empty() {
            disk::remove(&path)?;
        } else {
            format::save(&path, &waiting, Durability::Cached)?;
        }
        Ok(result)
    }
}
