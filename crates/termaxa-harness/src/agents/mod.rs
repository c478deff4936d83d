//! What is known about each coding agent: how it calls a hook, where it is configured, how it logs
//! a session and how it starts a shell.

pub(crate) mod dialect;
pub(crate) mod json;
pub mod replay;
pub(crate) mod tool;
pub mod transcript;
pub mod wiring;
#[cfg(unix)]
pub mod wrap;
