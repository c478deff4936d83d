//! Bounds on what is read. Past one, the plan holds an unknown effect that names it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The longest command line.
pub(crate) const COMMAND_BYTES: usize = 2 << 20;
/// The longest script, recipe or SQL file.
pub(crate) const SCRIPT_BYTES: usize = 1 << 20;
/// The deepest nesting of syntax, wrappers and scripts.
pub(crate) const NESTING: usize = 48;
/// The most steps in one plan.
pub(crate) const STEPS: usize = 20_000;
/// The most words that one glob, brace or `find` expands to.
pub(crate) const EXPANSION: usize = 10_000;
/// The longest working directory that is followed. A longer one is unknown.
pub(crate) const PATH_BYTES: usize = 1024;
/// The most work spent on one call, in units of about one byte handled. It stands in for a clock, so
/// that the same command always gets the same answer.
pub(crate) const WORK: usize = 16 << 20;

/// A bound that was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// The length of a command line.
    CommandBytes,
    /// The length of a script, a recipe or a SQL file.
    ScriptBytes,
    /// The depth of syntax, wrappers and scripts.
    Nesting,
    /// The number of steps.
    Steps,
    /// The number of words from one glob, brace or `find`.
    Expansion,
    /// The work spent on one call, which stands in for time.
    Time,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CommandBytes => {
                write!(f, "the limit of {} MiB for a command", COMMAND_BYTES >> 20)
            }
            Self::ScriptBytes => write!(f, "the limit of {} MiB for a script", SCRIPT_BYTES >> 20),
            Self::Nesting => write!(f, "the limit of {NESTING} levels of nesting"),
            Self::Steps => write!(f, "the limit of {STEPS} steps"),
            Self::Expansion => write!(f, "the limit of {EXPANSION} words for an expansion"),
            Self::Time => f.write_str("the time limit for reading a command"),
        }
    }
}
