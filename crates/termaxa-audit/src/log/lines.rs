//! The lines of part of a file, in either direction, in constant memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};

const BLOCK_BYTES: usize = 16 * 1024;

/// Visits each line that is not blank, with its offset and without its line ending.
pub(super) fn forwards(
    mut file: &File,
    span: Range<u64>,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    file.seek(SeekFrom::Start(span.start))?;
    let mut reader =
        BufReader::with_capacity(BLOCK_BYTES, file.take(span.end.saturating_sub(span.start)));
    let mut line = Vec::new();
    let mut offset = span.start;
    while reader.read_until(b'\n', &mut line)? > 0 {
        if visit_unless_blank(offset, &line, &mut visit).is_break() {
            break;
        }
        offset += line.len() as u64;
        line.clear();
    }
    Ok(())
}

/// Like [`forwards`], from the last line before `end` to the first of the file.
pub(super) fn backwards(
    mut file: &File,
    end: u64,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut start = end;
    // The end of a line whose start lies in a block that has not been read yet.
    let mut unvisited = Vec::new();
    while start > 0 {
        // A long line doubles the block, which keeps the copying linear.
        let size = start.min(BLOCK_BYTES.max(unvisited.len()) as u64);
        start -= size;
        let mut block = vec![0; size as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut block)?;
        block.append(&mut unvisited);

        let mut line_end = block.len();
        for newline in memchr::memrchr_iter(b'\n', &block) {
            let line_start = newline + 1;
            let line = &block[line_start..line_end];
            if visit_unless_blank(start + line_start as u64, line, &mut visit).is_break() {
                return Ok(());
            }
            line_end = line_start;
        }
        block.truncate(line_end);
        unvisited = block;
    }
    // What is left is the file's first line, which no newline comes before.
    _ = visit_unless_blank(0, &unvisited, &mut visit);
    Ok(())
}

fn visit_unless_blank(
    offset: u64,
    line: &[u8],
    visit: &mut impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let line = line.trim_ascii_end();
    if line.is_empty() { ControlFlow::Continue(()) } else { visit(offset, line) }
}

/// Whether a line would start at `offset`: at the start of the file, or after a newline.
pub(super) fn is_line_start(mut file: &File, offset: u64) -> io::Result<bool> {
    if offset == 0 {
        return Ok(true);
    }
    let mut byte_before = [0];
    file.seek(SeekFrom::Start(offset - 1))?;
    file.read_exact(&mut byte_before)?;
    Ok(byte_before == [b'\n'])
}
