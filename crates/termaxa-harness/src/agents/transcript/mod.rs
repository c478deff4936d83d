//! Reads the tool calls out of what agents keep of their sessions.
//!
//! [`read`] streams a file row by row. Each row is recognised by its own shape, so a file needs no
//! particular name, and one bad line costs only itself.

mod code_mode;
mod codex;
mod find;
mod opencode;
mod reader;
mod rows;
mod text;

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use find::{Transcript, find, usual_places};
use serde::Serialize;
use termaxa_parse::Call;

use crate::Agent;

/// A tool call that a transcript shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// What the agent asked for.
    pub call: Call,
    /// Where it would run.
    pub cwd: PathBuf,
    /// The session that it belongs to.
    pub session: Arc<Session>,
    /// The id that a hook was given for it, where the transcript has that.
    pub id: Option<String>,
    /// When, in milliseconds since 1970.
    pub at: Option<u64>,
    /// Its line in the file, counted from 1.
    pub line: u64,
    /// The whole text that a file tool wrote.
    pub(crate) written: Option<String>,
    /// The id of the script that it is part of, in Codex's code mode.
    pub(crate) script: Option<String>,
}

/// One run of an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Session {
    /// Which agent. `None` in a plain list of commands.
    pub agent: Option<Agent>,
    /// The id that its hooks were given.
    pub id: Option<String>,
    /// Its first directory, which stands for its project.
    pub directory: PathBuf,
    /// Its transcript.
    pub file: PathBuf,
}

/// What [`read`] finds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Found {
    /// A tool call.
    Call(Sighting),
    /// Something that could not be read, and may have held calls.
    Unread(Unread),
    /// This many more bytes have been read.
    Progress(u64),
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unread {
    /// The file.
    pub file: String,
    /// The line, unless it is the whole file.
    pub line: Option<u64>,
    /// Why. It never quotes the file.
    pub why: String,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.why),
            None => write!(f, "{}: {}", self.file, self.why),
        }
    }
}

/// Reads one transcript, in order and in bounded memory.
pub fn read(transcript: &Transcript, visit: &mut dyn FnMut(Found)) {
    let mut reader = reader::Reader::new(&transcript.path, visit);
    match read_into(&transcript.path, &mut reader) {
        Err(error) => reader.unread_file(error),
        Ok(()) if reader.is_foreign() && transcript.is_expected => {
            reader.unread_file("it is not the transcript of a known agent");
        }
        Ok(()) => {}
    }
}

fn read_into(path: &Path, reader: &mut reader::Reader<'_>) -> io::Result<()> {
    match text::open(path)? {
        text::Opened::Sqlite => opencode::read_database(path, reader).map_err(io::Error::other),
        text::Opened::Text(input) => {
            let read = text::read_rows(input, reader);
            codex::finish(reader);
            read
        }
    }
}

/// How a call ended, as far as its result in the transcript says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The result quotes the gate, so the hook fired.
    GateAnswered,
    /// The agent dropped the call before any hook: its arguments were invalid, or it was cancelled.
    Dropped,
    /// Neither.
    Other,
}

/// How each of `calls`, which are all from `file`, ended. This reads the file again.
pub fn endings(file: &Path, calls: &[Sighting]) -> io::Result<Vec<Ending>> {
    const DROPPED: [&str; 3] =
        ["<tool_use_error>", "Script failed", "failed to parse function arguments"];
    let mut endings = vec![Ending::Other; calls.len()];
    let text::Opened::Text(input) = text::open(file)? else { return Ok(endings) };
    text::for_each_line(input, |line, _| {
        let line = line.unwrap_or_default();
        let ending = match line {
            _ if line.contains("[termaxa] ") => Ending::GateAnswered,
            _ if DROPPED.iter().any(|mark| line.contains(mark)) => Ending::Dropped,
            _ => return,
        };
        for (call, known) in
            calls.iter().zip(&mut endings).filter(|(_, known)| **known == Ending::Other)
        {
            let id = call.script.as_ref().or(call.id.as_ref());
            if id.is_some_and(|id| line.contains(&format!("\"{id}\""))) {
                *known = ending;
            }
        }
    })?;
    Ok(endings)
}
