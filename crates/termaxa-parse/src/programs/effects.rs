//! Effects that programs of several families report in the same way.

use enumset::EnumSet;

use crate::model::word::show;
use crate::reader::Reader;
use crate::{Act, Manner};

pub(super) fn manner_if(condition: bool, manner: Manner) -> EnumSet<Manner> {
    if condition { manner.into() } else { EnumSet::empty() }
}

/// Reports that a host is contacted, and that nothing there is changed.
pub(super) fn contact(reader: &mut Reader<'_>, host: &str) {
    reader.effect(Act::Network { host: show(host).into_owned() });
}

/// Reports that project code runs, under the name of a runner and its task: `just build`.
pub(super) fn run_task_code(reader: &mut Reader<'_>, runner: &str, task: &str) {
    reader.run_code(format!("{runner} {task}").trim_end());
}
