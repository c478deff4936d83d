//! What can go wrong with a supervisor.

use std::io;
use std::path::PathBuf;

use super::messages::VERSION;

/// Why the supervisor could not be started or consulted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SupervisorError {
    /// Nothing listens, or the answer did not come.
    #[error("the supervisor at {} gave no answer: {cause}. Its operator can start it with `termaxa supervise`", socket.display())]
    NoAnswer {
        /// Where it should be.
        socket: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The two sides are different releases.
    #[error(
        "the supervisor speaks protocol {theirs}, and this Termaxa speaks {VERSION}. Install the same release for both, and restart the supervisor"
    )]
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
    /// An account that it should serve does not exist.
    #[error("there is no account `{0}`. `termaxa init --supervised` shows how to make one.")]
    UnknownAccount(String),
}
