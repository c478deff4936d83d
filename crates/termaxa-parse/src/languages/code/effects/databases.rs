//! The SQL that code runs.

use crate::languages::code::machine::Machine;
use crate::languages::code::value::Value;
use crate::languages::sql::{Dialect, Session, sqlite_path};
use crate::reader::Last;
use crate::{Database, SqlOp, Word};

impl Machine<'_, '_> {
    pub(super) fn open_sqlite(&self, name: &Value) -> Value {
        let text = name.to_text();
        if !matches!(name, Value::Missing)
            && let Some(path) = sqlite_path(&text)
            && let Some(path) = self.path_of(&Value::text(path))
        {
            let file = self.reader.target(&path, Last::Follow);
            return Value::Connection(Some(Database::Sqlite { file }.into()));
        }
        Value::Connection(None)
    }

    pub(crate) fn sql(&mut self, database: &Database, sql: &Value) {
        for choice in sql.choices() {
            let text = match choice {
                Value::Text(text) => Some(text.clone()),
                Value::File(path) => self.reader.text_of(&Word::new(&**path)),
                _ => None,
            };
            let Some(text) = text else { continue };
            let mut session = Session::new(Dialect::Embedded, Some(database.clone()));
            if !self.code.is_inline() {
                session.mildest_reported = SqlOp::Update;
            }
            session.read(self.reader, &text);
        }
    }
}
