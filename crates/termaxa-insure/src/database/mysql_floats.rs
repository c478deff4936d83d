//! The rows of MySQL tables that have `FLOAT` columns, which the dump tools round to six digits.

use termaxa_preview::server::mysql::quoted_name;

/// Gives the table, the name and the type of each stored column of such tables. With a fixed number
/// of decimals, a `FLOAT` is dumped in full.
pub(super) const COLUMNS: &str = "SELECT table_name, column_name, data_type, numeric_scale IS NULL
    FROM information_schema.columns
    WHERE table_schema = DATABASE() AND coalesce(generation_expression, '') = ''
    AND table_name IN (SELECT table_name FROM information_schema.tables
        WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'
        AND engine IN ('InnoDB', 'MyISAM', 'Aria', 'MEMORY'))
    ORDER BY CAST(table_name AS BINARY), ordinal_position";

/// Parts of the names of the types whose values are bytes, and not text.
const BINARY_TYPES: [&str; 8] =
    ["binary", "blob", "bit", "geom", "point", "linestring", "polygon", "vector"];

/// A query whose output is a script that fills those tables anew, with their exact values. `columns`
/// is the answer to [`COLUMNS`]. `None` if there are no such tables.
pub(super) fn refilling_query(columns: &str) -> Option<String> {
    let rows: Vec<Vec<_>> = columns.lines().map(|line| line.split('\t').collect()).collect();
    let mut query = String::new();
    for table in rows.chunk_by(|one, other| one.first() == other.first()) {
        if !table.iter().any(|row| matches!(row[..], [_, _, "float", "1"])) {
            continue;
        }
        let mut names = Vec::new();
        let mut values = Vec::new();
        for row in table {
            let [_, name, kind, _] = row[..] else { continue };
            values.push(literal_of(&quoted_name(name), kind));
            names.push(quoted_name(name));
        }
        let name = quoted_name(table[0][0]);
        let delete = text(&format!("DELETE FROM {name};"));
        let insert = text(&format!("INSERT INTO {name} ({}) VALUES (", names.join(", ")));
        let values = values.join(", ',', ");
        query += &format!("SELECT {delete};\nSELECT {insert}, {values}, ');' FROM {name};\n");
    }
    if query.is_empty() {
        return None;
    }
    let settings =
        "SET time_zone = '+00:00', sql_mode = 'NO_AUTO_VALUE_ON_ZERO', foreign_key_checks = 0;";
    let opening = text(&format!("{settings} START TRANSACTION;"));
    Some(format!(
        "{settings}\nSTART TRANSACTION WITH CONSISTENT SNAPSHOT;\nSELECT {opening};\n{query}SELECT 'COMMIT;';\n"
    ))
}

/// An expression that spells a column's value as SQL.
fn literal_of(column: &str, kind: &str) -> String {
    if kind == "float" {
        format!("{column} + 0e0")
    } else if BINARY_TYPES.iter().any(|part| kind.contains(part)) {
        format!("CONCAT('x''', HEX(CAST({column} AS BINARY)), '''')")
    } else {
        format!("QUOTE(CONVERT({column} USING utf8mb4))")
    }
}

fn text(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}
