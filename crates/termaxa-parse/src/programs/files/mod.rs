//! Programs that list, make, copy, pack, convert and remove files.

pub(super) mod archives;
mod compress;
pub(super) mod copy;
mod documents;
mod ffmpeg;
mod find;
mod images;
mod listing;
mod paths;
mod permissions;
mod remove;
mod rsync;
mod write;

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[
    archives::PROGRAMS,
    compress::PROGRAMS,
    copy::PROGRAMS,
    documents::PROGRAMS,
    ffmpeg::PROGRAMS,
    find::PROGRAMS,
    images::PROGRAMS,
    listing::PROGRAMS,
    paths::PROGRAMS,
    permissions::PROGRAMS,
    remove::PROGRAMS,
    rsync::PROGRAMS,
    write::PROGRAMS,
];
