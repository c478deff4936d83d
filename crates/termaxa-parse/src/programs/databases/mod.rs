//! Database clients and migration tools.

mod clients;
mod frameworks;
mod migrations;
mod mongo;
mod postgres;
mod redis;

pub(crate) use frameworks::read_task;

use super::table::Program;
use crate::Word;
use crate::languages::sql::Session;
use crate::reader::Reader;

pub(super) const GROUPS: &[&[Program]] = &[
    postgres::PROGRAMS,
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
    let texts = texts.into_iter().map(|text| session.read(reader, text.text())).count();
    let files = files.into_iter().map(|file| session.read_file(reader, file)).count();
    if texts + files == 0 {
        session.read_stdin(reader);
    }
}
