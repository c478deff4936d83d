//! Telling one call from another without keeping its text.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// With no id, the same command is the same call only if it comes sooner than a model can answer.
const ECHO: Duration = Duration::from_millis(1500);
/// With an id, the second config's hook may have waited behind a long backup.
const ECHO_WITH_ID: Duration = Duration::from_secs(120);

/// One tool call as the agent sent it. Facts keep only digests and redacted text of it.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub(crate) command: &'a str,
    pub(crate) cwd: &'a Path,
    pub(crate) session: Option<&'a str>,
    pub(crate) id: Option<&'a str>,
    pub(crate) delivery: Option<u64>,
}

impl<'a> Call<'a> {
    /// A command, or a file tool's call as text, and where it runs.
    pub fn new(command: &'a str, cwd: &'a Path) -> Self {
        Self { command, cwd, session: None, id: None, delivery: None }
    }

    /// Names the agent's session.
    pub fn in_session(self, session: Option<&'a str>) -> Self {
        Self { session: session.filter(|session| !session.is_empty()), ..self }
    }

    /// Gives the agent's own id for the call.
    pub fn with_id(self, id: Option<&'a str>) -> Self {
        Self { id: id.filter(|id| !id.is_empty()), ..self }
    }

    /// Gives what the agent sends alike to every hook of one event, and never for another, such as
    /// its time. Without this or an id, a second arrival is recognised by how soon it comes.
    pub fn delivered_as(self, delivery: Option<&str>) -> Self {
        Self { delivery: delivery.map(digest), ..self }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark {
            session: digest(self.session.unwrap_or_default()),
            command: digest(self.command),
            id: self.id.map(digest),
            delivery: self.delivery,
            at: Timestamp::now(),
        }
    }
}

/// What is remembered of a call's arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub(crate) session: u64,
    pub(crate) command: u64,
    pub(crate) id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) delivery: Option<u64>,
    pub(crate) at: Timestamp,
}

impl Mark {
    /// Whether both are the same command in the same session.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        (self.session, self.command) == (other.session, other.command)
    }

    /// Whether this post event may be the end of the call `before`.
    pub(crate) fn ends(&self, before: &Self) -> bool {
        self.repeats(before) && self.id.zip(before.id).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Whether both are one call, which arrived through two hook configs.
    pub(crate) fn echoes(&self, other: &Self) -> bool {
        let names = self.id.zip(other.id).or(self.delivery.zip(other.delivery));
        let span = if names.is_some() { ECHO_WITH_ID } else { ECHO };
        self.repeats(other)
            && names.is_none_or(|(ours, theirs)| ours == theirs)
            && self.at.is_near(other.at, span)
    }
}

/// A short digest, for telling things apart. Not for granting anything.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> u64 {
    let hash = blake3::hash(bytes.as_ref());
    hash.as_bytes().first_chunk().copied().map_or(0, u64::from_le_bytes)
}
