//! Files in memory, and the archives that hold them. The same files always give the same bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{Result, gzip};

/// Every file's time, which is in 2020. Some versions of tar warn about zero.
pub(super) const FILE_TIME: u64 = 1_600_000_000;

#[derive(Default)]
pub(super) struct Bundle {
    /// By their paths, which use `/`.
    files: BTreeMap<String, File>,
}

struct File {
    bytes: Vec<u8>,
    mode: u32,
}

impl Bundle {
    pub(super) fn add(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), File { bytes: bytes.into(), mode: 0o644 });
    }

    pub(super) fn add_program(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), File { bytes: bytes.into(), mode: 0o755 });
    }

    pub(super) fn add_json(&mut self, path: impl Into<String>, value: &serde_json::Value) {
        self.add(path, format!("{value:#}\n"));
    }

    /// Adds each of `other`'s files, with `prefix` before its path.
    pub(super) fn add_all(&mut self, prefix: &str, other: &Self) {
        for (path, file) in &other.files {
            let copy = File { bytes: file.bytes.clone(), mode: file.mode };
            self.files.insert(format!("{prefix}{path}"), copy);
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, file)| (path.as_str(), file.bytes.as_slice()))
    }

    pub(super) fn to_tar_gz(&self) -> Result<Vec<u8>> {
        let mut tar = tar::Builder::new(Vec::new());
        // dpkg makes no folder that the archive does not list.
        for folder in self.folders() {
            let mut header = header(tar::EntryType::Directory, 0o755, 0);
            tar.append_data(&mut header, folder, &[][..])?;
        }
        for (path, file) in &self.files {
            let mut header = header(tar::EntryType::Regular, file.mode, file.bytes.len());
            tar.append_data(&mut header, path, file.bytes.as_slice())?;
        }
        gzip(&tar.into_inner()?)
    }

    pub(super) fn to_zip(&self) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        for (path, file) in &self.files {
            zip.start_file(path, options.unix_permissions(file.mode))?;
            zip.write_all(&file.bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    fn folders(&self) -> BTreeSet<&str> {
        let mut folders = BTreeSet::new();
        for path in self.files.keys() {
            folders.extend(path.match_indices('/').map(|(at, _)| &path[..=at]));
        }
        folders
    }
}

fn header(kind: tar::EntryType, mode: u32, size: usize) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_mtime(FILE_TIME);
    header.set_uid(0);
    header.set_gid(0);
    header
}
