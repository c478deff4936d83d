//! What a command would destroy: the result of a preview, and the only input of insurance.

mod database;
mod git;
mod infra;
mod path;

use std::path::{Path, PathBuf};

pub use database::{Contents, DatabaseImpact, Dump, Rows, SqlImpact, Table};
pub use git::*;
pub use infra::{ApplyImpact, InfraPlan};
pub use path::{Extent, PathImpact, Role, Tally, Warning};
use serde::{Deserialize, Serialize, Serializer};

/// Everything that a command would change or lose.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Impact {
    /// The paths that change, in the command's order, and then those that are saved without a word.
    /// One may lie inside another.
    pub paths: Vec<PathImpact>,
    /// What repositories and their remotes lose.
    pub git: Vec<GitImpact>,
    /// The repositories whose state insurance must note, whether or not they lose anything.
    #[serde(skip)]
    pub repositories: Vec<WatchedRepository>,
    /// What statements do to PostgreSQL, MySQL and SQLite databases.
    pub sql: Vec<SqlImpact>,
    /// The databases that a framework's task may change.
    pub databases: Vec<DatabaseImpact>,
    /// What insurance must copy of those databases.
    #[serde(skip)]
    pub dumps: Vec<Dump>,
    /// The call with its secrets masked, and its directory. No password is stored with a dump, so a
    /// restore reads this call again to find one where the call did.
    #[serde(skip)]
    pub password_source: Option<(String, PathBuf)>,
    /// What Terraform would do.
    pub applies: Vec<ApplyImpact>,
    /// What is changed or destroyed where no copy can be taken.
    pub uninsured: Vec<Uninsured>,
    /// The checkpoint that covers what cannot be named beforehand.
    pub checkpoint: Option<Checkpoint>,
    /// Why no checkpoint covers some of where opaque code works, a clause each.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

/// Whether there is a way back, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recoverability {
    /// Nothing is lost.
    NothingToLose,
    /// Insurance can save it first.
    Insurable,
    /// What it changes could not be read, or was not counted to the end.
    Unknown,
    /// It is understood, and of a kind that is never copied, such as a cloud resource.
    Uninsurable,
    /// It is of a kind that is normally copied, and there is too much of it: NOT recoverable.
    OverBudget,
}

/// A request to save whole directories, less what is rebuildable, with their git state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The project, any other work tree that the command works in, and the folders and large files
    /// that opaque code is pointed at. Never a home or `/`.
    #[serde(serialize_with = "lossy_list")]
    pub roots: Vec<PathBuf>,
    /// The first thing that calls for it, as `make test`.
    pub reason: String,
    /// Whether the command may change more than the rest of the impact says.
    pub opaque: bool,
}

/// Something that is changed or destroyed with no copy taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uninsured {
    /// What holds it, as `aws s3` or `sql`.
    pub service: String,
    /// What happens to it, as `destroy`.
    pub action: String,
    /// What the command names.
    pub name: String,
    /// Why nothing is copied.
    pub reason: String,
    /// [`Recoverability::Uninsurable`], or [`Recoverability::Unknown`] if the target is not known.
    pub recoverability: Recoverability,
}

impl Impact {
    /// Whether there is nothing to show and nothing to insure.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the command runs code that may change more than can be named.
    pub(crate) fn runs_opaque_code(&self) -> bool {
        self.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.opaque)
    }

    /// The worst case over everything. A checkpoint before opaque code counts as unknown, because
    /// that code can also reach beyond the project.
    pub fn recoverability(&self) -> Recoverability {
        let mut all = Vec::new();
        all.extend(self.paths.iter().map(|path| path.recoverability));
        all.extend(self.git.iter().map(|git| git.recoverability));
        all.extend(self.sql.iter().map(|sql| sql.recoverability));
        all.extend(self.databases.iter().map(|database| database.recoverability));
        all.extend(self.applies.iter().map(ApplyImpact::recoverability));
        all.extend(self.uninsured.iter().map(|item| item.recoverability));
        if self.runs_opaque_code() {
            all.push(Recoverability::Unknown);
        }
        all.into_iter().max().unwrap_or(Recoverability::NothingToLose)
    }

    /// Goes without the copies of databases, because one has failed for this reason.
    pub fn forgo_dumps(&mut self, reason: &str) {
        self.dumps.clear();
        for database in self.databases.iter_mut().filter(|database| database.gap.is_none()) {
            database.give_up(reason.to_owned());
        }
        for sql in self.sql.iter_mut().filter(|sql| sql.gap.is_none()) {
            sql.gap = Some("its dump failed".to_owned());
            sql.recoverability = Recoverability::Uninsurable;
        }
    }

    /// The paths whose present state insurance must keep, absent ones included.
    pub fn paths_to_save(&self) -> impl Iterator<Item = &PathImpact> {
        self.paths.iter().filter(|path| path.recoverability <= Recoverability::Insurable)
    }
}

/// JSON has no spelling for a name that is not UTF-8, and a report should not fail over one.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

fn lossy_list<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}
