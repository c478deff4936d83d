//! A gate that runs with other authority than the agent's, behind a unix socket.
//!
//! The supervisor holds the policy, the record and the backups, and decides. It opens no path and
//! runs no program on an agent's word: whatever it needs to know of the agent's files, it asks the
//! [`Client`], which answers with the agent's own authority.
//!
//! ```text
//! client ── version, GateRequest ──▶ supervisor
//!        ◀── a question ──────────     any number of times: a stat, a preview, a file's bytes
//!        ── its reply ────────────▶
//!        ◀── Answer ──────────────
//! ```
//!
//! Only Unix has a supervisor. The trait exists everywhere, so that the gate is the same code on
//! every system.

#[cfg(unix)]
mod unix;

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use termaxa_parse::World;
#[cfg(unix)]
pub use unix::{
    RemoteClient, SOCKET_VARIABLE, Server, Status, SupervisorError, check_isolation,
    configured_socket, consult, default_socket, own_user_id, setup_script, status, user_id,
};

/// Everything that a supervisor can ask of the agent's side during one call.
///
/// The hook implements it by looking at its own machine. The supervisor holds a `RemoteClient`,
/// which implements it by sending each question to that hook. `Summary` is what a preview yields:
/// this crate carries it, and does not know what is in it.
pub trait Client<Summary> {
    /// The agent's files.
    fn world(&self) -> &dyn World;

    /// Previews the call. The full impact stays on the agent's side, for the store to ask about.
    fn preview(&self, limits: &PreviewLimits) -> io::Result<Summary>;

    /// Answers a question of the backup store. `termaxa-insure` owns the format of both.
    fn answer_store(&self, question: &[u8]) -> io::Result<Vec<u8>>;
}

/// How far the agent's side should take its preview.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviewLimits {
    /// Whether the call may run, and so whether its preview may start programs and reach hosts.
    pub may_run: bool,
    /// The most files that a backup would copy.
    pub files: u64,
    /// The most bytes that a backup would copy.
    pub bytes: u64,
    /// How long the preview may take.
    pub time: Duration,
}
