//! OpenCode keeps every session in one SQLite database, and exports one as a JSON document.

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
            report_part(&part, reader);
        }
    }
    Ok(())
}

/// Reads the document that `opencode export` writes, which holds one session.
pub(super) fn read_export(export: &Object<'_>, reader: &mut Reader<'_>) {
    let session = export.object("info");
    reader.enter_session(Some(Agent::OpenCode), session.string("id"));
    reader.change_directory(session.string("directory"));
    for message in export.objects("messages") {
        let created = message.object("info").object("time").raw("created");
        reader.at = created.and_then(|milliseconds| milliseconds.parse().ok());
        for part in message.objects("parts").iter().filter(|part| part.says("type", "tool")) {
            report_part(part, reader);
        }
    }
}

fn report_part(part: &Object<'_>, reader: &mut Reader<'_>) {
    let arguments = part.object("state").raw("input");
    reader.report_tool(part.string("tool"), arguments, part.string("callID"));
}
