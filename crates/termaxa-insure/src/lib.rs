//! Backs up what a command would destroy, and restores it.
//!
//! A [`Store`] takes an [`Impact`](termaxa_preview::Impact) and saves exactly what that names: known
//! targets, a checkpoint of the project, and git's state. When the command has run,
//! [`Store::finish`] records what it changed, so that a restore reverts that and keeps later work.
//!
//! Three rules hold throughout. Data is synced before the manifest that names it, so a crash leaves
//! garbage and never half a backup. A restore first saves whatever it overwrites. And a restore is
//! complete only if reading the disk back shows that it is.
//!
//! ```
//! use termaxa_insure::{Selection, Store};
//! use termaxa_preview::Budget;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let scratch = tempfile::tempdir()?;
//! # let (state, project) = (scratch.path().join("state"), dunce::canonicalize(&scratch)?.join("app"));
//! # std::fs::create_dir(&project)?;
//! std::fs::write(project.join("notes.txt"), "the only copy")?;
//! let store = Store::open(&state.join("store"), &state, &project);
//! let backup = store.baseline(&Budget::default(), &|_| {})?.ok_or("nothing to save")?;
//!
//! std::fs::remove_file(project.join("notes.txt"))?;
//! store.plan_rollback(&backup, &Selection::default())?.apply()?;
//! assert_eq!(std::fs::read_to_string(project.join("notes.txt"))?, "the only copy");
//! # Ok(())
//! # }
//! ```

mod backup;
mod changes;
mod committed;
mod database;
mod disk;
mod error;
mod git;
mod head;
mod history;
mod id;
mod key;
mod links;
mod mark;
mod names;
mod objects;
mod parallel;
mod part;
mod restore;
mod retention;
mod ripcord;
mod store;
mod stored;
mod supply;
mod sys;
#[cfg(test)]
mod tests;
mod timeline;
mod tree;
mod vault;
mod verify;

pub use backup::Occasion;
pub use changes::{Change, ChangeKind, Changes, Ending, Finished, Wait};
pub use database::note_passwords;
pub use error::{Error, Result};
pub use git::{GitError, Stashed};
pub use id::BackupId;
pub use links::can_clone;
pub use restore::{
    Edit, EditKind, Leftover, Obstacle, Restore, RestoreLock, Restored, Selection, Severity, Undo,
};
pub use retention::{Pruned, Retention, Tidied};
pub use ripcord::{Lifetime, Point};
pub use store::Store;
pub use stored::{Backup, NotSaved, Omission, Origin, Outcome};
pub use supply::Supplier;
pub use timeline::{Below, CallStart, Entry, Moment, OnlyCopy, Prompt, Span, Turn};
pub use tree::Progress;
pub use vault::Vault;
pub use verify::Verified;
