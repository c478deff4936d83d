//! Statements that their keywords explain, many of which the parser does not know.

use super::split::{Piece, Pieces};
use super::{Change, Dialect, Finding, classify};
use crate::model::word::{HOLE, is_hole};
use crate::text::listed;
use crate::{Manner, SqlOp};

/// Statements that change nothing that lasts.
const QUIET: &str = "show describe desc use begin start commit end rollback abort savepoint release set reset \
    analyze analyse checkpoint listen unlisten discard deallocate fetch close detach summarize print help exit quit \
    status check checksum install load vacuum reindex";
const WRITING: &str = "create alter insert grant revoke comment refresh call exec execute cluster notify lock \
    unlock kill flush optimize rename reassign import repair security replace";
/// The kinds of object that are found by name alone.
const RELATIONS: &[&str] = &["view", "materialized view", "index", "sequence", "foreign table"];
/// The pragmas that change a database when they are given a value.
const STORED_PRAGMAS: &str = "user_version schema_version application_id writable_schema";

/// The words of a statement. A quoted name is part of a word, and a comma or a bracket is one.
fn words(sql: &str) -> Vec<&str> {
    let (mut words, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, c) in sql.char_indices() {
        if quote.is_some() || "'\"`".contains(c) {
            quote = if quote == Some(c) { None } else { quote.or(Some(c)) };
        } else if c.is_whitespace() || ",()=;".contains(c) {
            words.extend([&sql[start..at], sql[at..at + c.len_utf8()].trim()]);
            start = at + c.len_utf8();
        }
    }
    words.push(&sql[start..]);
    words.retain(|word| !word.is_empty());
    words
}

fn lowercase(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_ascii_lowercase()).collect()
}

/// The statements for which the parser would add nothing, or would refuse a form that exists.
pub(super) fn before_parsing(sql: &str, dialect: Dialect) -> Option<Vec<Finding>> {
    let words = words(sql);
    let lower = lowercase(&words);
    let lower: Vec<_> = lower.iter().map(String::as_str).collect();
    let unquoted = |at: usize| words.get(at).map(|word| word.trim_matches('\'').to_owned());
    // T-SQL needs nothing between statements, so a quiet start proves nothing.
    if dialect == Dialect::MsSql
        && lower.iter().skip(1).any(|word| listed("drop delete update truncate", word))
    {
        let at =
            lower.windows(2).position(|pair| matches!(pair, ["drop", "database" | "table"]))?;
        return Some(vec![Finding::Change(dropping(&words[at + 1..], &lower[at + 1..])?)]);
    }
    let change = match lower[..] {
        ["drop", ..] => dropping(&words[1..], &lower[1..])?,
        ["do", ..] if dialect != Dialect::MySql => return Some(block(sql)),
        ["attach", ..] if dialect != Dialect::ClickHouse => return Some(vec![Finding::Attach]),
        ["vacuum", .., "into", _] => {
            return Some(vec![Finding::WritesFile(unquoted(words.len() - 1)?)]);
        }
        ["set", "search_path", _, ..] | ["set", _, "search_path", _, ..] => {
            let value = lower.iter().position(|word| *word == "search_path")? + 2;
            return Some(vec![Finding::SearchPath(words[value..].concat().replace('\'', "\""))]);
        }
        ["set", "global" | "persist" | "password", ..]
        | ["reset", "master" | "slave" | "replica" | "binary", ..]
        | ["load", "data", ..] => Change::new(SqlOp::Write, ["the server"]),
        ["pragma", name, _, ..] if listed(STORED_PRAGMAS, name) => {
            Change::new(SqlOp::Write, [name])
        }
        ["pragma", ..] => Change::read(),
        ["select", ..]
            if let Some(at) = lower.iter().position(|word| listed("outfile dumpfile", word)) =>
        {
            return Some(vec![Finding::WritesFile(unquoted(at + 1)?)]);
        }
        // The body of a routine does not run now.
        ["create", ..]
            if lower.iter().take(5).any(|word| listed("trigger function procedure rule", word)) =>
        {
            by_verb(sql)?
        }
        [verb, ..] if listed(QUIET, verb) => Change::read(),
        _ => return None,
    };
    Some(vec![Finding::Change(change)])
}

