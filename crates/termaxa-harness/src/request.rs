//! What an agent tells its hook, in no agent's dialect.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Agent, Asking, Caller, EntryPoint, Event, GateRequest};

/// The session that marks a payload as `doctor`'s probe.
pub(crate) const PROBE_SESSION: &str = "termaxa-doctor-probe";

/// One event of one agent session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// Who is calling.
    pub agent: Agent,
    /// What is happening.
    pub event: Event,
    /// The absolute directory of the call. After a call, Claude Code gives the one where it ended.
    pub cwd: PathBuf,
    /// The directory that the agent regards as its project.
    pub project_dir: Option<PathBuf>,
    /// The agent's session.
    pub session: Option<String>,
    /// Links the events before and after one call. Copilot and Gemini give none.
    pub call_id: Option<String>,
    /// Equal for two requests of one session, event and call only if they are one event that
    /// arrived twice, through two configuration files.
    pub delivery: Option<String>,
    /// The session's transcript.
    pub transcript: Option<PathBuf>,
    /// What becomes of an ask.
    pub asking: Asking,
    /// This is `doctor`'s probe: judge it, and leave no trace. Its reply is always a refusal.
    pub probe: bool,
}

impl Request {
    /// A request about `event` in the absolute directory `cwd`, with nothing else known.
    pub fn new(agent: Agent, event: Event, cwd: impl Into<PathBuf>) -> Self {
        Self {
            agent,
            event,
            cwd: cwd.into(),
            project_dir: None,
            session: None,
            call_id: None,
            delivery: None,
            transcript: None,
            asking: Asking::Impossible,
            probe: false,
        }
    }

    /// Whether the agent can hold this call and show an ask.
    pub fn can_ask(&self) -> bool {
        self.asking != Asking::Impossible
    }
}

impl From<&Request> for GateRequest {
    fn from(request: &Request) -> Self {
        let entry_point = if request.probe { EntryPoint::Probe } else { EntryPoint::Hook };
        let caller = Caller {
            agent: Some(request.agent.id().to_owned()),
            session: request.session.clone(),
            call_id: request.call_id.clone(),
            delivery: request.delivery.clone(),
            transcript: request.transcript.clone(),
            asking: request.asking,
            ..Caller::new(entry_point)
        };
        Self {
            caller,
            event: request.event.clone(),
            cwd: request.cwd.clone(),
            project_dir: request.project_dir.clone(),
        }
    }
}
