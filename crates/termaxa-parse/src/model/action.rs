//! The three answers a gate can give. They live here because every other crate speaks of them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What happens to a call, from mildest to severest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It runs.
    Allow,
    /// A person decides.
    Ask,
    /// It is refused.
    Deny,
}

/// Proof that a call was not refused. A preview that starts a process or connects takes one.
#[derive(Clone, Copy, Debug)]
pub struct MayRun(());

impl Action {
    /// The proof that the call may run, unless it is denied.
    pub fn may_run(self) -> Option<MayRun> {
        match self {
            Self::Allow | Self::Ask => Some(MayRun(())),
            Self::Deny => None,
        }
    }

    /// `allow`, `ask` or `deny`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
