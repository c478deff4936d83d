//! Reads the tool calls out of what agents keep of their sessions.
//!
//! [`read`] streams a file row by row. Each row is recognised by its own shape, so a file needs no
//! particular name, and one bad line costs only itself.
//!
//! `text` turns a file into rows, `rows` tells whose a row is and reads it, and `reader` keeps what
//! the rows so far have said. Codex and OpenCode need modules of their own.

mod code_mode;
mod codex;
mod directory_clue;
mod ending;
mod find;
mod found;
mod js_tokens;
mod opencode;
mod reader;
mod rows;
mod text;

use std::io;
use std::path::Path;

pub use ending::{CallEnding, endings};
pub use find::{Transcript, find, usual_places};
pub use found::{Found, Session, Sighting, Unread};

use self::reader::Reader;
use self::rows::Rows;
use self::text::Opened;

/// Reads one transcript, in order and in bounded memory.
pub fn read(transcript: &Transcript, visit: &mut dyn FnMut(Found)) {
    let mut reader = Reader::new(&transcript.path, visit);
    if let Err(error) = read_file(&transcript.path, &mut reader) {
        reader.report_unread_file(error);
    } else if transcript.is_expected && reader.found_only_unknown_rows() {
        reader.report_unread_file("it is not the transcript of a known agent");
    }
}

fn read_file(path: &Path, reader: &mut Reader<'_>) -> io::Result<()> {
    match text::open(path)? {
        Opened::Sqlite => opencode::read_database(path, reader).map_err(io::Error::other),
        Opened::Text(input) => {
            let mut rows = Rows::default();
            let result = text::read_rows(input, reader, &mut |row, reader| rows.read(row, reader));
            // The calls before a damaged part still count, so we finish whatever the result.
            rows.finish(reader);
            result
        }
    }
}
