//! Package managers, task runners, compilers, linters and test runners.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];
