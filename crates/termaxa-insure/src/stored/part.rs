//! What a backup holds besides files, and what restoring that takes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::StoredPath;
use super::git::{GitPart, GitRestore};
use crate::objects::Blob;

/// One part, as the manifest names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Part {
    Git(GitPart),
    Database(DatabasePart),
    /// A dump or a note from the agent's side of a supervisor. Loading a dump, or running git where the
    /// agent says, would give it the restorer's authority. So a restore only hands it over.
    Supplied {
        what: String,
        data: Option<Blob>,
    },
}

/// What restoring one part does. It is journalled, and may be applied again after a crash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PartRestore {
    Git(GitRestore),
    Database(Box<DatabaseRestore>),
    Supplied { what: String, export: Option<(Blob, PathBuf)> },
}

/// A copy of a database.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DatabasePart {
    /// A [`DatabaseBackup`].
    pub(crate) state: Blob,
    /// The dump, or the copy of the file.
    pub(crate) data: Blob,
    pub(crate) is_sqlite: bool,
    /// This type is only in manifests, which are JSON.
    #[serde(default)]
    pub(crate) is_mysql: bool,
}

/// Stands for a database's content, however that is laid out on disk.
pub(crate) type Digest = [u8; 32];

/// A copy of a database, without its data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DatabaseBackup {
    pub(crate) source: DatabaseSource,
    /// What a person knows it as.
    pub(crate) name: String,
    pub(crate) outline: Outline,
    pub(crate) before: Digest,
    /// The digest once the command had run, if its end was seen.
    pub(crate) after: Option<Digest>,
}

/// What is copied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum DatabaseSource {
    /// As the first release stored it, with digests of its own kind.
    FirstPostgres(Relations),
    Sqlite(StoredPath),
    Server(ServerSource),
}

/// Some or all of a database on a server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ServerSource {
    /// How to connect, less the password.
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) extent: Extent,
    /// The call with its secrets masked, and its directory. Reading it again finds the password.
    pub(crate) call: Option<(String, StoredPath)>,
}

/// How much of a database is dumped, and by which engine's tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Extent {
    /// The fields are those of [`Relations`].
    PostgresTables {
        names: Vec<String>,
        definitions: bool,
    },
    WholePostgres,
    WholeMySql,
}

/// The relations of one PostgreSQL database that are dumped together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Relations {
    /// How to connect, less the password.
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) names: Vec<String>,
    /// Whether they are dropped and made anew, as opposed to emptied and refilled.
    pub(crate) definitions: bool,
}

/// What a restore must know of a PostgreSQL dump without reading it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The relations that existed, or for a whole dump the database itself if that did.
    pub(crate) present: Vec<String>,
    /// The keys from and to them. Those on other tables are in no dump of these.
    pub(crate) keys: Vec<ForeignKey>,
}

/// A foreign key, as SQL spells it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ForeignKey {
    /// The table that it is on.
    pub(crate) table: String,
    pub(crate) name: String,
    /// What follows its name in `ADD CONSTRAINT`.
    pub(crate) definition: String,
}

/// The restore of one copy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DatabaseRestore {
    /// If this has an `after`, the database must still be so when the restore is applied.
    pub(crate) backup: DatabaseBackup,
    pub(crate) data: Blob,
    /// The lines that version 1 showed for it. Nothing reads them, but they hold a place.
    pub(crate) unused: [Vec<String>; 2],
}
