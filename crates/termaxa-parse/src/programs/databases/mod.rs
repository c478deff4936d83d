//! Database clients and migration tools.

mod clients;
mod frameworks;
mod locate;
mod migrations;
mod mongo;
mod mysql;
mod postgres;
mod redis;

pub(crate) use frameworks::read_task;
pub(super) use locate::expose_databases;
pub(crate) use locate::expose_to_script;

use super::table::Program;
use crate::Word;
use crate::languages::sql::Session;
use crate::reader::Reader;

pub(super) const GROUPS: &[&[Program]] = &[
    postgres::PROGRAMS,
    mysql::PROGRAMS,
    clients::PROGRAMS,
    mongo::PROGRAMS,
    redis::PROGRAMS,
    migrations::PROGRAMS,
    frameworks::PROGRAMS,
];

/// Reads the SQL that a client is given in arguments and files, or else on its input.
fn read_sql<'a>(
    reader: &mut Reader<'_>,
    mut session: Session,
    texts: impl IntoIterator<Item = &'a Word>,
    files: impl IntoIterator<Item = &'a Word>,
) {
    let mut reads_stdin = true;
    for text in texts {
        session.read(reader, text.text());
        reads_stdin = false;
    }
    for file in files {
        session.read_file(reader, file);
        reads_stdin = false;
    }
    if reads_stdin {
        session.read_stdin(reader);
    }
}
