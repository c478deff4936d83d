//! The client as the supervisor sees it: an account, and a window on that account's files.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use termaxa_parse::{Content, Entry, Layout, World};

use super::messages::{Message, PathQuestion, SentEntry};
use super::wire::Wire;
use crate::Answer;
use crate::supervisor::{Client, PreviewLimits};

/// The other end of one call. Only its user id is certain: the rest is the agent's own word.
///
/// Once it has failed to reply, every later question gets the cautious answer, at once.
#[derive(Clone, Debug)]
pub struct RemoteClient {
    user_id: u32,
    layout: Layout,
    /// `None` after a failure, when a late reply could be taken for that of the next question.
    wire: Arc<Mutex<Option<Wire>>>,
}

impl RemoteClient {
    pub(super) fn new(user_id: u32, layout: Layout, wire: Wire) -> Self {
        Self { user_id, layout, wire: Arc::new(Mutex::new(Some(wire))) }
    }

    /// Its user id, which the kernel vouches for.
    pub fn user_id(&self) -> u32 {
        self.user_id
    }

    /// Tells it the project and the gate's own files, from `ours`. This comes before any question.
    pub fn share_places(&mut self, ours: &Layout) {
        self.layout.project = ours.project.clone();
        self.layout.gate = ours.gate.clone();
        let project = ours.project.clone().map(OsString::from);
        let gate = ours.gate.iter().map(OsString::from).collect();
        _ = self.ask::<()>(&Message::Places { project, gate });
    }

    /// The same window, with the places that its files have for another project.
    #[must_use]
    pub fn seen_from(&self, project: &Path) -> Self {
        let mut other = self.clone();
        other.layout.project = Some(project.to_owned());
        other
    }

    /// Ends the call.
    pub(super) fn send_answer(self, answer: Answer) -> io::Result<()> {
        let wire = self.wire.lock().unwrap_or_else(PoisonError::into_inner).take();
        wire.ok_or(io::ErrorKind::NotConnected)?.send(&Message::Answer(answer))
    }

    fn ask<T: DeserializeOwned>(&self, message: &Message) -> io::Result<T> {
        let mut slot = self.wire.lock().unwrap_or_else(PoisonError::into_inner);
        // The wire is put back only if the whole exchange succeeds.
        let mut wire = slot.take().ok_or(io::ErrorKind::NotConnected)?;
        wire.send(message)?;
        let reply = wire.receive()?;
        *slot = Some(wire);
        Ok(reply)
    }

    fn ask_about<T: DeserializeOwned>(&self, path: &Path, question: PathQuestion) -> Option<T> {
        self.ask(&Message::Path(path.into(), question)).ok()
    }
}

impl<Summary: DeserializeOwned> Client<Summary> for RemoteClient {
    fn world(&self) -> &dyn World {
        self
    }

    fn preview(&self, limits: &PreviewLimits) -> io::Result<Summary> {
        let reply: Result<Summary, String> = self.ask(&Message::Preview(*limits))?;
        reply.map_err(io::Error::other)
    }

    fn answer_store(&self, question: &[u8]) -> io::Result<Vec<u8>> {
        self.ask(&Message::Store(question.to_vec()))
    }
}

impl World for RemoteClient {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let entry: Option<SentEntry> = self.ask_about(path, PathQuestion::Entry)?;
        entry.map(Entry::from)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        self.ask_about(directory, PathQuestion::List)?
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let bytes: Option<Vec<u8>> = self.ask_about(path, PathQuestion::Read { limit })?;
        bytes.filter(|bytes| bytes.len() <= limit)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.ask_about(path, PathQuestion::IsIgnored).unwrap_or(false)
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.ask_about(path, PathQuestion::IsTracked).unwrap_or(true)
    }

    fn content(&self, path: &Path) -> Content {
        self.ask_about(path, PathQuestion::Content).unwrap_or(Content::Unsaved)
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        let worktree: Option<OsString> = self.ask_about(path, PathQuestion::Worktree)?;
        worktree.map(PathBuf::from)
    }

    fn branch(&self, directory: &Path) -> Option<String> {
        self.ask_about(directory, PathQuestion::Branch)?
    }

    fn is_revision(&self, directory: &Path, name: &str) -> Option<bool> {
        self.ask_about(directory, PathQuestion::IsRevision(name.to_owned()))?
    }
}
