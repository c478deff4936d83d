//! The file that keeps a watcher alive. A session has at most one, and it names the call.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use termaxa_audit::Project;
use termaxa_harness::Caller;

use crate::failure::Failure;

const FOLDER: &str = "watchers";
/// The most watchers in one project. The oldest makes room.
const MAX_TICKETS: usize = 4;
/// A call that comes this soon after an ask was announced together with it.
const BATCH_TIME: Duration = Duration::from_secs(2);

pub(super) struct Ticket {
    state: Project,
    path: PathBuf,
}

impl Ticket {
    /// The place of the ticket of the caller's session, whether or not there is one.
    pub(super) fn of(state: &Project, caller: &Caller) -> Self {
        let name = digest(caller.session.as_deref().unwrap_or_default());
        Self { state: state.clone(), path: state.path().join(FOLDER).join(name) }
    }

    /// Makes it out to the call with this key, which ends any earlier watcher of the session.
    pub(super) fn issue(&self, call: &str) -> Result<(), Failure> {
        let mut others = Vec::new();
        for entry in fs::read_dir(self.state.folder(FOLDER)?)?.flatten() {
            let issued = entry.metadata().and_then(|metadata| metadata.modified()).ok();
            if entry.path() != self.path {
                others.push((issued, entry.path()));
            }
        }
        others.sort_unstable();
        for (_, path) in others.iter().rev().skip(MAX_TICKETS - 1) {
            _ = fs::remove_file(path);
        }
        Ok(fs::write(&self.path, digest(call))?)
    }

    pub(super) fn is_for(&self, call: &str) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|named| named == digest(call))
    }

    pub(super) fn is_new(&self) -> bool {
        let issued = fs::metadata(&self.path).and_then(|metadata| metadata.modified());
        issued.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < BATCH_TIME))
    }

    pub(super) fn remove(&self) {
        _ = fs::remove_file(&self.path);
    }
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
