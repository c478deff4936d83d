//! Programs that work on this machine: files, text, archives, git, processes and disks.

mod awk;
mod copy;
mod facts;
mod filters;
mod git;
mod modes;
mod patch;
mod remove;
mod search;
mod sed;
mod write;

use enumset::EnumSet;

use super::table::Program;
use crate::reader::{Reader, Stream};
use crate::{Manner, Word};

pub(super) const GROUPS: &[&[Program]] = &[
    awk::PROGRAMS,
    copy::PROGRAMS,
    facts::PROGRAMS,
    filters::PROGRAMS,
    git::PROGRAMS,
    modes::PROGRAMS,
    patch::PROGRAMS,
    remove::PROGRAMS,
    search::PROGRAMS,
    sed::PROGRAMS,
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
