//! Backups for a supervisor, which must not open an agent's paths with its own authority.
//!
//! The store stays with the supervisor, and asks a [`Supplier`] on the agent's side for every stat and
//! every byte. What comes back is the agent's word. It is kept only for paths in the project, and no
//! program is ever run on it: see `scan` and [`Part::Supplied`].

mod scan;
mod supplier;

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use supplier::Supplier;
use termaxa_preview::{Budget, Impact};

use crate::backup::SavePlan;
use crate::error::{Error, Result};
use crate::objects::{Blob, Secrecy, Writer};
use crate::part::Context;
use crate::stored::Part;
use crate::stored::{FileType, Intent, Reach, Stat, Xattrs, format};
use crate::{Backup, BackupId, Occasion, Origin, Store, disk};

/// The most that a supplier's dumps may add to one backup.
const DUMP_BYTES: u64 = 8 << 30;

type Exchange = dyn Fn(&[u8]) -> io::Result<Vec<u8>> + Send + Sync;

/// The way to a [`Supplier`].
pub(crate) struct Remote(Box<Exchange>);

/// Each is answered with a `Result<_, SupplyError>` of the type that is named here.
#[derive(Serialize, Deserialize)]
enum Question {
    /// `()`: keep this ledger of the session's own files.
    Ledger(Vec<u8>),
    /// [`Wanted`]
    Order,
    /// [`Seen`]
    Entry(OsString),
    /// `Vec<(OsString, Seen)>`
    List(OsString),
    /// `(Stat, Xattrs)`, and the file is what `Read` reads.
    Open(OsString),
    /// `Vec<u8>`, empty at the end.
    Read,
    /// `Xattrs`
    Attributes(OsString),
    /// `[u8; 32]`
    Address(OsString),
    /// `SystemTime`
    Born(OsString),
    /// `bool`: whether git holds this content.
    InGit(Vec<u8>),
    /// `Vec<String>`: pin what git would lose, under this backup's id, and say where.
    Pin(BackupId),
    /// `Option<String>`: the name of the nth dump, which is then what `Read` reads.
    Dump(usize),
}

#[derive(Serialize, Deserialize)]
enum SupplyError {
    Absent,
    Other(String),
}

/// What the previewed command needs saved.
#[derive(Default, Serialize, Deserialize)]
struct Wanted {
    checkpoints: Vec<OsString>,
    targets: Vec<(OsString, Reach, Intent)>,
    refused: Vec<OsString>,
    has_parts: bool,
    irreversible: Vec<String>,
}

/// One entry, as the agent sees it.
#[derive(Serialize, Deserialize)]
struct Seen {
    stat: Stat,
    link: Option<OsString>,
    is_rebuildable: bool,
}

impl Store {
    /// Has the store learn of the project's files only through `exchange`, which carries a question
    /// to [`Supplier::reply`] and brings the reply back. Such a store saves, and does not restore.
    #[doc(hidden)] // not part of the API, like `Supplier`
    #[must_use]
    pub fn supplied_by(
        self,
        exchange: impl Fn(&[u8]) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        Self { remote: Some(Remote(Box::new(exchange))), ..self }
    }

    /// Tells the supplier which files are the session's own, for [`Supplier::authorship`].
    #[doc(hidden)] // not part of the API, like `Supplier`
    pub fn lend_authorship(&self, session: &str) -> Result<()> {
        let Some(remote) = &self.remote else { return Ok(()) };
        let ledger = format::load::<crate::changes::authors::Ledger>(&self.ledger_file(session))?;
        ledger.map_or(Ok(()), |it| remote.need(&Question::Ledger(format::encode(&it)?)))
    }

    pub(crate) fn take_supplied(
        &self,
        remote: &Remote,
        occasion: &Occasion<'_>,
        budget: &Budget,
    ) -> Result<(Result<()>, Option<Backup>)> {
        let wanted: Wanted = remote.need(&Question::Order)?;
        let point = self.before_change(occasion.session, wanted.irreversible, budget);
        let mut order = SavePlan { has_parts: wanted.has_parts, ..SavePlan::default() };
        order.checkpoints = wanted.checkpoints.iter().map(Path::new).collect();
        order.checkpoints.retain(|path| self.confines(path));
        order.refused = wanted.refused.iter().map(Path::new).collect();
        for (path, reach, intent) in &wanted.targets {
            match Path::new(path) {
                _ if matches!(reach, Reach::History(_)) => {}
                path if self.confines(path) => order.targets.push((path, *reach, *intent)),
                path => order.refused.push(path),
            }
        }
        let impact = Impact::default();
        Ok((point, self.take(&order, &impact, Origin::Command, occasion, budget, &|_| {})?))
    }

    /// Whether a path may be saved. The operator will restore it, so a supplier's must be the project's.
    pub(crate) fn confines(&self, path: &Path) -> bool {
        let is_plain =
            |below: &Path| below.components().all(|it| matches!(it, Component::Normal(_)));
        self.remote.is_none()
            || (path.strip_prefix(&self.project).is_ok_and(is_plain)
                && !path.starts_with(&self.state_root))
    }

