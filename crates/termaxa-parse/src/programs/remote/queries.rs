//! SQL that is sent to a database's HTTP endpoint: as the body, in a form or inside JSON.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::languages::sql;
use crate::text::listed;

/// The names under which APIs take a statement, or a list of them.
const FIELDS: &str = "q sql query queries stmt statement statements command cypher";

/// Whether a request's body or query string holds a statement that loses data. `endpoint` is the
/// last name in its URL.
pub(super) fn destroys(text: &str, endpoint: &str) -> bool {
    let statements = statements_in(text);
    statements.iter().any(|text| sql::destroys(text) || destroys_in_other_language(text, endpoint))
}

fn statements_in(text: &str) -> Vec<String> {
    let mut statements = Vec::new();
    if let Ok(json) = serde_json::from_str::<Value>(text) {
        collect(&json, &mut statements);
        return statements;
    }
    statements.push(text.to_owned());
    for (name, value) in text.split('&').filter_map(|field| field.split_once('=')) {
        if listed(FIELDS, name) {
            let value = value.replace('+', " ");
            statements.push(percent_decode_str(&value).decode_utf8_lossy().into_owned());
        }
    }
    statements
}

/// Adds the strings of a value. In an object, a string counts only under one of [`FIELDS`].
fn collect(json: &Value, statements: &mut Vec<String>) {
    match json {
        Value::String(text) => statements.push(text.clone()),
        Value::Array(items) => {
            for item in items {
                collect(item, statements);
            }
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                let holds_objects = value.is_object() || value[0].is_object();
                if holds_objects || listed(FIELDS, &name.to_ascii_lowercase()) {
                    collect(value, statements);
                }
            }
        }
        _ => {}
    }
}

/// SurrealQL, InfluxQL and Cypher, which no SQL parser reads.
fn destroys_in_other_language(text: &str, endpoint: &str) -> bool {
    let text = text.to_ascii_lowercase();
    for statement in text.split(';') {
        let words: Vec<_> = statement.split_whitespace().collect();
        let destroys = match words[..] {
            ["remove" | "drop", kind, _, ..] => {
                listed("table database namespace field measurement series", kind)
            }
            ["delete", _, ..] => endpoint == "sql",
            ["match", ..] => words.contains(&"delete"),
            _ => false,
        };
        if destroys {
            return true;
        }
    }
    false
}
