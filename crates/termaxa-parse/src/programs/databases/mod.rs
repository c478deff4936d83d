//! Database clients and migration tools.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];
