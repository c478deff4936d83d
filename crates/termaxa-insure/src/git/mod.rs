//! Insurance of a repository's state: `HEAD`, refs, the stash list, the index, settings, hooks,
//! linked work trees and a remote's refs. Work-tree files are saved and restored elsewhere.
//!
//! That state is a set of [`Subject`](crate::stored::git::Subject)s, each with a value. A backup
//! notes them before a command ([`state`]) and works out which the command changed ([`difference`]).
//! A restore composes those changes, compares them with the [`present`], and sets the old values.
//!
//! A backup writes nothing in the repository. The objects that a command leaves with no ref go into
//! the store as git [`packs`], and return from there if git has collected them by then.

mod apply;
mod compose;
mod confined;
mod damage;
mod difference;
mod folder;
mod index;
mod operation;
mod owners;
mod packs;
mod part;
mod pins;
mod plain_indexes;
mod plan;
mod present;
mod remote;
mod restore;
mod stash;
mod state;
mod subject;
mod supervised;
mod take;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod times;
mod wording;
mod work_trees;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub(crate) use compose::net_changes;
pub(crate) use damage::{has_nothing_staged, is_damaged_since, is_wrecked};
pub(crate) use owners::has_head_moved_since;
pub(crate) use plain_indexes::PlainIndexes;
pub(crate) use plan::{GitPlan, Terms, TimedPart, left_by, plan};
pub use stash::Stashed;
pub(crate) use supervised::{end_for_supervisor, losses_for_supervisor};
pub(crate) use take::{Reading, read, take};
use termaxa_preview::repo::{Git, RepoError};
pub(crate) use times::GitTimes;

pub(crate) use crate::stored::git::GitPart;

/// Why git state could not be saved or restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// The repository or `git` failed. The cause's type is not part of the API.
    #[doc(hidden)]
    #[error(transparent)]
    Repository(#[from] RepoError),
    /// A file in the repository's folder could not be read or written.
    #[error("could not use the repository's folder: {0}")]
    Io(#[from] std::io::Error),
    /// There is no repository where there was one.
    #[error("{} is no longer a git repository; bring it back first", .0.display())]
    Gone(PathBuf),
    /// An agent has had the repository, and it now leads out of the project.
    #[error("{} leads out of the project, and a supervised agent may have made it so; remove that link first", .0.display())]
    LeadsOut(PathBuf),
    /// The backup does not hold a file in a form that git can take.
    #[error("{} cannot go into a stash; roll the backup back instead", .0.display())]
    NotStashable(PathBuf),
}

impl From<RepoError> for crate::Error {
    fn from(error: RepoError) -> Self {
        Self::Git(error.into())
    }
}

type Result<T, E = GitError> = std::result::Result<T, E>;

/// The deadline for what a person asked for and is waiting on, as opposed to a hook.
fn unhurried() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

/// Runs one transaction of `git update-ref` commands.
fn update_refs(git: &Git<'_>, commands: &str) -> Result<()> {
    if !commands.is_empty() {
        git.run(&["update-ref", "--no-deref", "-m", "termaxa", "--stdin"], commands.as_bytes())?;
    }
    Ok(())
}

fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
