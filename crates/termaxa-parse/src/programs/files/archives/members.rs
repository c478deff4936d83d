//! Which files an archive holds, and so which ones unpacking it replaces.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;

use crate::model::word::escape;
use crate::programs::words::{base_name, place_of, unglob};
use crate::reader::Reader;
use crate::text::matches_wildcard;
use crate::{Entry, Place, Word};

/// The largest archive that is listed, and the most that is expanded of one.
const ARCHIVE_BYTES: usize = 64 << 20;
const EXPANDED_BYTES: u64 = 256 << 20;
/// Each member is a target to look up and to save, so a longer list gives way to a whole directory.
const MOST_MEMBERS: usize = 5_000;
/// Expanding is far quicker, byte for byte, than reading a command.
const BYTES_PER_WORK: u64 = 64;

/// How an archive is to be unpacked.
pub(super) struct Unpacking {
    pub(super) directory: Word,
    /// The names or patterns of the members that are asked for. None means all.
    pub(super) wanted: Vec<Word>,
    /// How many leading directories each name loses.
    pub(super) stripped_levels: usize,
    /// Each name loses all of its directories.
    pub(super) flattens: bool,
    pub(super) keeps_old_files: bool,
}

impl Unpacking {
    pub(super) fn new(directory: Option<&Word>) -> Self {
        Self {
            directory: directory.cloned().unwrap_or_else(|| Word::new(".")),
            wanted: Vec::new(),
            stripped_levels: 0,
            flattens: false,
            keeps_old_files: false,
        }
    }

    /// Reports each file that is written, and says whether the archive could be listed.
    pub(super) fn report_listed(&self, reader: &mut Reader<'_>, archive: &Word) -> bool {
        let place = place_of(reader, &self.directory);
        let has_nothing_to_lose = matches!(place, Place::Temp | Place::Rebuildable)
            || !reader.is_directory(&self.directory);
        if has_nothing_to_lose {
            return false;
        }
        let Some(members) = list(reader, archive) else { return false };
        let is_checkpointed = matches!(place, Place::Project | Place::WholeProject);
        for member in self.chosen_from(&members) {
            let Some(path) = self.destination_of(member) else { continue };
            let is_new = reader.own_entry(&path).is_none();
            // In the project, the checkpoint covers the ordinary files that are only added.
            let is_covered = is_new && is_checkpointed && place_of(reader, &path) == Place::Project;
            if !is_covered && (is_new || !self.keeps_old_files) {
                reader.write(&path, None);
            }
        }
        if is_checkpointed {
            reader.edit_within(&self.directory);
        }
        true
    }

    /// Reports a change to the directory, and to the members that are asked for by name.
    pub(super) fn report_unlisted(&self, reader: &mut Reader<'_>) {
        reader.make_directory(&self.directory);
        reader.edit_within(&self.directory);
        if self.keeps_old_files {
            return;
        }
        for member in &self.wanted {
            let is_pattern = unglob(member).text() != member.text();
            if !is_pattern
                && let Some(path) = self.destination_of(member.text())
                && reader.entry(&path).is_some()
            {
                reader.write(&path, None);
            }
        }
    }

    fn chosen_from<'a>(&self, members: &'a [String]) -> Vec<&'a str> {
        // A name that matches nothing may be the value of an unknown option, and narrow nothing.
        let are_all_found =
            self.wanted.iter().all(|name| members.iter().any(|member| selects(name, member)));
        let takes_all = self.wanted.is_empty() || !are_all_found;
        let mut chosen = Vec::new();
        for member in members {
            if takes_all || self.wanted.iter().any(|name| selects(name, member)) {
                chosen.push(member.as_str());
            }
        }
        chosen
    }

    /// Where a member lands, unless nothing is left of its name.
    fn destination_of(&self, member: &str) -> Option<Word> {
        if self.flattens {
            return Some(self.directory.join(base_name(&Word::new(member))));
        }
        // Archivers drop a leading `/`, and none follows a `..` unless it is told to.
        let names = member.split('/').filter(|name| !name.is_empty()).skip(self.stripped_levels);
        let names: Vec<_> = names.filter(|name| !matches!(*name, "." | "..")).collect();
        if names.is_empty() { None } else { Some(self.directory.join(&names.join("/"))) }
    }
}

/// Whether a name on the command line stands for this member, or for a directory that holds it.
fn selects(name: &Word, member: &str) -> bool {
    let name = name.text().trim_end_matches('/');
    matches_wildcard(name, member) || matches_wildcard(&format!("{name}/*"), member)
}

/// The names of the files in a zip archive, or in a tar archive that is plain or gzipped.
fn list(reader: &mut Reader<'_>, archive: &Word) -> Option<Vec<String>> {
    let path = reader.path(archive)?;
    let on_disk = reader.world.entry(&path)?;
    // If an earlier step writes the archive, the one on the disk says nothing about it.
    if !matches!(on_disk, Entry::File { .. }) || reader.entry(archive) != Some(on_disk) {
        return None;
    }
    let bytes = reader.world.read(&path, ARCHIVE_BYTES)?;
    let mut handled = bytes.len() as u64;
    let names = match bytes[..] {
        [b'P', b'K', 3, 4, ..] => names_in_zip(&bytes),
        [0x1f, 0x8b, ..] => {
            let mut expanded = MultiGzDecoder::new(&bytes[..]).take(EXPANDED_BYTES);
            let names = names_in_tar(&mut expanded);
            handled += EXPANDED_BYTES - expanded.limit();
            // An archive that is cut off between two members looks complete.
            if expanded.limit() == 0 { None } else { names }
        }
        _ => names_in_tar(&bytes[..]),
    };
    reader.spend((handled / BYTES_PER_WORK) as usize);
    names.filter(|names| !names.is_empty() && names.len() <= MOST_MEMBERS)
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
