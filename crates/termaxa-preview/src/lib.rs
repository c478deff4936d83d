//! Shows exactly what a command would destroy.
//!
//! [`Machine`] is the git-aware [`World`](termaxa_parse::World) that a command is read against, and
//! [`preview`] turns the resulting plan into an [`Impact`]. That one value is what a person is
//! shown and what insurance saves, so the two cannot disagree.
//!
//! A preview writes nothing, and never runs a repository's filters, hooks or fsmonitor. It reaches
//! another host only with the [`Access`] to do so.
//!
//! To save what a preview shows, insurance has to read the same things in the same careful way. So
//! the readers are public too: [`repo`] for git, [`server`] and [`postgres`] for databases, and
//! [`spawn()`] for starting a program.

mod budget;
mod database_stakes;
mod impact;
mod impact_summary;
mod links;
mod machine;
pub mod markers;
mod past;
pub mod postgres;
mod previewer;
mod processes;
pub mod repo;
pub mod server;
mod spawn;
mod text;

pub use budget::{Access, Budget};
pub use database_stakes::{weigh_databases, withdraw_dumps};
pub use impact::*;
pub use impact_summary::ImpactSummary;
pub use links::SearchLimits;
pub use machine::{CheckpointScope, Machine};
pub use past::Past;
pub use previewer::{LARGE_FILE_BYTES, MOST_CLONES, preview, preview_linked};
pub use spawn::{SpawnError, spawn};
pub use text::{Row, Section, counted, size};
