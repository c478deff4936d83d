//! How far a preview may go.

use std::time::{Duration, Instant};

use termaxa_parse::MayRun;

/// The most that one command's insurance may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Files, over all targets.
    pub files: u64,
    /// Bytes, over all targets.
    pub bytes: u64,
    /// When to stop counting, and to give up on other programs and hosts.
    pub deadline: Instant,
}

/// 100,000 files, 2 GB and ten seconds from now.
impl Default for Budget {
    fn default() -> Self {
        Self::new(100_000, 2_000_000_000, Instant::now() + Duration::from_secs(10))
    }
}

impl Budget {
    /// A budget of so many files and bytes, until `deadline`.
    pub fn new(files: u64, bytes: u64, deadline: Instant) -> Self {
        Self { files, bytes, deadline }
    }
}

/// What a preview may do besides reading this machine's files.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Access {
    /// Nothing. The command is refused, so counting also stops early, whatever the budget.
    Static,
    /// Read a database's catalog, because a person asked what the command would do.
    Catalogs,
    /// Start programs and reach other hosts, because the command itself may.
    Live(MayRun),
}

/// A command that may run gets live access, and a refused one gets none.
impl From<Option<MayRun>> for Access {
    fn from(proof: Option<MayRun>) -> Self {
        match proof {
            Some(proof) => Self::Live(proof),
            None => Self::Static,
        }
    }
}
