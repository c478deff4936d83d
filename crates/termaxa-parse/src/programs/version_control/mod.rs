//! git, and the other version control systems.

pub(super) mod git;
mod others;

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[git::PROGRAMS, others::PROGRAMS];
