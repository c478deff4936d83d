//! Database clients and migration tools.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];

/// Reads a task of `tool` (`mix`, `dotnet ef`, `rake`) if it is a database task, and says whether it was.
pub(crate) fn read_task(_reader: &mut crate::reader::Reader<'_>, _tool: &str, _args: &[crate::Word]) -> bool {
    false
}
