//! Context: the current branch, destructive flags and production targets.

use crate::{Plan, World};

pub(crate) fn annotate(_plan: &mut Plan, _world: &dyn World) {}
