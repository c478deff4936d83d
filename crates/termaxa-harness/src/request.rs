//! What an agent tells its hook, in no agent's dialect.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use termaxa_parse::Call;

use crate::Agent;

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
    /// The agent says that its own prompts are off. Only Claude Code and Codex say.
    pub approvals_off: bool,
    /// What becomes of an ask.
    pub asking: Asking,
    /// This is `doctor`'s probe: judge it, and leave no trace. Its reply is always a refusal.
    pub probe: bool,
}

/// What is happening.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Event {
    /// A call is about to run.
    Before(Call),
    /// A call has run.
    After(Call, Receipt),
    /// A session starts or resumes.
    SessionStart,
    /// A session ends.
    SessionEnd,
    /// There is nothing to judge: a prompt, say, or a to-do list.
    Nothing,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// A command's exit status, where the agent gives it.
    pub exit_code: Option<i32>,
    /// The call is known to have failed.
    pub failed: bool,
    /// The call has only been launched, and may still be running.
    pub background: bool,
    /// How long it ran, less any wait for approval, where the agent gives that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ran_for: Option<std::time::Duration>,
}

impl Receipt {
    /// The end of a call that has run in the foreground.
    pub fn new(exit_code: Option<i32>, failed: bool) -> Self {
        let failed = failed || exit_code.is_some_and(|code| code != 0);
        Self { exit_code, failed, background: false, ran_for: None }
    }
}

/// What an agent does with an ask, on one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Asking {
    /// It cannot show one. An ask is sent as a refusal, which should say how to allow the call.
    Impossible,
    /// It holds the call, but a program may be what approves.
    Anyone,
    /// The call runs only if a person approves.
    Person,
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
            approvals_off: false,
            asking: Asking::Impossible,
            probe: false,
        }
    }

    /// Whether the agent can hold this call and show an ask.
    pub fn can_ask(&self) -> bool {
        self.asking != Asking::Impossible
    }
}
