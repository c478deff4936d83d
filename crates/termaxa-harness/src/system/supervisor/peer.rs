//! The caller, as the supervisor sees it: an account, and a window on that account's files.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use termaxa_parse::{Content, Entry, Layout, World};

use super::wire::{Found, Look, Message, Wire};

/// The agent's end of one call. All that it says is the agent's word, except who it is.
///
/// Once it has failed to reply, it gives the cautious answer to everything, at once.
#[derive(Clone, Debug)]
pub struct Peer {
    account: u32,
    layout: Layout,
    wire: Arc<Mutex<Option<Wire>>>,
}

impl Peer {
    pub(super) fn new(account: u32, layout: Layout, wire: Wire) -> Self {
        Self { account, layout, wire: Arc::new(Mutex::new(Some(wire))) }
    }

    /// Its user id, which the kernel vouches for.
    pub fn account(&self) -> u32 {
        self.account
    }

    /// Tells it the project and the gate's own files, from `ours`. This comes before any question.
    pub fn introduce(&mut self, ours: &Layout) {
        (self.layout.project, self.layout.gate) = (ours.project.clone(), ours.gate.clone());
        let project = ours.project.clone().map(Into::into);
        let gate = ours.gate.iter().map(Into::into).collect();
        _ = self.ask::<()>(&Message::Places { project, gate });
    }

    /// Has it preview its call. The terms and the reply are the gate's business.
    pub fn preview(&self, terms: String) -> io::Result<String> {
        self.ask(&Message::Preview(terms))
    }

    /// Carries a question of the backup store, and brings back the reply.
    pub fn supply(&self, question: &[u8]) -> io::Result<Vec<u8>> {
        self.ask(&Message::Store(question.to_vec()))
    }

    pub(super) fn hang_up(&self) -> Option<Wire> {
        self.wire.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn ask<T: DeserializeOwned>(&self, message: &Message) -> io::Result<T> {
        let mut held = self.wire.lock().unwrap_or_else(PoisonError::into_inner);
        let mut wire = held.take().ok_or(io::ErrorKind::NotConnected)?;
        let reply = wire.send(message).and_then(|()| wire.receive())?;
        *held = Some(wire);
        Ok(reply)
    }

    fn look<T: DeserializeOwned>(&self, path: &Path, question: Look) -> Option<T> {
        self.ask(&Message::Look(path.into(), question)).ok()
    }
}

impl World for Peer {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.look::<Option<Found>>(path, Look::Entry)?.map(Entry::from)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        self.look(directory, Look::List)?
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.look::<Option<Vec<u8>>>(path, Look::Read { limit })?.filter(|it| it.len() <= limit)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.look(path, Look::IsIgnored).unwrap_or(false)
    }

    fn content(&self, path: &Path) -> Content {
        self.look(path, Look::Content).unwrap_or(Content::Unsaved)
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        self.look::<Option<OsString>>(path, Look::Worktree)?.map(PathBuf::from)
    }

    fn branch(&self, directory: &Path) -> Option<String> {
        self.look(directory, Look::Branch)?
    }

    fn is_revision(&self, directory: &Path, name: &str) -> Option<bool> {
        self.look(directory, Look::IsRevision(name.to_owned()))?
    }
}
