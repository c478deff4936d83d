//! Registers the gate with each agent, takes it out again, and proves that it fires.
//!
//! The files belong to the user. An edit keeps their order, comments and layout, is preceded by a
//! backup, and is not made at all if the file cannot be understood.
//!
//! A project's files are the same for a whole team, and git can take them away. So the same entries
//! also go into the user's own settings, as a backstop, and their [`Reach`] limits them to the
//! projects that were initialised.
//!
//! Everything starts from a [`Site`]. `layout` and `events` say where each agent keeps its hooks and
//! which events the gate wants, `install` edits the files, and `health` is `termaxa doctor`.

mod bridge;
mod command;
mod document;
mod error;
mod events;
mod exclude;
mod files;
mod finding;
mod health;
mod hook_file;
mod hooks;
mod install;
mod lasting;
mod layout;
mod ledger;
mod link;
mod plugin;
mod probe;
mod reach;
mod shared_line;
mod site;
mod switches;
mod trust;
mod windows_line;

#[cfg(unix)]
pub(super) use command::starts_only_the_hook;
pub use error::WiringError;
pub use finding::{Finding, Level};
pub use health::Health;
pub use install::{ConfigEdit, EditKind};
pub use layout::{holds_hook, project_files, registers_hook};
pub use reach::Reach;
pub use site::{Checkout, Scope, Site};