/// What can still be said of a statement that the parser refuses.
pub(super) fn unparsed(sql: &str) -> Option<Vec<Finding>> {
    let words = words(sql);
    let lower = lowercase(&words);
    let lower: Vec<_> = lower.iter().map(String::as_str).collect();
    let named = |op, from: usize| {
        let at = (from..words.len()).find(|&at| !listed("only table if exists", lower[at]))?;
        Some(Change::new(op, [words[at]]).when(lower.contains(&"cascade"), Manner::Cascading))
    };
    let change = match lower[..] {
        ["delete", "from", ..] => {
            named(SqlOp::Delete, 2)?.when(!lower.contains(&"where"), Manner::Unbounded)
        }
        ["update", ..] if lower.contains(&"set") => {
            named(SqlOp::Update, 1)?.when(!lower.contains(&"where"), Manner::Unbounded)
        }
        ["alter", "table", ..] if lower.iter().any(|word| listed("drop delete update", word)) => {
            named(SqlOp::Alter, 2)?
        }
        ["insert", "into", ..] => named(SqlOp::Write, 2)?,
        ["copy", ..] if lower.contains(&"stdin") => named(SqlOp::Write, 1)?,
        ["table", _] => Change::read(),
        _ => {
            by_verb(sql).filter(|change| change.op == SqlOp::Write && listed(WRITING, lower[0]))?
        }
    };
    Some(vec![Finding::Change(change)])
}

/// What a statement that holds no other does, from its first word.
pub(super) fn by_verb(sql: &str) -> Option<Change> {
    let words = words(sql);
    let lower = lowercase(&words);
    let lower: Vec<_> = lower.iter().map(String::as_str).collect();
    match lower[..] {
        ["drop", ..] => dropping(&words[1..], &lower[1..]),
        ["create", "temp" | "temporary", ..] => None,
        [verb, ..] if listed(QUIET, verb) => None,
        _ => {
            let start = words.iter().take(3).take_while(|word| !word.contains(['\'', '(']));
            let start: Vec<_> = start.copied().collect();
            (!start.is_empty())
                .then(|| Change::new(SqlOp::Write, [format!("the database ({})", start.join(" "))]))
        }
    }
}

/// What follows `DROP`.
fn dropping(words: &[&str], lower: &[&str]) -> Option<Change> {
    let is_prefix = |word: &&&str| listed("materialized foreign temporary external event", word);
    let kind_length = lower.iter().take_while(is_prefix).count() + 1;
    let kind = lower.get(..kind_length)?.join(" ");
    let skipped =
        lower[kind_length..].iter().take_while(|word| listed("if exists concurrently by", word));
    let start = kind_length + skipped.count();
    // Names alternate with commas, and options follow the last.
    let names =
        (start..words.len()).step_by(2).take_while(|&at| at == start || words[at - 1] == ",");
    let (op, is_relation) = match kind.as_str() {
        "table" | "tables" => (SqlOp::DropTable, true),
        "database" | "schema" | "keyspace" | "owned" => (SqlOp::DropDatabase, false),
        kind if kind.contains(is_hole) => return None,
        kind => (SqlOp::DropObject, RELATIONS.contains(&kind)),
    };
    let names = names
        .map(|at| if is_relation { words[at].to_owned() } else { format!("{kind} {}", words[at]) });
    let change =
        Change::new(op, names).when(lower[start..].contains(&"cascade"), Manner::Cascading);
    Some(Change { if_exists: lower[kind_length..start].contains(&"exists"), ..change })
}

/// A `DO` block, and the statements that can be picked out of its body.
fn block(sql: &str) -> Vec<Finding> {
    let mut findings = vec![Finding::Change(Change::new(SqlOp::Write, ["the database (DO)"]))];
    let body = sql.split_once('$').and_then(|(_, rest)| rest.split_once('$'));
    let body = body.or(sql.split_once('\'')).map_or("", |(_, body)| body);
    let mut pieces = Pieces::new(body, Dialect::Generic);
    while let Some(Piece::Sql(piece)) = pieces.next(&Default::default()) {
        let words = words(&piece);
        let lower = lowercase(&words);
        let starts = |at: usize| at == 0 || listed("begin then else loop", &lower[at - 1]);
        let is_verb = |at: usize| listed("drop delete truncate update alter execute", &lower[at]);
        let statement = match (0..words.len()).find(|&at| starts(at) && is_verb(at)) {
            Some(at) if lower[at] == "execute" => {
                let Some(text) = words[at..].iter().find_map(|word| word.split('\'').nth(1)) else {
                    continue;
                };
                let rest = if text.ends_with(' ') { HOLE.to_string() } else { String::new() };
                text.replace("%I", &HOLE.to_string()).replace("%s", &HOLE.to_string()) + &rest
            }
            Some(at) => {
                words[at..].join(" ").replace("> =", ">=").replace("< =", "<=").replace("! =", "!=")
            }
            None => continue,
        };
        if !statement.trim_start().to_ascii_lowercase().starts_with("do") {
            findings.extend(classify::findings(&statement, Dialect::Postgres).unwrap_or_default());
        }
    }
    findings
}
