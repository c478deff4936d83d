//! Previews against real files and real git.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "helpers fail their test by panicking")]

mod files;
mod git;
mod machine;
mod pointed;
mod project;
mod rebuildable;
mod salvage;
mod spawn;
