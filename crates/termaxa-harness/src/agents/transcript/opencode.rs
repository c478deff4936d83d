//! OpenCode keeps every session in one SQLite database.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::reader::Reader;
use crate::Agent;
use crate::agents::json::Object;

const PARTS: &str = "SELECT session.id, session.directory, part.time_created, part.data
    FROM session JOIN part ON part.session_id = session.id ORDER BY session.id, part.id";

/// A row of the query counts as a line.
pub(super) fn read_database(path: &Path, reader: &mut Reader<'_>) -> rusqlite::Result<()> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut query = database.prepare(PARTS)?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let data = row.get_ref("data")?.as_str()?;
        reader.advance(data.len());
        let Some(part) = Object::parse(data) else {
            reader.report_unread_line("the row is not a JSON object");
            continue;
        };
        if part.says("type", "tool") {
            reader.enter_session(Some(Agent::OpenCode), row.get("id")?);
            reader.change_directory(row.get("directory")?);
            reader.at = row.get::<_, i64>("time_created")?.try_into().ok();
            let arguments = part.object("state").raw("input");
            reader.report_tool(part.string("tool"), arguments, part.string("callID"));
        }
    }
    Ok(())
}
