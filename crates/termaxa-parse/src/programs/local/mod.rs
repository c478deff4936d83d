//! Programs that work on this machine: files, text, archives, git, processes and disks.

mod archives;
mod awk;
mod compress;
mod copy;
mod disks;
mod editors;
mod facts;
mod filters;
mod find;
mod gate;
mod git;
mod keys;
mod media;
mod modes;
mod patch;
mod processes;
mod remove;
mod rsync;
mod search;
mod sed;
mod services;
mod version_control;
mod write;

use enumset::EnumSet;

use super::table::Program;
use crate::reader::{Reader, Stream};
use crate::{Manner, Word};

pub(super) const GROUPS: &[&[Program]] = &[
    archives::PROGRAMS,
    awk::PROGRAMS,
    compress::PROGRAMS,
    copy::PROGRAMS,
    disks::PROGRAMS,
    editors::PROGRAMS,
    facts::PROGRAMS,
    filters::PROGRAMS,
    find::PROGRAMS,
    gate::PROGRAMS,
    git::PROGRAMS,
    keys::PROGRAMS,
    media::PROGRAMS,
    modes::PROGRAMS,
    patch::PROGRAMS,
    processes::PROGRAMS,
    remove::PROGRAMS,
    rsync::PROGRAMS,
    search::PROGRAMS,
    sed::PROGRAMS,
    services::PROGRAMS,
    version_control::PROGRAMS,
    write::PROGRAMS,
];

fn manner_if(condition: bool, manner: Manner) -> EnumSet<Manner> {
    if condition { manner.into() } else { EnumSet::empty() }
}

/// The last name in a path.
fn base_name(path: &Word) -> &str {
    path.text().trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Says that the program prints these words, each ended by a newline or a NUL.
fn print_lines(reader: &mut Reader<'_>, lines: &[Word], ends_in_nul: bool) {
    let end = if ends_in_nul { "\0" } else { "\n" };
    let text: String = lines.iter().flat_map(|line| [line.text(), end]).collect();
    reader.stdout = Stream::text(&text);
}
