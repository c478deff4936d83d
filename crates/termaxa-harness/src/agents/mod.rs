//! What is known about each coding agent: how it calls a hook, where it is configured, how it logs
//! a session and how it starts a shell.

mod dialect;
mod failure;
mod folders;
mod json;
pub(crate) mod payload;
pub mod replay;
mod reply;
mod tool;
pub mod transcript;
pub mod wiring;
#[cfg(unix)]
pub mod wrap;
