//! A gate that runs with other authority than the agent's, behind a unix socket.
//!
//! The supervisor holds the policy, the record and the backups, and decides. It opens no path and
//! runs no program on an agent's word: whatever it needs to know of the agent's files, it asks the
//! caller, which answers with the agent's own authority.
//!
//! ```text
//! caller ── version, Visit ──▶ supervisor
//!        ◀── a question ────     any number of times: a stat, a preview, a file's bytes
//!        ── its reply ──────▶
//!        ◀── Answer ────────
//! ```

mod client;
mod peer;
mod server;
mod wire;

use std::path::{Path, PathBuf};
use std::{env, io};

pub use client::{Witness, consult, status};
pub use peer::Peer;
use serde::{Deserialize, Serialize};
pub use server::Supervisor;

/// The variable that names the socket.
pub const SOCKET_VARIABLE: &str = "TERMAXA_SOCKET";
/// Holds a link to the socket for each supervised account, named by its user id.
pub const SUPERVISED: &str = "/etc/termaxa/supervised";

/// Why the supervisor could not be started or consulted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SupervisorError {
    /// Nothing listens, or the answer did not come.
    #[error("the supervisor at {} gave no answer: {cause}. Its operator can start it with `termaxa supervise`", socket.display())]
    Silent {
        /// Where it should be.
        socket: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The two sides are different releases.
    #[error("the supervisor speaks protocol {theirs}, and this Termaxa speaks {ours}. Install the same release for both, and restart the supervisor", ours = wire::VERSION)]
    Version {
        /// The supervisor's version.
        theirs: u32,
    },
    /// It turned the caller away.
    #[error("the supervisor refused the call: {0}")]
    Refused(String),
    /// The socket could not be made.
    #[error("cannot listen at {}: {cause}. Choose another path with --socket", socket.display())]
    Listen {
        /// Its path.
        socket: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// What a supervisor says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// The user id that it runs as.
    pub operator: u32,
    /// The other user ids that it answers.
    pub agents: Vec<u32>,
    /// Its state folder.
    pub state: PathBuf,
    /// The projects whose policies it holds.
    pub projects: Vec<PathBuf>,
}

impl Status {
    /// The status of a supervisor that runs as this process's user.
    pub fn new(agents: Vec<u32>, state: PathBuf, projects: Vec<PathBuf>) -> Self {
        Self { operator: rustix::process::geteuid().as_raw(), agents, state, projects }
    }
}

/// The socket that this account must consult, if it is supervised, whether or not anything listens.
///
/// The administrator's link comes first, because nothing in the agent's environment can hide it.
pub fn configured(state: Option<&Path>) -> Option<PathBuf> {
    let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
    let by_account = Path::new(SUPERVISED).join(rustix::process::geteuid().as_raw().to_string());
    Some(by_account).filter(is_there).or_else(named).or_else(|| usual_places(state).find(is_there))
}

/// Where a supervisor listens unless it is told otherwise.
pub fn default_socket(state: &Path) -> PathBuf {
    named().or_else(|| usual_places(Some(state)).next()).unwrap_or_default()
}

fn named() -> Option<PathBuf> {
    env::var_os(SOCKET_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn usual_places(state: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let runtime = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|it| it.is_absolute());
    let folders = [runtime.map(|it| it.join("termaxa")), state.map(|it| it.join("run"))];
    folders.into_iter().flatten().map(|folder| folder.join("supervise.sock"))
}
