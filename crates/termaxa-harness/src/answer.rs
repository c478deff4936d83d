//! What the gate says, and the bytes that say it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Starts every reason, so that people and models can tell who is speaking.
pub(crate) const SIGNATURE: &str = "[termaxa] ";

/// The one exit status that stops a call in every agent. Most take any other failure for a broken
/// hook, and run the call.
const BLOCKING_STATUS: u8 = 2;

/// The gate's answer, in no agent's dialect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Answer {
    /// The agent goes on as if there were no hook.
    Silence,
    /// The call is approved, for this reason. Some agents then skip their own prompt.
    Allow(String),
    /// A person should decide. Where the agent cannot ask, this is sent as a refusal.
    Ask(String),
    /// The call must not run.
    Deny(String),
    /// Like silence, with something to say. What an agent has no channel for is left out.
    Note {
        /// For the model.
        context: Option<String>,
        /// For the user.
        message: Option<String>,
    },
}

/// Exactly what the hook's process should write, and its exit status.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    /// The exit status.
    pub status: u8,
    /// Why the call is held or refused, if it is.
    pub(crate) objection: Option<String>,
}

impl Reply {
    /// What to send instead when standard output cannot be written. An agent that cannot read an
    /// ask or a deny would run the call.
    #[must_use]
    pub fn without_stdout(&self) -> Self {
        self.objection.as_deref().map(Self::refusal).unwrap_or_default()
    }

    /// The refusal that blocks in every agent, for when the caller is not known.
    pub fn refusal(reason: &str) -> Self {
        Self { stderr: signed(reason) + "\n", status: BLOCKING_STATUS, ..Self::default() }
    }

    /// Success, with `body` on standard output.
    pub(crate) fn json(body: &Value) -> Self {
        Self { stdout: format!("{body}\n"), ..Self::default() }
    }

    /// A refusal that also holds in an agent that does not understand `body`.
    pub(crate) fn blocking(body: &Value, reason: &str) -> Self {
        Self { stdout: format!("{body}\n"), ..Self::refusal(reason) }
    }
}

/// `text` with the signature in front, once.
pub(crate) fn signed(text: &str) -> String {
    format!("{SIGNATURE}{}", text.strip_prefix(SIGNATURE).unwrap_or(text))
}
