//! From a file, however it was saved, to rows of JSON.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::reader::Reader;
use super::rows;
use crate::agents::json::Object;

/// The most bytes of one line, or of a transcript that is one JSON document.
const ROW_LIMIT: usize = 128 << 20;
const TOO_LARGE: &str = "it is over the limit of 128 MiB";

pub(super) enum Opened {
    Sqlite,
    /// As UTF-8.
    Text(Box<dyn BufRead>),
}

pub(super) fn open(path: &Path) -> io::Result<Opened> {
    let mut file = BufReader::with_capacity(128 << 10, File::open(path)?);
    let unit = match file.fill_buf()? {
        start if start.starts_with(b"SQLite format 3\0") => return Ok(Opened::Sqlite),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] => {
            return Err(io::Error::other("it is compressed: unpack it first"));
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return Err(io::Error::other("it is UTF-32: save it as UTF-8"));
        }
        [0xFF, 0xFE, ..] | [1..=127, 0, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] | [0, 1..=127, ..] => u16::from_be_bytes,
        _ => return Ok(Opened::Text(Box::new(file))),
    };
    Ok(Opened::Text(Box::new(BufReader::new(Utf16 { input: file, unit }))))
}

/// UTF-16 in, UTF-8 out.
struct Utf16<R> {
    input: R,
    unit: fn([u8; 2]) -> u16,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut failure = None;
        let units = std::iter::from_fn(|| {
            let mut pair = [0; 2];
            let read = self.input.read_exact(&mut pair);
            read.map(|()| (self.unit)(pair)).map_err(|error| failure = Some(error)).ok()
        });
        let mut length = 0;
        for c in char::decode_utf16(units).take(buffer.len() / 4) {
            length +=
                c.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut buffer[length..]).len();
        }
        failure.filter(|error| error.kind() != io::ErrorKind::UnexpectedEof).map_or(Ok(length), Err)
    }
}

/// Visits every line, trimmed, with its size in bytes. A line over the limit is `None`.
pub(super) fn for_each_line(
    mut input: impl BufRead,
    mut visit: impl FnMut(Option<&str>, usize),
) -> io::Result<()> {
    let mut line = Vec::new();
    loop {
        line.clear();
        match input.by_ref().take(ROW_LIMIT as u64).read_until(b'\n', &mut line)? {
            0 => return Ok(()),
            ROW_LIMIT if !line.ends_with(b"\n") => {
                visit(None, ROW_LIMIT + input.skip_until(b'\n')?)
            }
            size => match str::from_utf8(&line) {
                Ok(text) => visit(Some(trim(text)), size),
                Err(_) => visit(Some(trim(&String::from_utf8_lossy(&line))), size),
            },
        }
    }
}

fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '\x1a'))
}

/// Reads JSON Lines, or, if the first line only opens a value, JSON that spans lines.
pub(super) fn read_rows(input: impl BufRead, reader: &mut Reader<'_>) -> io::Result<()> {
    let (mut document, mut is_first) = (None::<String>, true);
    for_each_line(input, |line, size| {
        reader.advance(size);
        let Some(line) = line else { return reader.unread(TOO_LARGE) };
        if !line.is_empty()
            && std::mem::take(&mut is_first)
            && (line == "{" || line.starts_with('['))
        {
            document = Some("\n".repeat(reader.line as usize - 1));
        }
        match &mut document {
            Some(text) if text.len() <= ROW_LIMIT => text.extend([line, "\n"]),
            Some(_) => {}
            // JSON has no bare carriage return in a string, so one that is left ends a line.
            None => {
                line.split('\r').filter(|row| !row.is_empty()).for_each(|row| read_row(row, reader))
            }
        }
    })?;
    match document {
        Some(text) if text.len() > ROW_LIMIT => Err(io::Error::other(TOO_LARGE)),
        Some(text) => read_document(&text, reader),
        None => Ok(()),
    }
}

fn read_row(json: &str, reader: &mut Reader<'_>) {
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<Object<'_>>();
    let is_whole = values.all(|row| row.map(|row| rows::read(&row, reader)).is_ok());
    if !is_whole {
        reader.unread(if json.starts_with('{') {
            "the line is cut short or damaged"
        } else {
            "the line is not a JSON object"
        });
    }
}

fn read_document(text: &str, reader: &mut Reader<'_>) -> io::Result<()> {
    let mut counted = 0;
    reader.line = 1;
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let damaged =
            |error| io::Error::other(format!("its JSON is cut short or damaged: {error}"));
        let value = value.map_err(damaged)?;
        for row in serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]) {
            let start = row.get().as_ptr().addr() - text.as_ptr().addr();
            reader.line += text[counted..start].matches('\n').count() as u64;
            counted = start;
            read_row(row.get(), reader);
        }
    }
    Ok(())
}
