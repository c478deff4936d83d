//! The lines of part of a file, in either direction, in constant memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};

const BLOCK: usize = 16 * 1024;

/// Visits each line that is not blank, with its offset and without its line ending.
pub(super) fn forwards(
    mut file: &File,
    span: Range<u64>,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    file.seek(SeekFrom::Start(span.start))?;
    let mut reader =
        BufReader::with_capacity(BLOCK, file.take(span.end.saturating_sub(span.start)));
    let (mut line, mut offset) = (Vec::new(), span.start);
    while reader.read_until(b'\n', &mut line)? > 0 {
        if !line.trim_ascii().is_empty() && visit(offset, line.trim_ascii_end()).is_break() {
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
    let (mut start, mut unvisited) = (end, Vec::new());
    while start > 0 {
        // A long line doubles the block, which keeps the copying linear.
        let size = start.min(BLOCK.max(unvisited.len()) as u64);
        start -= size;
        let mut block = vec![0; size as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut block)?;
        block.append(&mut unvisited);
        let mut line_end = block.len();
        let line_starts = memchr::memrchr_iter(b'\n', &block).map(|newline| newline + 1);
        for line_start in line_starts.chain((start == 0).then_some(0)) {
            let line = block[line_start..line_end].trim_ascii_end();
            if !line.is_empty() && visit(start + line_start as u64, line).is_break() {
                return Ok(());
            }
            line_end = line_start;
        }
        block.truncate(line_end);
        unvisited = block;
    }
    Ok(())
}

/// Whether the byte before `end` ends a line.
pub(super) fn ends_line(mut file: &File, end: u64) -> io::Result<bool> {
    let mut last = [b'\n'];
    if let Some(offset) = end.checked_sub(1) {
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut last)?;
    }
    Ok(last == [b'\n'])
}
