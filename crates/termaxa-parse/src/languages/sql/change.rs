//! What a statement does, before it is reported against a database.

use enumset::EnumSet;

use crate::{Manner, SqlOp};

/// One thing that a statement does to the database.
#[derive(Clone)]
pub(crate) struct Change {
    pub(super) op: SqlOp,
    pub(super) objects: Vec<String>,
    pub(super) columns: Vec<String>,
    pub(super) if_exists: bool,
    pub(super) is_server_wide: bool,
    pub(super) manner: EnumSet<Manner>,
}

impl Change {
    pub(crate) fn new(op: SqlOp, objects: impl IntoIterator<Item = impl ToString>) -> Self {
        let objects = objects.into_iter().map(|object| object.to_string()).collect();
        Self {
            op,
            objects,
            columns: Vec::new(),
            if_exists: false,
            is_server_wide: false,
            manner: EnumSet::empty(),
        }
    }

    pub(super) fn read() -> Self {
        Self::new(SqlOp::Read, Vec::<String>::new())
    }

    pub(super) fn to_the_server() -> Self {
        Self { is_server_wide: true, ..Self::new(SqlOp::Write, ["the server"]) }
    }

    pub(super) fn with(mut self, manner: Manner) -> Self {
        self.manner |= manner;
        self
    }

    pub(super) fn with_if(self, manner: Manner, applies: bool) -> Self {
        if applies { self.with(manner) } else { self }
    }
}

/// What a statement means for the session.
pub(super) enum Finding {
    Change(Change),
    SearchPath(String),
    /// MySQL's `USE`, which moves to another database.
    Use(String),
    /// A function is called of which only the server knows whether it writes.
    Call(String),
    /// A database file comes within reach, and its tables are then named as `alias.table`.
    Attach {
        file: String,
        alias: String,
    },
    /// A database that is not plainly a named file comes within reach.
    AttachUnknown,
    WritesFile(String),
    /// A command that the server runs.
    Program(String),
}
