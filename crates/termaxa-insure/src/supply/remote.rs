//! The store's side of the line to a supplier.

use std::path::Path;
use std::{fmt, io};

use serde::de::DeserializeOwned;

use super::protocol::{Question, SeenEntry, SupplyError};
use crate::error::{Error, Result};
use crate::part::Context;
use crate::stored::{Part, format};

/// The most that a supplier's dumps may add to one backup.
pub(super) const DUMP_BYTES: u64 = 8 << 30;

type Exchange = dyn Fn(&[u8]) -> io::Result<Vec<u8>> + Send + Sync;

/// The way to a [`Supplier`](super::Supplier).
pub(crate) struct Remote(Box<Exchange>);

/// The bytes of what the supplier has open. It fails past its limit, whatever size was claimed.
pub(super) struct Download<'a> {
    remote: &'a Remote,
    piece: io::Cursor<Vec<u8>>,
    pub(super) size: u64,
    limit: u64,
    has_ended: bool,
}

impl Remote {
    pub(super) fn new(
        exchange: impl Fn(&[u8]) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(exchange))
    }

    pub(crate) fn git_holds(&self, content: Vec<u8>) -> bool {
        self.ask(&Question::InGit(content)).unwrap_or(false)
    }

    pub(crate) fn is_rebuildable(&self, path: &Path) -> bool {
        self.ask(&Question::Entry(path.into())).is_ok_and(|seen: SeenEntry| seen.is_rebuildable)
    }

    /// What is only handed over: databases' dumps, and what git loses outside the project.
    pub(super) fn parts(&self, context: &Context<'_>) -> Result<(Vec<Part>, Vec<String>)> {
        let notes: Vec<String> = self.need(&Question::GitLosses)?;
        let mut parts = Vec::new();
        for note in &notes {
            parts.push(Part::Supplied { what: note.clone(), data: None });
        }
        let mut room = DUMP_BYTES;
        for nth in 0.. {
            let Some(what) = self.need(&Question::Dump(nth))? else { break };
            let mut download = self.download(room);
            let data = context.writer.stream(&mut download)?.map_err(supplier_failed)?;
            room -= download.size;
            parts.push(Part::Supplied { what, data: Some(data) });
        }
        Ok((parts, notes))
    }

    pub(super) fn download(&self, limit: u64) -> Download<'_> {
        Download { remote: self, piece: io::Cursor::default(), size: 0, limit, has_ended: false }
    }

    pub(super) fn ask<T: DeserializeOwned>(&self, question: &Question) -> io::Result<T> {
        let question = format::encode(question).map_err(io::Error::other)?;
        // Whatever broke the line, it does not mean that the file is absent.
        let reply = self.0(&question).map_err(io::Error::other)?;
        match postcard::from_bytes(&reply).map_err(io::Error::other)? {
            Ok(value) => Ok(value),
            Err(SupplyError::Absent) => Err(io::ErrorKind::NotFound.into()),
            Err(SupplyError::Other(cause)) => Err(io::Error::other(cause)),
        }
    }

    /// Like [`Self::ask`], for an answer without which there is no backup.
    pub(super) fn need<T: DeserializeOwned>(&self, question: &Question) -> Result<T> {
        self.ask(question).map_err(supplier_failed)
    }
}

pub(super) fn supplier_failed(cause: io::Error) -> Error {
    Error::Supplier(cause.to_string())
}

impl io::Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_piece_used_up = self.piece.position() == self.piece.get_ref().len() as u64;
        if is_piece_used_up && !self.has_ended {
            let piece: Vec<u8> = self.remote.ask(&Question::Read)?;
            self.size += piece.len() as u64;
            self.has_ended = piece.is_empty();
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
