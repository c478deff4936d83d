//! Programs that print, search, filter and edit text.

mod awk;
mod cursor;
mod echo;
mod editors;
pub(super) mod filters;
mod grep;
pub(super) mod patch;
mod sed;

pub(crate) use echo::{located, printf};

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[
    awk::PROGRAMS,
    echo::PROGRAMS,
    editors::PROGRAMS,
    filters::PROGRAMS,
    grep::PROGRAMS,
    patch::PROGRAMS,
    sed::PROGRAMS,
];
