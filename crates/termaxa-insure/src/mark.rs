//! Finds every object that backups need, visiting what they share only once.

use std::collections::HashSet;

use crate::Backup;
use crate::error::{Error, Result};
use crate::objects::{Address, Blob, Objects};
use crate::stored::{Entries, Node, Root, Snapshot};
use crate::stored::{OutcomeDetail, Part, StoredChange};

#[derive(Default)]
pub(crate) struct Marks {
    pub(crate) live: HashSet<Address>,
    /// What the live objects take on disk.
    pub(crate) bytes: u64,
    /// Whether something was missing or damaged. All else that could be reached is still marked.
    pub(crate) is_damaged: bool,
    /// The same bytes can be a file in one place and a directory in another, so each use is noted.
    visited: HashSet<(Blob, Use)>,
    log: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Bytes,
    Structure,
}

enum Mark {
    Object(Address, u64),
    Visit(Blob, Use),
}

/// A state of [`Marks`] to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Position(usize);

impl Marks {
    pub(crate) fn add_backup(&mut self, backup: &Backup, objects: &Objects<'_>) -> Result<()> {
        for blob in backup.parts.iter().flat_map(Part::blobs).chain(backup.pending) {
            self.add_blob(blob, Use::Bytes, objects)?;
        }
        if let Some(snapshot) = self.open::<Snapshot>(backup.before, objects)? {
            self.add_roots(&snapshot.roots, objects)?;
        }
        match backup.outcome.map(|outcome| outcome.detail) {
            Some(OutcomeDetail::Settled { changes: Some(changes), .. }) => {
                for change in self.open::<Vec<StoredChange>>(changes, objects)?.unwrap_or_default()
                {
                    for node in change.before.iter().chain(&change.after) {
                        self.add_node(node, objects)?;
                    }
                }
            }
            Some(OutcomeDetail::VersionOne { after, .. }) => {
                let roots = self.open::<Vec<Root>>(after, objects)?.unwrap_or_default();
                self.add_roots(&roots, objects)?;
            }
            Some(OutcomeDetail::Settled { changes: None, .. }) | None => {}
        }
        Ok(())
    }

    pub(crate) fn add_roots(&mut self, roots: &[Root], objects: &Objects<'_>) -> Result<()> {
        for node in roots.iter().flat_map(|root| &root.node) {
            self.add_node(node, objects)?;
        }
        Ok(())
    }

    pub(crate) fn position(&self) -> Position {
        Position(self.log.len())
    }

    /// The objects that were marked after `position`.
    pub(crate) fn since(&self, position: Position) -> impl Iterator<Item = &Address> {
        self.log[position.0..].iter().filter_map(|mark| match mark {
            Mark::Object(address, _) => Some(address),
            Mark::Visit(..) => None,
        })
    }

    pub(crate) fn rewind(&mut self, position: Position) {
        for mark in self.log.drain(position.0..) {
            match mark {
                Mark::Object(address, bytes) => {
                    self.live.remove(&address);
                    self.bytes -= bytes;
                }
                Mark::Visit(blob, used) => drop(self.visited.remove(&(blob, used))),
            }
        }
        self.is_damaged = false;
    }

    fn add_node(&mut self, node: &Node, objects: &Objects<'_>) -> Result<()> {
        if let Some(content) = node.content() {
            self.add_blob(content, Use::Bytes, objects)?;
        } else if let Some(listing) = node.listing() {
            let entries = self.open::<Entries>(listing.entries, objects)?;
            for (_, child) in entries.unwrap_or_default() {
                self.add_node(&child, objects)?;
            }
        }
        Ok(())
    }

    /// Marks a blob and decodes it, unless it has been opened before.
    fn open<T: serde::de::DeserializeOwned>(
        &mut self,
        blob: Blob,
        objects: &Objects<'_>,
    ) -> Result<Option<T>> {
        if self.add_blob(blob, Use::Structure, objects)? {
            self.noting(objects.value(blob))
        } else {
            Ok(None)
        }
    }

    fn add_blob(&mut self, blob: Blob, used: Use, objects: &Objects<'_>) -> Result<bool> {
        if !self.visited.insert((blob, used)) {
            return Ok(false);
        }
        self.log.push(Mark::Visit(blob, used));
        for address in self.noting(objects.addresses(blob))?.unwrap_or_default() {
            if self.live.insert(address) {
                let bytes = self.noting(objects.stored_size(&address))?.unwrap_or(0);
                self.bytes += bytes;
                self.log.push(Mark::Object(address, bytes));
            }
        }
        Ok(true)
    }

    /// What a lost key sealed stays an error, since all that it leads to must be kept for that key.
    fn noting<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        if let Err(Error::Damaged(_)) = result {
            self.is_damaged = true;
            return Ok(None);
        }
        result.map(Some)
    }
}
