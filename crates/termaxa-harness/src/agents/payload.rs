//! From the bytes on a hook's standard input to a [`Request`].

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::dialect;
use super::json::{self, Object};
use crate::request::PROBE_SESSION;
use crate::{Agent, Asking, EntryPoint, Request};

/// The largest payload that is read.
pub const PAYLOAD_BYTES: usize = 64 << 20;

/// The most bytes that are read and thrown away once a payload is too large.
const DRAIN_BYTES: u64 = 1 << 30;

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
        // If we stopped reading, the agent's write would fail. It would then take the hook for
        // broken, and run the call.
        io::copy(&mut input.take(DRAIN_BYTES), &mut io::sink())?;
    }
    Ok(payload)
}

impl Request {
    /// Reads a payload inside the process that the agent started as its hook, whose directory and
    /// environment fill in what the payload leaves out.
    pub fn from_hook(payload: &[u8]) -> Result<Self, PayloadError> {
        let here = env::current_dir().unwrap_or_else(|_| PathBuf::from("/"));
        let mut request = Self::parse(payload, &here)?;
        // Copilot and Gemini set Claude Code's variable too, so that its hooks work for them.
        if matches!(request.agent, Agent::ClaudeCode | Agent::Copilot | Agent::Gemini) {
            let project_dir = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
            request.project_dir = project_dir.filter(|dir| dir.has_root());
        }
        if request.agent == Agent::ClaudeCode && is_under_claude_sdk() {
            request.caller.asking = Asking::Anyone;
        }
        Ok(request)
    }

    /// Reads a payload in any dialect. `here` stands in for a directory that it does not give.
    pub fn parse(payload: &[u8], here: &Path) -> Result<Self, PayloadError> {
        if payload.len() > PAYLOAD_BYTES {
            return Err(PayloadError::TooLarge);
        }
        let text = json::decode(payload);
        if let Some(object) = Object::parse(&text) {
            return read_object(&object, here);
        }
        match Object::parse(&json::escape_controls(&text)) {
            Some(repaired) => read_object(&repaired, here),
            None => Err(PayloadError::Unrecognised {
                detail: "it is not a JSON object".into(),
                cwd: None,
            }),
        }
    }
}

fn read_object(payload: &Object<'_>, here: &Path) -> Result<Request, PayloadError> {
    let mut request = dialect::read(payload).map_err(|cause| PayloadError::Unrecognised {
        detail: cause.to_string(),
        cwd: payload.non_empty("cwd").map(|cwd| here.join(cwd)),
    })?;
    // Collecting the components drops `.` and a trailing slash.
    request.cwd = here.join(&request.cwd).components().collect();
    if request.caller.session.as_deref() == Some(PROBE_SESSION) {
        request.caller.entry_point = EntryPoint::Probe;
    }
    if request.caller.delivery.is_none() {
        request.caller.delivery = request.caller.call_id.clone();
    }
    Ok(request)
}

/// Under the SDK a program's callback answers Claude Code's prompts, and perhaps no person does.
fn is_under_claude_sdk() -> bool {
    env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry_point| entry_point.starts_with("sdk"))
}
