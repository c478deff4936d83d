//! A large log gains a line between any two commands, and reading all of it again would slow each.
//!
//! No stat proves that a file was only appended to. So this is assumed of nothing but a large text
//! file with a log's name, whose start and former end are still what the store has.

use std::fs::File;
use std::path::Path;

use super::admit::LARGE;
use crate::error::Result;
use crate::objects::{Address, Blob, Objects};
use crate::stored::Stat;
use crate::sys;

/// The start of a log, which the store already holds.
pub(super) struct KnownStart {
    pub(super) chunks: Vec<Address>,
    pub(super) length: u64,
}

pub(super) fn has_grown(path: &Path, before: &Stat, now: &Stat) -> bool {
    // With the same stat, it was read too soon after its last line to be sure of that line.
    before.size > LARGE
        && (now.size > before.size || now == before)
        && now.inode == before.inode
        && !now.sparse
        && has_name_of_log(path)
}

/// As in `dev.log`, `server.log.1` and `nohup.out`.
fn has_name_of_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    name.ends_with(".log") || name.ends_with(".out")
}

/// What need not be read of a file that had `content` and `size`, if it was only appended to.
pub(super) fn known_start(
    file: &File,
    content: Blob,
    size: u64,
    objects: &Objects<'_>,
) -> Result<Option<KnownStart>> {
    let mut chunks = objects.chunks(content)?;
    // The last chunks were cut where the file ended. Cutting them afresh gives the chunks that a
    // reading of the whole would, and so the same address.
    let Some(kept) = chunks.len().checked_sub(2) else { return Ok(None) };
    let mut end = Vec::new();
    for address in chunks.split_off(kept) {
        end.append(&mut objects.object(&address)?);
    }
    let Some(first) = chunks.first() else { return Ok(None) };
    let start = objects.object(first)?;
    let length = size.saturating_sub(end.len() as u64);
    if has_text_at(file, 0, &start) && has_text_at(file, length, &end) {
        return Ok(Some(KnownStart { chunks, length }));
    }
    Ok(None)
}

fn has_text_at(file: &File, offset: u64, expected: &[u8]) -> bool {
    let mut found = vec![0; expected.len()];
    let is_read = sys::read_at(file, &mut found, offset).is_ok_and(|count| count == found.len());
    is_read && found == expected && !expected.contains(&0)
}
