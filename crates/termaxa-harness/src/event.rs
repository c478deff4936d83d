//! What the gate is asked about, whichever way it came.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use termaxa_parse::Call;

use crate::Caller;

/// One event at the gate: from a hook, a shim or `termaxa run`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateRequest {
    /// Who is calling.
    pub caller: Caller,
    /// What is happening.
    pub event: Event,
    /// The absolute directory of the call.
    pub cwd: PathBuf,
    /// The directory that the agent regards as its project.
    pub project_dir: Option<PathBuf>,
    /// The agent's other workspace roots, if it did not say which of them the call is in.
    pub other_roots: Vec<PathBuf>,
}

impl GateRequest {
    /// A request about `event` in the absolute directory `cwd`.
    pub fn new(caller: Caller, event: Event, cwd: impl Into<PathBuf>) -> Self {
        Self { caller, event, cwd: cwd.into(), project_dir: None, other_roots: Vec::new() }
    }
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
    /// A prompt goes to the model. It cannot be refused.
    Prompt {
        /// The start of what the user wrote, not redacted. `None` if the prompt is not the user's,
        /// but a subagent's or a task's notice, which continue the user's turn.
        text: Option<String>,
    },
    /// The main agent has stopped, or was interrupted. It cannot be refused. This event may never
    /// come, and work in the background may go on after it.
    Stop,
    /// There is nothing to judge: a to-do list, say.
    Nothing,
    /// A hook got a payload in no known dialect. The text says what is wrong with it.
    Unrecognised(String),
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
    pub ran_for: Option<Duration>,
}

impl Receipt {
    /// The end of a command that the gate itself ran. It has no exit code if it could not start,
    /// or if a signal ended it.
    pub fn of_exit(exit_code: Option<i32>) -> Self {
        Self { exit_code, failed: exit_code != Some(0), ..Self::default() }
    }
}
