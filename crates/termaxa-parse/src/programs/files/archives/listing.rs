//! The names of the files in an archive.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::StreamingDecoder;

use crate::model::word::escape;
use crate::reader::Reader;
use crate::{Entry, Word};

/// The largest archive that is listed, and the most that is expanded of one.
const ARCHIVE_BYTES: usize = 64 << 20;
const EXPANDED_BYTES: u64 = 256 << 20;
/// The other formats expand many times more slowly than gzip, and the agent is waiting.
const SLOWLY_EXPANDED_BYTES: u64 = 32 << 20;
/// Each member is a target to look up and to save, so a longer list gives way to a whole directory.
const MOST_MEMBERS: usize = 5_000;
/// Expanding is far quicker, byte for byte, than reading a command.
const BYTES_PER_WORK: u64 = 64;
/// An xz header may ask for gigabytes, and `xz -9` needs 65 MiB.
const XZ_MEMORY_KIB: u32 = 128 << 10;
const TAR_BLOCK_BYTES: usize = 512;

/// The names of the files in a zip archive, or in a tar archive that may be compressed.
pub(super) fn list(reader: &mut Reader<'_>, archive: &Word) -> Option<Vec<String>> {
    let path = reader.path(archive)?;
    let on_disk = reader.world.entry(&path)?;
    // If an earlier step writes the archive, the one on the disk says nothing about it.
    if !matches!(on_disk, Entry::File { .. }) || reader.entry(archive) != Some(on_disk) {
        return None;
    }
    let bytes = &reader.world.read(&path, ARCHIVE_BYTES)?[..];
    reader.spend(bytes.len() / BYTES_PER_WORK as usize);
    let names = match bytes {
        [b'P', b'K', 3, 4, ..] => names_in_zip(bytes),
        [0x1f, 0x8b, ..] => expand(reader, MultiGzDecoder::new(bytes), EXPANDED_BYTES),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            let may_have_several_streams = true;
            let decoder = XzReader::new_mem_limit(bytes, may_have_several_streams, XZ_MEMORY_KIB);
            expand(reader, decoder, SLOWLY_EXPANDED_BYTES)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            expand(reader, bzip2_rs::DecoderReader::new(bytes), SLOWLY_EXPANDED_BYTES)
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            expand(reader, StreamingDecoder::new(bytes).ok()?, SLOWLY_EXPANDED_BYTES)
        }
        _ => names_in_tar(bytes),
    };
    names.filter(|names| !names.is_empty() && names.len() <= MOST_MEMBERS)
}

/// The names in a compressed tar archive, if it ends within `limit` bytes.
fn expand(reader: &mut Reader<'_>, decoder: impl Read, limit: u64) -> Option<Vec<String>> {
    let mut expanded = decoder.take(limit);
    let names = names_in_tar(&mut expanded);
    reader.spend(((limit - expanded.limit()) / BYTES_PER_WORK) as usize);
    // A decoder that has failed must not be read again, since that of xz then never returns.
    let names = names?;
    // An archive that is cut off between two members looks complete, but for its last empty block.
    expanded.read_exact(&mut [0; TAR_BLOCK_BYTES]).ok()?;
    Some(names)
}

fn names_in_zip(bytes: &[u8]) -> Option<Vec<String>> {
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let files = archive.file_names().filter(|name| !name.ends_with('/'));
    Some(files.map(|name| escape(name.as_bytes()).into_owned()).collect())
}

fn names_in_tar(bytes: impl Read) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for entry in tar::Archive::new(bytes).entries().ok()? {
        let entry = entry.ok()?;
        let kind = entry.header().entry_type();
        if !kind.is_dir() && !kind.is_pax_global_extensions() {
            names.push(escape(&entry.path_bytes()).into_owned());
        }
        if names.len() > MOST_MEMBERS {
            return None;
        }
    }
    Some(names)
}
