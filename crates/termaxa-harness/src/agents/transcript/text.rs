//! From a file, however it was saved, to rows of JSON.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

use super::reader::Reader;
use crate::agents::json::{self, Object};

/// The most bytes of one line, or of a transcript that is one JSON document.
const ROW_BYTES: usize = 128 << 20;
const TOO_LARGE: &str = "it is over the limit of 128 MiB";
const BUFFER_BYTES: usize = 128 << 10;

pub(super) enum Opened {
    Sqlite,
    /// The file's text, as UTF-8.
    Text(Box<dyn BufRead>),
}

pub(super) enum Line<'a> {
    /// Without the space around it.
    Text(&'a str),
    TooLarge,
}

/// What is done with each row.
pub(super) type VisitRow<'a> = dyn FnMut(&Object<'_>, &mut Reader<'_>) + 'a;

pub(super) fn open(path: &Path) -> io::Result<Opened> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    let start = file.fill_buf()?;
    if start.starts_with(b"SQLite format 3\0") {
        return Ok(Opened::Sqlite);
    }
    if let Some(why) = unsupported_format(start) {
        return Err(io::Error::other(why));
    }
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(json::unmarked_encoding(start)))
        .bom_override(true)
        .build(file);
    Ok(Opened::Text(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder))))
}

/// These would otherwise be reported as thousands of damaged lines.
fn unsupported_format(start: &[u8]) -> Option<&'static str> {
    match start {
        // gzip, zstd and zip.
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] => {
            Some("it is compressed: unpack it first")
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("it is UTF-32: save it as UTF-8"),
        _ => None,
    }
}

/// Visits every line, with its size in bytes.
pub(super) fn for_each_line(
    mut input: impl BufRead,
    mut visit: impl FnMut(Line<'_>, usize),
) -> io::Result<()> {
    let mut line = Vec::new();
    loop {
        line.clear();
        let size = input.by_ref().take(ROW_BYTES as u64).read_until(b'\n', &mut line)?;
        if size == 0 {
            return Ok(());
        }
        if size == ROW_BYTES && !line.ends_with(b"\n") {
            let skipped = input.skip_until(b'\n')?;
            visit(Line::TooLarge, size + skipped);
        } else {
            let (text, _) = UTF_8.decode_without_bom_handling(&line);
            visit(Line::Text(text.trim_matches(is_padding)), size);
        }
    }
}

/// Besides space: the byte order mark of a file that was joined on, the zeros that a crash leaves,
/// and the Ctrl-Z with which Windows' `copy` ends a file.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '\x1a')
}

/// How a file holds its rows. Its first line with anything on it tells.
enum Form {
    Undecided,
    JsonLines,
    /// JSON that spans lines, which is gathered here and read at the end.
    Document(String),
}

/// Reads JSON Lines, or, if the first line only opens a value, JSON that spans lines.
pub(super) fn read_rows(
    input: impl BufRead,
    reader: &mut Reader<'_>,
    visit: &mut VisitRow<'_>,
) -> io::Result<()> {
    let mut form = Form::Undecided;
    for_each_line(input, |line, size| {
        reader.advance(size);
        let Line::Text(line) = line else {
            reader.report_unread_line(TOO_LARGE);
            return;
        };
        if matches!(form, Form::Undecided) {
            form = form_starting_with(line, reader.line);
        }
        match &mut form {
            Form::Undecided => {}
            Form::JsonLines => {
                // JSON has no bare carriage return in a string, so one that is left ends a line.
                for row in line.split('\r').filter(|row| !row.is_empty()) {
                    read_row(row, reader, visit);
                }
            }
            Form::Document(text) => {
                if text.len() <= ROW_BYTES {
                    text.push_str(line);
                    text.push('\n');
                }
            }
        }
    })?;

    let Form::Document(text) = form else { return Ok(()) };
    if text.len() > ROW_BYTES {
        return Err(io::Error::other(TOO_LARGE));
    }
    read_document(&text, reader, visit)
}

fn form_starting_with(line: &str, line_number: u64) -> Form {
    if line.is_empty() {
        Form::Undecided
    } else if line == "{" || line.starts_with('[') {
        // The lines before it are kept as blank ones, so that line numbers stay right.
        Form::Document("\n".repeat(line_number as usize - 1))
    } else {
        Form::JsonLines
    }
}

/// Visits the object that `json` holds, or each of several that were written with no line break.
fn read_row(json: &str, reader: &mut Reader<'_>, visit: &mut VisitRow<'_>) {
    for row in serde_json::Deserializer::from_str(json).into_iter::<Object<'_>>() {
        let Ok(row) = row else {
            if json.starts_with('{') {
                reader.report_unread_line("the line is cut short or damaged");
            } else {
                reader.report_unread_line("the line is not a JSON object");
            }
            return;
        };
        visit(&row, reader);
    }
}

/// Each value of a document is a row, or an array of rows.
fn read_document(text: &str, reader: &mut Reader<'_>, visit: &mut VisitRow<'_>) -> io::Result<()> {
    let mut counted_up_to = 0;
    reader.line = 1;
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| {
            io::Error::other(format!("its JSON is cut short or damaged: {error}"))
        })?;
        let rows = serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]);
        for row in rows {
            // A raw value is a slice of `text`, so its address gives its offset, and that its line.
            let offset = row.get().as_ptr().addr() - text.as_ptr().addr();
            reader.line += text[counted_up_to..offset].matches('\n').count() as u64;
            counted_up_to = offset;
            read_row(row.get(), reader, visit);
        }
    }
    Ok(())
}
