//! Programs that work on this machine: files, text, archives, git, processes and disks.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];
