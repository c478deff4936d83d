//! Paths, with what a policy needs to know about them.

use std::fmt;
use std::path::{Path, PathBuf};

use enumset::EnumSetType;
use serde::{Deserialize, Serialize, Serializer};

use crate::Word;

/// A path that an effect touches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// Where it is.
    pub location: Location,
    /// How the command spelt it.
    pub written: String,
    /// What kind of place that is.
    pub place: Place,
    /// What would be lost with it. Looked up only for effects that replace, move or delete.
    pub content: Option<Content>,
    /// The symlink by which a write reaches it, if the command names one. A program may write a new
    /// file in the link's place instead.
    #[serde(skip)]
    pub link: Option<PathBuf>,
    /// What [`Location::Foreign`] shows, if the path is on another host or in a container.
    #[serde(skip)]
    pub(crate) on_host: Option<Box<HostPath>>,
}

/// A path on another host or in a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HostPath {
    pub(crate) host: String,
    /// It starts with a hole where the working directory is not known.
    pub(crate) path: Word,
}

/// Where a target is, as far as that is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Location {
    /// This absolute path, with symlinks resolved as the effect's system call would.
    Exact(#[serde(serialize_with = "lossy")] PathBuf),
    /// Something in this directory, named at run time.
    Within(#[serde(serialize_with = "lossy")] PathBuf),
    /// A path on another host, in a container or on a drive that this machine does not have.
    Foreign(String),
    /// Decided at run time.
    Unknown,
}

/// The kinds of place that a policy tells apart.
#[derive(Debug, Hash, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Place {
    /// Inside the project or one of its worktrees.
    Project,
    /// Holding nothing tracked, and shown to be the product of a build or an install; or a tool's cache.
    Rebuildable,
    /// In a temp folder, and neither the project nor the home directory.
    Temp,
    /// The project's `.git`, or something in it.
    Repository,
    /// A file of settings that usually holds secrets, such as `.env`.
    Secret,
    /// Private keys and cloud credentials.
    Credentials,
    /// The rest of an SSH folder: its config, known hosts and authorised and public keys.
    Ssh,
    /// An agent's transcripts.
    Transcripts,
    /// The gate's policy and state, and the configs that hook it in.
    Gate,
    /// Elsewhere in the home directory.
    Home,
    /// Outside the home directory, and not the operating system's.
    Outside,
    /// The operating system's files.
    System,
    /// A disk or another device.
    Device,
    /// The project's own directory.
    WholeProject,
    /// A home directory itself, or a folder that holds the project.
    WholeHome,
    /// `/`, a drive, or the folder of all home directories.
    Root,
    /// On another host or in a container.
    Remote,
    /// Decided at run time.
    Unresolved,
}

/// How much of a loss a path would be, from the least to the most.
#[derive(Debug, Hash, PartialOrd, Ord, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Content {
    /// Nothing is there now. A delete is still judged as a loss: an earlier step may fill it.
    Missing,
    /// This command or this agent session created it, and nobody has changed it since.
    Created,
    /// This agent session rewrote it, and nobody has changed it since.
    Rewritten,
    /// Git holds the same content.
    Committed,
    /// It may exist nowhere else.
    Unsaved,
}

impl Target {
    /// The path on this machine, if it is known exactly.
    pub fn path(&self) -> Option<&Path> {
        match &self.location {
            Location::Exact(path) => Some(path),
            _ => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location::Exact(path) => write!(f, "{}", path.display()),
            Location::Within(directory) => write!(f, "{}", directory.join("…").display()),
            Location::Foreign(path) => f.write_str(path),
            Location::Unknown => f.write_str(&self.written),
        }
    }
}

display_as_serialized!(Place, Content);

/// JSON has no spelling for a name that is not UTF-8, and a report should not fail over one.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
