//! Programs that reach beyond this machine: HTTP, forges, containers, clusters and clouds.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];
