//! Databases, infrastructure and other resources that are not files.

use termaxa_parse::{Apply, ResourceOp, SqlOp, Statement};

use super::Previewer;

impl Previewer<'_> {
    pub(super) fn sql(&mut self, statement: &Statement) {
        let action = match statement.op {
            SqlOp::Read | SqlOp::Write => return,
            SqlOp::Update => "update",
            SqlOp::Delete => "delete from",
            SqlOp::Truncate => "truncate",
            SqlOp::Alter => "alter",
            _ => "drop",
        };
        self.uninsurable("sql", action, &statement.to_string(), "this database is not dumped");
    }

    pub(super) fn apply(&mut self, apply: &Apply) {
        let directory = apply.directory.to_string();
        self.unknown(&apply.program, "apply", &directory, "its plan was not read");
    }

    pub(super) fn resource(&mut self, op: ResourceOp, service: &str, name: &str) {
        if matches!(op, ResourceOp::Destroy | ResourceOp::Wipe) {
            self.uninsurable(service, "destroy", name, "it is not a file on this machine");
        }
    }
}
