//! One event at the gate, whichever way it came.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use termaxa_parse::Call;

use crate::{Asking, Event, Request};

/// What the gate is asked about. Unlike a [`Request`], it need not come from an agent that is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Visit {
    /// The way in.
    pub door: Door,
    /// What is happening.
    pub event: Event,
    /// The absolute directory of the call.
    pub cwd: PathBuf,
    /// The directory that the agent regards as its project.
    pub project_dir: Option<PathBuf>,
    /// The agent, as the record names it.
    pub actor: Option<String>,
    /// The agent's session.
    pub session: Option<String>,
    /// Links the events before and after one call.
    pub call_id: Option<String>,
    /// As [`Request::delivery`].
    pub delivery: Option<String>,
    /// The session's transcript.
    pub transcript: Option<PathBuf>,
    /// What becomes of an ask.
    pub asking: Asking,
    /// The run of `termaxa wrap` that the caller is under.
    pub wrap: Option<String>,
}

/// The way by which a [`Visit`] came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Door {
    /// An agent's hook.
    Hook,
    /// A shim, or `termaxa run`, which will itself run the command.
    Shell,
    /// `doctor`'s probe, which is judged and leaves no trace.
    Probe,
    /// A hook whose payload is in no known dialect, for this reason.
    Unrecognised(String),
}

impl Visit {
    /// A visit of a caller that cannot show an ask, with nothing else known.
    pub fn new(door: Door, event: Event, cwd: impl Into<PathBuf>) -> Self {
        Self {
            door,
            event,
            cwd: cwd.into(),
            project_dir: None,
            actor: None,
            session: None,
            call_id: None,
            delivery: None,
            transcript: None,
            asking: Asking::Impossible,
            wrap: std::env::var(WRAP_SESSION).ok(),
        }
    }

    /// Under `wrap`, a digest of the command that is the same at a hook and at a shim.
    pub fn wrapped_command(&self) -> Option<String> {
        let (Event::Before(call) | Event::After(call, _)) = &self.event else { return None };
        let (Call::Shell { command, .. }, Some(wrap)) = (call, &self.wrap) else { return None };
        Some(format!("{:x}", Sha256::digest(format!("{wrap:?} {command}"))))
    }

    /// Whether the caller can hold this call and show an ask.
    pub fn can_ask(&self) -> bool {
        self.asking != Asking::Impossible
    }
}

impl From<&Request> for Visit {
    fn from(request: &Request) -> Self {
        let door = if request.probe { Door::Probe } else { Door::Hook };
        Self {
            project_dir: request.project_dir.clone(),
            actor: Some(request.agent.id().to_owned()),
            session: request.session.clone(),
            call_id: request.call_id.clone(),
            delivery: request.delivery.clone(),
            transcript: request.transcript.clone(),
            asking: request.asking,
            ..Self::new(door, request.event.clone(), &request.cwd)
        }
    }
}

/// The variable that names one run of `termaxa wrap`.
pub(crate) const WRAP_SESSION: &str = "TERMAXA_WRAP_SESSION";
