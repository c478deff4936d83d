//! Interpreters of languages other than the shell.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];
