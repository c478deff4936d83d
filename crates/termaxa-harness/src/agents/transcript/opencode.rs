//! OpenCode keeps every session in one SQLite database.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::reader::Reader;
use crate::Agent;
use crate::agents::json::Object;

const PARTS: &str = "SELECT session.id, session.directory, part.time_created, part.data
    FROM session JOIN part ON part.session_id = session.id ORDER BY session.id, part.id";

/// A row of the query stands for a line.
pub(super) fn read_database(path: &Path, reader: &mut Reader<'_>) -> rusqlite::Result<()> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut query = database.prepare(PARTS)?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let data = row.get_ref(3)?.as_str()?;
        reader.advance(data.len());
        let Some(part) = Object::parse(data) else {
            reader.unread("the row is not a JSON object");
            continue;
        };
        if part.string("type").as_deref() == Some("tool") {
            reader.enter(Some(Agent::OpenCode), row.get(0)?);
            reader.change_directory(row.get(1)?);
            reader.at = row.get::<_, i64>(2)?.try_into().ok();
            reader.tool(
                part.string("tool"),
                part.object("state").raw("input"),
                part.string("callID"),
            );
        }
    }
    Ok(())
}
