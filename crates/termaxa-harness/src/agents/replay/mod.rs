//! Judges what agents have already done. Nothing is executed, and nothing is written.
//!
//! Each call is read in a world that is built from its transcript alone, so the results are the
//! same on any machine. The caller supplies the judging, gets the results in transcript order from
//! [`replay`], and may add them up in a [`Summary`].

mod check;
mod export;
mod junit;
mod moves;
mod repository;
mod suggest;
mod summary;
mod verdict;
mod workers;
mod world;

pub use check::Check;
pub use export::Export;
pub use junit::Junit;
pub use moves::{Move, MoveGroup, Moves, Shift};
pub use suggest::Suggestion;
pub use summary::{CauseCount, Counts, Example, Summary};
pub use verdict::CallVerdict;
pub use workers::{Replayed, replay};
