//! Registers the gate with each agent, takes it out again, and proves that it fires.
//!
//! The files belong to the user. An edit keeps their order, comments and layout, is preceded by a
//! backup, and is not made at all if the file cannot be understood.
//!
//! Everything starts from a [`Site`]. `layout` and `events` say where each agent keeps its hooks and
//! which events the gate wants, `install` edits the files, and `health` is `termaxa doctor`.

mod bridge;
mod command;
mod document;
mod error;
mod events;
mod files;
mod finding;
mod health;
mod hooks;
mod install;
mod lasting;
mod layout;
mod ledger;
mod probe;
mod site;
mod switches;
mod trust;

#[cfg(unix)]
pub(super) use command::starts_only_the_hook;
pub use error::WiringError;
pub use finding::{Finding, Level};
pub use install::{ConfigEdit, EditKind};
pub use site::{Scope, Site};
