//! The gate behind a supervisor: the same pipeline, run by another account than the agent's.
//!
//! `termaxa_harness::supervisor` carries the conversation. This module is its two speakers.

mod local_client;
mod supervisor;

use std::path::{Path, PathBuf};

use local_client::LocalClient;
pub use supervisor::Supervisor;
use termaxa_audit::Home;
use termaxa_harness::supervisor::{SupervisorError, configured_socket};
use termaxa_harness::{Answer, Event, GateRequest};

use crate::failure::Failure;

/// The supervisor's socket, if this account must consult one.
pub fn socket() -> Option<PathBuf> {
    let home = Home::locate().ok();
    configured_socket(home.as_ref().map(Home::path))
}

/// The answer of the supervisor at `socket`. If it gives none, nothing is allowed.
pub(crate) fn consult(socket: &Path, request: &GateRequest) -> Answer {
    let error = match try_consult(socket, request) {
        Ok(answer) => return answer,
        Err(error) => error,
    };
    let can_be_refused = matches!(request.event, Event::Before(_) | Event::Unrecognised(_));
    if can_be_refused || request.caller.is_dry_run() {
        Answer::Deny(format!("Nothing is allowed, because {error}."))
    } else {
        Answer::Note { context: None, message: Some(Failure::from(error).to_string()) }
    }
}

/// The answer of the supervisor at `socket`, or why there was none.
pub(crate) fn try_consult(socket: &Path, request: &GateRequest) -> Result<Answer, SupervisorError> {
    // The supervisor opens no path for us, so it cannot resolve this one.
    let mut request = request.clone();
    if let Ok(cwd) = request.cwd.canonicalize() {
        request.cwd = cwd;
    }
    let layout = termaxa_policy::user_layout();
    termaxa_harness::supervisor::consult(socket, &request, layout, |layout| {
        LocalClient::new(&request, layout)
    })
}
