//! What an agent tells its hook, in no agent's dialect.

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use termaxa_parse::Call;

use crate::Agent;
use crate::agents::dialect;
use crate::agents::json::{self, Object};

/// The largest payload that is read.
pub const PAYLOAD_BYTES: usize = 64 << 20;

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

/// Why a payload could not be turned into a [`Request`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PayloadError {
    /// It is in no known dialect.
    #[error("the hook's payload is in no known dialect: {detail}")]
    #[non_exhaustive]
    Unrecognised {
        /// What is wrong with it. This never holds the call's arguments.
        detail: String,
        /// The directory that it names, if any.
        cwd: Option<PathBuf>,
    },
    /// It is larger than [`PAYLOAD_BYTES`].
    #[error("the hook's payload is over the limit of {} MiB", PAYLOAD_BYTES >> 20)]
    TooLarge,
    /// It could not be read.
    #[error("the hook's payload could not be read: {0}")]
    Io(#[from] io::Error),
}

/// Reads a payload to its end, keeping at most one byte more than [`PAYLOAD_BYTES`].
pub fn read_payload(mut input: impl Read) -> io::Result<Vec<u8>> {
    let mut payload = Vec::with_capacity(8 << 10);
    input.by_ref().take(PAYLOAD_BYTES as u64 + 1).read_to_end(&mut payload)?;
    if payload.len() > PAYLOAD_BYTES {
        // An agent whose write fails takes the hook for broken, and runs the call.
        io::copy(&mut input.take(1 << 30), &mut io::sink())?;
    }
    Ok(payload)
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

    /// Reads a payload inside the process that the agent started as its hook, whose directory and
    /// environment fill in what the payload leaves out.
    pub fn from_hook(payload: &[u8]) -> Result<Self, PayloadError> {
        let here = env::current_dir().unwrap_or_else(|_| PathBuf::from("/"));
        let mut request = Self::parse(payload, &here)?;
        if matches!(request.agent, Agent::ClaudeCode | Agent::Copilot | Agent::Gemini) {
            request.project_dir =
                env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|dir| dir.has_root());
        }
        // Under the SDK, a callback answers Claude Code's prompts.
        let embedded = || env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|by| by.starts_with("sdk"));
        if request.agent == Agent::ClaudeCode && embedded() {
            request.asking = Asking::Anyone;
        }
        Ok(request)
    }

    /// Reads a payload in any dialect. `here` stands in for a directory that it does not give.
    pub fn parse(payload: &[u8], here: &Path) -> Result<Self, PayloadError> {
        if payload.len() > PAYLOAD_BYTES {
            return Err(PayloadError::TooLarge);
        }
        let text = json::decode(payload);
        let repaired;
        let payload = match Object::parse(&text) {
            Some(payload) => payload,
            None => {
                repaired = json::escape_controls(&text);
                Object::parse(&repaired).ok_or_else(|| PayloadError::Unrecognised {
                    detail: "it is not a JSON object".into(),
                    cwd: None,
                })?
            }
        };
        let mut request = dialect::read(&payload).map_err(|detail| PayloadError::Unrecognised {
            detail,
            cwd: payload.first(&["cwd"]).map(|cwd| here.join(cwd)),
        })?;
        request.cwd = here.join(&request.cwd).components().collect();
        request.probe = request.session.as_deref() == Some(PROBE_SESSION);
        request.delivery = request.delivery.or_else(|| request.call_id.clone());
        Ok(request)
    }

    /// Whether the agent can hold this call and show an ask.
    pub fn can_ask(&self) -> bool {
        self.asking != Asking::Impossible
    }
}