    /// Names a call's or a session's file. A supplier never gets at those of the operator's own agents.
    pub(crate) fn name_for(&self, key: &str) -> String {
        disk::name_for(key) + if self.remote.is_some() { SUPPLIED } else { "" }
    }

    pub(crate) fn is_missing(&self, path: &Path) -> bool {
        let Some(remote) = &self.remote else { return crate::backup::is_missing(path) };
        let found = remote.ask::<Seen>(&Question::Entry(path.into()));
        self.confines(path) && found.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    pub(crate) fn has_entry(&self, path: &Path) -> bool {
        match &self.remote {
            Some(remote) => {
                self.confines(path) && remote.ask::<Seen>(&Question::Entry(path.into())).is_ok()
            }
            None => crate::sys::stat(path).is_ok(),
        }
    }

    pub(crate) fn address_of(&self, path: &Path) -> io::Result<[u8; 32]> {
        match &self.remote {
            Some(remote) => remote.ask(&Question::Address(path.into())),
            None => crate::tree::address_of(path),
        }
    }

    pub(crate) fn birth_of(&self, path: &Path) -> io::Result<SystemTime> {
        match &self.remote {
            Some(remote) => remote.ask(&Question::Born(path.into())),
            None => path.symlink_metadata()?.created(),
        }
    }
}

/// Ends the names of [`Store::name_for`].
pub(crate) const SUPPLIED: &str = "-supplied";

impl Remote {
    pub(crate) fn git_holds(&self, content: Vec<u8>) -> bool {
        self.ask(&Question::InGit(content)).unwrap_or(false)
    }

    /// Git's pins stay in the repository, and dumps come here.
    pub(crate) fn parts(&self, context: &Context<'_>) -> Result<(Vec<Part>, Vec<String>)> {
        let notes: Vec<String> = self.need(&Question::Pin(context.id))?;
        let pinned = |note: &String| Part::Supplied { what: note.clone(), data: None };
        let (mut parts, mut room): (Vec<_>, _) = (notes.iter().map(pinned).collect(), DUMP_BYTES);
        for nth in 0.. {
            let Some(what) = self.need(&Question::Dump(nth))? else { break };
            let (data, size) =
                self.stream(context.writer, room, Secrecy::Plain)?.map_err(failed)?;
            room -= size;
            parts.push(Part::Supplied { what, data: Some(data) });
        }
        Ok((parts, notes))
    }

    /// Stores what `Read` reads, which fails past `limit` bytes. The inner error is the supplier's.
    fn stream(
        &self,
        writer: &Writer<'_>,
        limit: u64,
        secrecy: Secrecy,
    ) -> Result<io::Result<(Blob, u64)>> {
        let mut download =
            Download { remote: self, piece: Default::default(), size: 0, limit, is_over: false };
        Ok(writer.stream(&mut download, secrecy)?.map(|blob| (blob, download.size)))
    }

    fn ask<T: DeserializeOwned>(&self, question: &Question) -> io::Result<T> {
        let reply = self.0(&format::encode(question).map_err(io::Error::other)?);
        // Whatever broke the line, it does not mean that the file is absent.
        match postcard::from_bytes(&reply.map_err(io::Error::other)?).map_err(io::Error::other)? {
            Ok(value) => Ok(value),
            Err(SupplyError::Absent) => Err(io::ErrorKind::NotFound.into()),
            Err(SupplyError::Other(cause)) => Err(io::Error::other(cause)),
        }
    }

    fn need<T: DeserializeOwned>(&self, question: &Question) -> Result<T> {
        self.ask(question).map_err(failed)
    }
}

fn failed(cause: io::Error) -> Error {
    Error::Supplier(cause.to_string())
}

struct Download<'a> {
    remote: &'a Remote,
    piece: io::Cursor<Vec<u8>>,
    size: u64,
    limit: u64,
    is_over: bool,
}

impl io::Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_over && self.piece.position() == self.piece.get_ref().len() as u64 {
            let piece: Vec<u8> = self.remote.ask(&Question::Read)?;
            (self.size, self.is_over) = (self.size + piece.len() as u64, piece.is_empty());
            self.piece = io::Cursor::new(piece);
        }
        if self.size > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.piece.read(buffer)
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Remote(..)")
    }
}

/// Less what would make a restored file a way to somebody's authority.
fn harmless(mut stat: Stat, mut xattrs: Xattrs) -> (Stat, Xattrs) {
    if stat.file_type != FileType::Directory {
        stat.mode &= 0o777;
    }
    let is_privileged = |name: &OsString| {
        ["security.", "trusted."]
            .iter()
            .any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()))
    };
    xattrs.retain(|(name, _)| !is_privileged(name));
    (stat, xattrs)
}

fn spelt(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Vec<OsString> {
    paths.into_iter().map(|path| path.into().into()).collect()
}
