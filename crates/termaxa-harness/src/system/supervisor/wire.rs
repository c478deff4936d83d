//! The protocol: a greeting with the version, then frames of postcard, each after its length.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use termaxa_parse::Entry;

use super::Status;
use crate::Answer;

/// Raise it with any change to a message, the store's and the preview's included.
pub(super) const VERSION: u32 = 1;
const MAGIC: [u8; 4] = *b"TMXS";
const FRAME_BYTES: usize = 16 << 20;
/// The longest that one call may last. Hooks are registered with 60 seconds.
pub(super) const CALL_TIME: Duration = Duration::from_secs(50);

/// The caller's first frame.
#[derive(Serialize, Deserialize)]
pub(super) enum Opening {
    Status,
    Visit {
        /// As JSON, which a call's tagged form needs.
        visit: String,
        home: Option<OsString>,
        temp: Vec<OsString>,
    },
}

/// A frame from the supervisor. The first three end the call, and the others want a reply.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Refused(String),
    Status(Status),
    Answer(Answer),
    Places { project: Option<OsString>, gate: Vec<OsString> },
    Look(OsString, Look),
    Preview(String),
    Store(Vec<u8>),
}

/// A question of `World` about one path.
#[derive(Serialize, Deserialize)]
pub(super) enum Look {
    Entry,
    List,
    Read { limit: usize },
    IsIgnored,
    Content,
    Worktree,
    Branch,
    IsRevision(String),
}

/// An [`Entry`], whose link need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub(super) enum Found {
    File(u64),
    Directory,
    Symlink(OsString),
    Special,
}

impl From<Entry> for Found {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::File { len } => Self::File(len),
            Entry::Directory => Self::Directory,
            Entry::Symlink(target) => Self::Symlink(target.into()),
            _ => Self::Special,
        }
    }
}

impl From<Found> for Entry {
    fn from(found: Found) -> Self {
        match found {
            Found::File(len) => Self::File { len },
            Found::Directory => Self::Directory,
            Found::Symlink(target) => Self::Symlink(target.into()),
            Found::Special => Self::Special,
        }
    }
}

/// A connection that gives up at a deadline, however slowly the other side trickles.
#[derive(Debug)]
pub(super) struct Wire {
    pub(super) stream: UnixStream,
    pub(super) deadline: Instant,
}

impl Wire {
    /// Gives our version, and returns the other side's.
    pub(super) fn greet(&mut self) -> io::Result<u32> {
        self.write_all([MAGIC, VERSION.to_le_bytes()].as_flattened())?;
        let mut theirs = [[0; 4]; 2];
        self.read_exact(theirs.as_flattened_mut())?;
        let stranger = || io::Error::other("it speaks another protocol");
        (theirs[0] == MAGIC).then(|| u32::from_le_bytes(theirs[1])).ok_or_else(stranger)
    }

    pub(super) fn send(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut frame = postcard::to_extend(value, vec![0; 4]).map_err(io::Error::other)?;
        let length = within_limit(frame.len() - 4)? as u32;
        frame[..4].copy_from_slice(&length.to_le_bytes());
        self.write_all(&frame)
    }

    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let (mut length, mut frame) = ([0; 4], Vec::new());
        self.read_exact(&mut length)?;
        let length = within_limit(u32::from_le_bytes(length) as usize)?;
        self.take(length as u64).read_to_end(&mut frame)?;
        postcard::from_bytes(&frame).map_err(io::Error::other)
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(Some(left)) }
    }
}

fn within_limit(length: usize) -> io::Result<usize> {
    let too_long = || format!("a message is over the limit of {} MiB", FRAME_BYTES >> 20);
    if length <= FRAME_BYTES { Ok(length) } else { Err(io::Error::other(too_long())) }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // macOS refuses a timeout once the other side has closed, and the read then cannot block.
        _ = self.stream.set_read_timeout(self.time_left()?);
        self.stream.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => io::ErrorKind::TimedOut.into(),
            _ => error,
        })
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(self.time_left()?)?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
