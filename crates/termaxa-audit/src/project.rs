//! One project's state.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::call::digest;
use crate::error::At;
use crate::identity::FolderIdentity;
use crate::{
    Approvals, CircuitBreaker, Decision, Log, Memory, Record, RemoteOrigins, Result, Source,
    Timestamp, disk,
};

const ACCEPTED_FILE: &str = "accepted.json";
const LINKS_FILE: &str = "links.json";

/// The state of one project, from [`Home::open`](crate::Home::open). Making one does no I/O.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) id: String,
    pub(crate) path: PathBuf,
    pub(crate) root: Option<PathBuf>,
    pub(crate) identity: Option<FolderIdentity>,
}

/// The policy that the user last vouched for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accepted {
    /// The policy's fingerprint then.
    pub fingerprint: String,
    /// Its text, with no webhook's URL in it. The first release kept none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// When.
    pub at: Timestamp,
    /// The project's folder then.
    folder: Option<FolderIdentity>,
    /// Whether another folder is at the project's path now. This is worked out on loading.
    #[serde(skip)]
    pub is_inherited: bool,
}

/// The result of a search for a project's symlinks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Links {
    /// Those that lead out of the project.
    pub paths: Vec<PathBuf>,
    /// When the search was made.
    pub at: Timestamp,
}

impl Project {
    /// A name for it that is safe in a path and survives a rename.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Where the project is, or last was. `None` for the state that calls with no project share.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The folder of its state, which may not exist yet. It stays put when the project is renamed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates a private folder in its state, such as that of the watchers' tickets.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        disk::create_folder(&path)?;
        Ok(path)
    }

    /// Its record.
    pub fn log(&self) -> Log {
        Log::at(self.path.join("record"))
    }

    /// Its circuit breaker.
    pub fn breaker(&self) -> CircuitBreaker<'_> {
        CircuitBreaker::of(self)
    }

    /// Who gave it each of its remotes.
    pub fn remote_origins(&self) -> RemoteOrigins {
        RemoteOrigins::of(self)
    }

    /// What its user has approved.
    pub fn approvals(&self) -> Approvals<'_> {
        Approvals::of(self)
    }

    /// Consults and updates what the gate remembers of a session. Nothing is written unless
    /// `visit` learns something, in which case it runs twice and its second answer counts.
    pub fn remember<R>(&self, session: &str, visit: impl FnMut(&mut Memory) -> R) -> Result<R> {
        let name = format!("{:016x}.json", digest(session));
        disk::update(&self.path.join("tripwires").join(name), visit)
    }

    /// The symlinks that the last search of the whole project found, relative to it.
    pub fn links(&self) -> Result<Option<Links>> {
        disk::load(&self.path.join(LINKS_FILE))
    }

    /// Keeps what a search for symlinks has just found.
    pub fn keep_links(&self, paths: Vec<PathBuf>) -> Result<()> {
        disk::store(&self.path.join(LINKS_FILE), &Links { paths, at: Timestamp::now() })
    }

    /// The policy that the user accepted, if they ever did.
    pub fn accepted(&self) -> Result<Option<Accepted>> {
        let Some(mut accepted) = disk::load::<Accepted>(&self.path.join(ACCEPTED_FILE))? else {
            return Ok(None);
        };
        if let (Some(now), Some(then)) = (self.identity, accepted.folder) {
            accepted.is_inherited = !now.is_probably(&then);
        }
        Ok(Some(accepted))
    }

    /// Keeps a policy that the user vouches for, and records that they did.
    pub fn accept(&self, fingerprint: &str, text: &str) -> Result<()> {
        let accepted = Accepted {
            fingerprint: fingerprint.into(),
            text: Some(text.into()),
            at: Timestamp::now(),
            folder: self.identity,
            is_inherited: false,
        };
        disk::store(&self.path.join(ACCEPTED_FILE), &accepted)?;
        let mut record = self.event(Source::Policy, Decision::Accepted, "policy accept");
        record.reason = format!("fingerprint {fingerprint}");
        self.log().append(record)?;
        Ok(())
    }

    /// Takes over what the user accepted for an earlier folder at this path.
    pub fn adopt(&self, accepted: &Accepted) -> Result<()> {
        let accepted = Accepted { folder: self.identity, ..accepted.clone() };
        disk::store(&self.path.join(ACCEPTED_FILE), &accepted)
    }

    /// Forgets the accepted policy, and records that the user meant it to go.
    pub fn accept_removal(&self) -> Result<()> {
        let path = self.path.join(ACCEPTED_FILE);
        disk::if_present(fs::remove_file(&path)).at(&path)?;
        let mut record = self.event(Source::Policy, Decision::Accepted, "policy accept");
        record.reason = "the policy was removed".to_owned();
        self.log().append(record)?;
        Ok(())
    }

    /// A record of something that the user did to the gate.
    pub fn event(&self, source: Source, decision: Decision, command: &str) -> Record {
        let root = self.root().unwrap_or(Path::new(""));
        let mut record = Record::new(source, decision, command, root);
        record.by = env::var("USER").or_else(|_| env::var("USERNAME")).ok();
        record
    }
}
