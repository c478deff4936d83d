//! What an agent tells its hook, in no agent's dialect.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Agent, Caller, EntryPoint, Event, GateRequest};

/// The session that marks a payload as `doctor`'s probe.
pub(crate) const PROBE_SESSION: &str = "termaxa-doctor-probe";

/// One event that a hook has read. It is a [`GateRequest`] that also knows how to reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The agent whose dialect the payload was in, and the reply must be in.
    pub agent: Agent,
    /// Who is calling.
    pub caller: Caller,
    /// What is happening.
    pub event: Event,
    /// The absolute directory of the call. After a call, Claude Code gives the one where it ended.
    pub cwd: PathBuf,
    /// The directory that the agent regards as its project.
    pub project_dir: Option<PathBuf>,
    /// The agent's other workspace roots, if it did not say which of them the call is in.
    pub other_roots: Vec<PathBuf>,
}

impl Request {
    /// A request about `event` in the absolute directory `cwd`, with nothing else known.
    pub fn new(agent: Agent, event: Event, cwd: impl Into<PathBuf>) -> Self {
        let mut caller = Caller::new(EntryPoint::Hook);
        caller.agent = Some(agent.id().to_owned());
        Self { agent, caller, event, cwd: cwd.into(), project_dir: None, other_roots: Vec::new() }
    }

    /// Whether this is `doctor`'s probe, which leaves no trace and is always refused.
    pub fn is_probe(&self) -> bool {
        self.caller.entry_point == EntryPoint::Probe
    }
}

impl From<Request> for GateRequest {
    fn from(request: Request) -> Self {
        let Request { agent: _, caller, event, cwd, project_dir, other_roots } = request;
        Self { caller, event, cwd, project_dir, other_roots }
    }
}
