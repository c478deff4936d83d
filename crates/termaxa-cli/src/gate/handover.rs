//! Under `wrap`, an agent that also has a hook brings each command twice. The hook's verdict stands,
//! since it may have asked a person, and the shim lets that one command through once.

use std::fs;
use std::path::PathBuf;

use termaxa_audit::Project;
use termaxa_harness::Visit;

const FOLDER: &str = "handed-over";

/// Without the note the shim judges the command again, so a failure here is safe.
pub(super) fn leave(state: &Project, visit: &Visit) {
    if let Some(note) = note(state, visit) {
        _ = state.folder(FOLDER).map(|_| fs::write(note, ""));
    }
}

/// Whether a hook has passed this very command. That is then used up.
pub(super) fn take(state: &Project, visit: &Visit) -> bool {
    note(state, visit).is_some_and(|note| fs::remove_file(note).is_ok())
}

fn note(state: &Project, visit: &Visit) -> Option<PathBuf> {
    visit.wrapped_command().map(|name| state.path().join(FOLDER).join(name))
}
