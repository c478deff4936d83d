//! The store's backups in the terms that people think in: prompts, sessions, files and clock time.
//!
//! ```text
//! session ── turn (a prompt) ── call ── changes
//!            ▲ checkpoint                        ▲ checkpoint
//! ```
//!
//! A turn is a backup too. It checkpoints the project at the turn's first call, and at the turn's
//! end it keeps whatever changed that no call's own backup explains. So the way back does not depend
//! on how the calls were read. Work may go on after a turn has ended, and each further stretch is
//! another such backup that names the first.

mod below;
mod close;
mod entries;
mod evictions;
mod hard_links;
mod moment;
mod net;
mod notices;
mod passing_work_trees;
mod prompts;
mod runs;
mod span;
mod turns;
mod worktree;

pub use below::Below;
pub use entries::{Entry, OnlyCopy, Turn};
pub use moment::Moment;
pub use span::Span;
pub use turns::{CallStart, Prompt};
