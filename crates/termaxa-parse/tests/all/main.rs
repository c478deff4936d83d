//! The integration tests of the reader, in one binary.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod archives;
mod context;
mod hostile_files;
mod hostile_input;
mod local_programs;
// Its project is `/p`, which on Windows is a drive.
#[cfg(unix)]
mod locating;
mod option_lists;
#[cfg(unix)]
mod real_shells;
mod real_windows_shells;
mod redaction;
mod shell_grammar;
#[cfg(unix)]
mod surroundings;
