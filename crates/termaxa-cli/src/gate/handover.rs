//! Under `wrap`, an agent that also has a hook brings each command twice.
//!
//! The hook's verdict stands, since it may have asked a person. So the hook leaves a pass, an empty
//! file named after the command, and the shim lets that one command through once.

use std::fs;
use std::path::PathBuf;

use termaxa_audit::Project;
use termaxa_parse::Call;

use super::Gate;

const FOLDER: &str = "handed-over";

impl Gate<'_> {
    /// Leaves a pass. Without one the shim judges the command again, so a failure here is safe.
    pub(super) fn leave_handover(&self, state: &Project) {
        let Some(pass) = self.handover_path(state) else { return };
        if state.folder(FOLDER).is_ok() {
            _ = fs::write(pass, "");
        }
    }

    /// Uses up this command's pass. Returns whether there was one.
    pub(super) fn take_handover(&self, state: &Project) -> bool {
        let Some(pass) = self.handover_path(state) else { return false };
        fs::remove_file(pass).is_ok()
    }

    /// The same at a hook and at a shim. `None` unless this is a command under `wrap`.
    fn handover_path(&self, state: &Project) -> Option<PathBuf> {
        let wrap_session = self.caller.wrap_session.as_ref()?;
        let Call::Shell { command, .. } = self.call else { return None };
        let name = blake3::hash(format!("{wrap_session:?} {command}").as_bytes()).to_hex();
        Some(state.path().join(FOLDER).join(name.as_str()))
    }
}
