//! Writes a saved file's content, and checks a file against it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use crate::disk::change;
use crate::error::{At, Result};
use crate::objects::Objects;
use crate::stored::{Body, Node};
use crate::sys;

/// Writes a saved file's content into the empty `file`, which is at `path`.
pub(super) fn write(
    node: &Node,
    mut file: &File,
    path: &Path,
    objects: &Objects<'_>,
) -> Result<()> {
    let Body::File { content, extents } = &node.body else { return Ok(()) };
    let mut cursor = Cursor::new(extents.as_deref());
    objects.stream(*content, |bytes| {
        change(path, || cursor.spread(bytes, file, |piece| file.write_all(piece)))
    })?;
    if extents.is_some() {
        change(path, || file.set_len(node.stat.size))?;
    }
    Ok(())
}

/// Writes a saved file's content to a stream, with zeros for its holes. `path` names it in an error.
pub(crate) fn write_saved_file(
    node: &Node,
    output: &mut impl Write,
    path: &Path,
    objects: &Objects<'_>,
) -> Result<()> {
    if let Body::File { content, extents: None } = &node.body {
        return objects.stream(*content, |bytes| output.write_all(bytes).at(path));
    }
    let mut scratch = tempfile::tempfile().at(&std::env::temp_dir())?;
    write(node, &scratch, path, objects)?;
    scratch.rewind().and_then(|()| io::copy(&mut scratch, output)).map(drop).at(path)
}

/// Whether the file at `path` holds a saved file's content.
pub(super) fn is_at(path: &Path, node: &Node, objects: &Objects<'_>) -> Result<bool> {
    let Body::File { content, extents } = &node.body else { return Ok(false) };
    let opened = sys::open_file(path).at(path)?;
    if opened.metadata().at(path)?.len() != node.stat.size {
        return Ok(false);
    }
    let mut file = &opened;
    let mut cursor = Cursor::new(extents.as_deref());
    let mut is_same = true;
    let mut on_disk = Vec::new();
    objects.stream(*content, |bytes| {
        let compared = cursor.spread(bytes, &opened, |piece| {
            on_disk.resize(piece.len(), 0);
            file.read_exact(&mut on_disk)?;
            is_same &= on_disk == piece;
            Ok(())
        });
        compared.at(path)
    })?;
    Ok(is_same)
}

/// A position among the stretches of a file that are not holes.
struct Cursor<'a> {
    later: std::slice::Iter<'a, Range<u64>>,
    /// What is left of the stretch at hand.
    current: Range<u64>,
}

impl<'a> Cursor<'a> {
    /// With no extents, the file is one stretch.
    fn new(extents: Option<&'a [Range<u64>]>) -> Self {
        match extents {
            Some(extents) => Self { later: extents.iter(), current: 0..0 },
            None => Self { later: [].iter(), current: 0..u64::MAX },
        }
    }

    /// Cuts `bytes` at the holes, and calls `transfer` for each piece with `file` at its place.
    fn spread(
        &mut self,
        mut bytes: &[u8],
        mut file: &File,
        mut transfer: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        while !bytes.is_empty() {
            if self.current.is_empty() {
                self.current = self.later.next().ok_or(io::ErrorKind::InvalidData)?.clone();
                file.seek(SeekFrom::Start(self.current.start))?;
            }
            let fits = (self.current.end - self.current.start).min(bytes.len() as u64);
            let (piece, rest) = bytes.split_at(fits as usize);
            transfer(piece)?;
            self.current.start += fits;
            bytes = rest;
        }
        Ok(())
    }
}
