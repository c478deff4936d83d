//! Who makes a call, from the payload to the record.

use std::env;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The variable that names one run of `termaxa wrap`.
pub(crate) const WRAP_SESSION: &str = "TERMAXA_WRAP_SESSION";

/// Who makes a call, and how it reached the gate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caller {
    /// How the call reached the gate.
    pub entry_point: EntryPoint,
    /// The agent, as the record names it. Under `wrap` this may be any program.
    pub agent: Option<String>,
    /// The agent's session.
    pub session: Option<String>,
    /// The agent's id for the turn, on its prompt, its calls and its stop. Only some agents give
    /// one, and a subagent may have one of its own.
    pub turn: Option<String>,
    /// Whether a subagent is calling. It has its parent's session.
    pub is_subagent: bool,
    /// Whether the reply to a prompt reaches the model. If not, news must wait for a call's end.
    pub hears_at_prompt: bool,
    /// Links the events before and after one call. Copilot and Gemini give none.
    pub call_id: Option<String>,
    /// Equal for two requests of one session, event and call only if they are one event that
    /// arrived twice, through two configuration files.
    pub delivery: Option<String>,
    /// The session's transcript.
    pub transcript: Option<PathBuf>,
    /// What becomes of an ask that the gate hands back.
    pub asking: Asking,
    /// Whether the reply to this event has no place for a note to the model.
    #[serde(default)]
    pub drops_notes: bool,
    /// The run of `termaxa wrap` that the caller is under.
    pub wrap_session: Option<String>,
}

/// How a call reached the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryPoint {
    /// An agent's hook. The agent runs the call.
    Hook,
    /// A shim under `termaxa wrap`, or `termaxa run` in a supervised account. It runs the command
    /// itself, and has nobody to ask.
    Shim,
    /// `termaxa run`, which can ask the person who typed it.
    Terminal,
    /// `termaxa check` or `termaxa explain`.
    Check,
    /// The call that `termaxa doctor` sends to prove that the gate fires. It leaves no trace.
    Probe,
}

/// What a caller does with an ask.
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

impl Caller {
    /// A caller in this process that cannot show an ask, with nothing else known.
    pub fn new(entry_point: EntryPoint) -> Self {
        Self {
            entry_point,
            agent: None,
            session: None,
            turn: None,
            is_subagent: false,
            hears_at_prompt: true,
            call_id: None,
            delivery: None,
            transcript: None,
            asking: Asking::Impossible,
            drops_notes: false,
            wrap_session: env::var(WRAP_SESSION).ok(),
        }
    }

    /// Whether the caller can hold the call and show an ask.
    pub fn can_ask(&self) -> bool {
        self.asking != Asking::Impossible
    }

    /// Whether the call is only judged, and will not run whatever the verdict.
    pub fn is_dry_run(&self) -> bool {
        matches!(self.entry_point, EntryPoint::Check | EntryPoint::Probe)
    }
}
