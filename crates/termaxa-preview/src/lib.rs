//! Shows exactly what a command would destroy.
//!
//! [`Machine`] is the git-aware [`World`](termaxa_parse::World) that a command is read against, and
//! [`preview`] turns the resulting plan into an [`Impact`]. That one value is what a person is
//! shown and what insurance saves, so the two cannot disagree.
//!
//! A preview writes nothing, and never runs a repository's filters, hooks or fsmonitor. It reaches
//! another host only with the [`Access`] to do so.

mod budget;
mod impact;
mod machine;
mod previewer;
mod spawn;
mod text;

pub use budget::{Access, Budget};
pub use impact::*;
pub use machine::Machine;
pub use previewer::preview;
pub use text::{Row, Section};

// What follows serves Termaxa's own crates. It is not part of the API, and any release may change it.
#[doc(hidden)]
pub mod postgres;
#[doc(hidden)]
pub mod repo;
#[doc(hidden)]
pub use spawn::{SpawnError, spawn};
#[doc(hidden)]
pub use text::{counted, size};
