//! Telling one call from another without keeping its text.
//!
//! An agent may read two configuration files that both register the hook, and then every event
//! arrives twice. The second arrival must not be recorded or counted again, yet a real repeat of
//! the same command must.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::Timestamp;

/// With no id, the same command is the same call only if it comes sooner than a model can answer.
const DUPLICATE_WINDOW: Duration = Duration::from_millis(1500);
/// With an id we can be patient, and the second hook may have waited behind a long backup.
const DUPLICATE_WINDOW_WITH_ID: Duration = Duration::from_secs(120);

/// One tool call as the agent sent it. What is stored of it is only digests and redacted text.
#[derive(Clone, Copy, Debug)]
pub struct CallIdentity<'a> {
    pub(crate) command: &'a str,
    pub(crate) cwd: &'a Path,
    pub(crate) session: Option<&'a str>,
    pub(crate) id: Option<&'a str>,
    pub(crate) delivery: Option<u64>,
}

impl<'a> CallIdentity<'a> {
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

    /// Its arrival at the present moment.
    pub(crate) fn arrival(&self) -> Arrival {
        Arrival {
            session: digest(self.session.unwrap_or_default()),
            command: digest(self.command),
            id: self.id.map(digest),
            delivery: self.delivery,
            at: Timestamp::now(),
        }
    }
}

/// What is stored of a call's arrival: its time, and a digest of each of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Arrival {
    pub(crate) session: u64,
    pub(crate) command: u64,
    pub(crate) id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) delivery: Option<u64>,
    pub(crate) at: Timestamp,
}

impl Arrival {
    /// Whether both are of the same command in the same session.
    pub(crate) fn is_same_command(&self, other: &Self) -> bool {
        self.session == other.session && self.command == other.command
    }

    /// Whether both may be events of one call, such as those before and after it.
    pub(crate) fn may_be_same_call(&self, other: &Self) -> bool {
        match (self.id, other.id) {
            (Some(ours), Some(theirs)) if ours != theirs => false,
            _ => self.is_same_command(other),
        }
    }

    /// Whether both are one event, which arrived through two configuration files.
    pub(crate) fn is_duplicate_of(&self, other: &Self) -> bool {
        if !self.is_same_command(other) {
            return false;
        }
        let both_ids = self.id.zip(other.id);
        let both_deliveries = self.delivery.zip(other.delivery);
        match both_ids.or(both_deliveries) {
            Some((ours, theirs)) => {
                ours == theirs && self.at.is_near(other.at, DUPLICATE_WINDOW_WITH_ID)
            }
            None => self.at.is_near(other.at, DUPLICATE_WINDOW),
        }
    }
}

/// A short digest, for telling things apart. It is too short to grant anything by.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> u64 {
    let hash = blake3::hash(bytes.as_ref());
    let mut first_bytes = [0; 8];
    first_bytes.copy_from_slice(&hash.as_bytes()[..8]);
    u64::from_le_bytes(first_bytes)
}

pub(crate) fn digest_of_path(path: &Path) -> u64 {
    digest(path.as_os_str().as_encoded_bytes())
}
