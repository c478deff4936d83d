//! What [`cmd`](super::cmd) and [`powershell`](super::powershell) share.
//!
//! All of it is plain logic that runs on any system, so a Windows command gets the same verdict in
//! a test on Linux. Neither shell is followed as closely as bash: every branch is read, and only
//! variables and the possible [`directories`] are kept track of.
//!
//! - [`detect`](mod@detect) tells which language a command is in.
//! - [`paths`] respells a path as the reader takes it, and [`files`] has the shared file
//!   operations.
//! - [`launch`] starts programs, scripts and further shells.

mod detect;
pub(crate) mod directories;
mod environment;
pub(crate) mod files;
mod launch;
pub(crate) mod paths;
pub(crate) mod switches;

pub(crate) use detect::{TELLING_WORDS, detect, dialect, shows_cmd, shows_powershell};
pub(crate) use environment::environment;
pub(crate) use launch::{run_in, run_program, run_script};

/// Whether a command is sure to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Runs {
    Always,
    /// It is in a branch, a loop or a block.
    Maybe,
}
