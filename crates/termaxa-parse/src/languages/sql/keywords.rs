//! Statements that their keywords explain, many of which the parser does not know.
//!
//! The functions here take a statement's words twice: as `written`, and in `lower` case.

use super::Dialect;
use super::change::{Change, Finding};
use super::words::{unquoted, words};
use crate::model::word::is_hole;
use crate::text::listed;
use crate::{Manner, SqlObject, SqlOp};

/// Statements that change nothing that lasts.
const QUIET: &str = "show describe desc use begin start commit end rollback abort savepoint \
    release set reset analyze analyse checkpoint listen unlisten discard deallocate fetch close \
    detach summarize print help exit quit status check checksum install load vacuum reindex";
/// Statements that change something, but are not known to lose anything.
const WRITING: &str = "create alter insert grant revoke comment refresh call exec execute cluster \
    notify lock unlock kill flush optimize rename reassign import repair security replace";
/// The kinds of object that are found by name alone.
const RELATIONS: &[&str] = &["view", "materialized view", "index", "sequence", "foreign table"];
/// The kinds of object that belong to a server, and to none of its databases.
const SERVER_OBJECTS: &str = "role user group tablespace subscription system server";
/// The pragmas that change a database when they are given a value.
const STORED_PRAGMAS: &str = "user_version schema_version application_id writable_schema";

/// Whether destructive statements may follow the first. T-SQL needs nothing between statements.
pub(super) fn may_be_batch(lower: &[&str], dialect: Dialect) -> bool {
    dialect == Dialect::MsSql
        && lower.iter().skip(1).any(|word| listed("drop delete update truncate", word))
}

/// The statements for which the parser would add nothing, or would refuse a form that exists.
pub(super) fn before_parsing(
    written: &[&str],
    lower: &[&str],
    dialect: Dialect,
) -> Option<Finding> {
    // A harmless start proves nothing there, so all but a plain `DROP` is left to the parser.
    if may_be_batch(lower, dialect) {
        let drop =
            lower.windows(2).position(|pair| matches!(pair, ["drop", "database" | "table"]))?;
        return dropping(&written[drop + 1..], &lower[drop + 1..]).map(Finding::Change);
    }
    match lower {
        ["attach", ..] if dialect != Dialect::ClickHouse => Some(attach(written, lower, dialect)),
        ["vacuum", .., "into", _] => Some(writes_file(written.last()?)),
        ["select", ..] => {
            let keyword = lower.iter().position(|word| listed("outfile dumpfile", word))?;
            Some(writes_file(written.get(keyword + 1)?))
        }
        ["set", "search_path", _, ..] => Some(search_path(&written[3..])),
        ["set", _, "search_path", _, ..] => Some(search_path(&written[4..])),
        ["set", "schema", _] | ["set", _, "schema", _] => {
            Some(search_path(&written[written.len() - 1..]))
        }
        ["use", _] if dialect == Dialect::MySql => Some(Finding::Use(unquoted(written[1]).into())),
        _ => plain_change(written, lower).map(Finding::Change),
    }
}

/// SQLite's `ATTACH [DATABASE] 'file' AS alias`.
fn attach(written: &[&str], lower: &[&str], dialect: Dialect) -> Finding {
    let is_plain = matches!(lower, [_, _, "as", _] | [_, "database", _, "as", _]);
    match written {
        [.., file, _, alias] if is_plain && dialect == Dialect::Sqlite => Finding::Attach {
            file: file.trim_matches(['\'', '"']).to_owned(),
            alias: unquoted(alias).to_owned(),
        },
        _ => Finding::AttachUnknown,
    }
}

fn writes_file(quoted: &str) -> Finding {
    Finding::WritesFile(quoted.trim_matches('\'').to_owned())
}

fn search_path(schemas: &[&str]) -> Finding {
    Finding::SearchPath(schemas.concat().replace('\'', "\""))
}

fn plain_change(written: &[&str], lower: &[&str]) -> Option<Change> {
    match lower {
        ["drop", rest @ ..] => dropping(&written[1..], rest),
        ["create", kind @ ("database" | "schema"), rest @ ..] => {
            let name = written.get(2 + count_leading(rest, "if not exists"))?;
            Some(Change::new(SqlOp::Write, [format!("{kind} {name}")]))
        }
        ["set", "global" | "persist" | "password", ..]
        | ["reset", "master" | "slave" | "replica" | "binary", ..]
        | ["load", "data", ..] => Some(Change::to_the_server()),
        ["pragma", name, _, ..] if listed(STORED_PRAGMAS, name) => {
            Some(Change::new(SqlOp::Write, [name]))
        }
        ["pragma", ..] => Some(Change::read()),
        // The body of a routine does not run now.
        ["create", rest @ ..] if names_routine(rest) => by_first_word(written, lower),
        [verb, ..] if listed(QUIET, verb) => Some(Change::read()),
        _ => None,
    }
}

/// Whether what follows `CREATE` is a routine, perhaps after `OR REPLACE` and the like.
fn names_routine(lower: &[&str]) -> bool {
    lower.iter().take(4).any(|word| listed("trigger function procedure rule", word))
}

/// What can still be said of a statement that the parser refuses.
pub(super) fn after_parsing_failed(written: &[&str], lower: &[&str]) -> Option<Change> {
    let (op, keywords) = match lower {
        ["delete", "from", ..] => (SqlOp::Delete, 2),
        ["update", ..] if lower.contains(&"set") => (SqlOp::Update, 1),
        ["alter", "table", ..] if lower.iter().any(|word| listed("drop delete update", word)) => {
            (SqlOp::Alter, 2)
        }
        ["insert", "into", ..] => (SqlOp::Write, 2),
        ["copy", ..] if lower.contains(&"stdin") => (SqlOp::Write, 1),
        ["table", _] => return Some(Change::read()),
        [verb, ..] if listed(WRITING, verb) => return by_first_word(written, lower),
        _ => return None,
    };
    let table = (keywords..lower.len()).find(|&at| !listed("only table if exists", lower[at]))?;
    let is_unbounded = matches!(op, SqlOp::Delete | SqlOp::Update) && !lower.contains(&"where");
    let change = Change::new(op, [written[table]]).with_if(Manner::Unbounded, is_unbounded);
    Some(change.with_if(Manner::Cascading, lower.contains(&"cascade")))
}

/// What a statement that holds no other changes, from its first word.
pub(super) fn by_verb(sql: &str) -> Option<Change> {
    by_first_word(&words(sql), &words(&sql.to_ascii_lowercase()))
}

fn by_first_word(written: &[&str], lower: &[&str]) -> Option<Change> {
    match lower {
        ["drop", rest @ ..] => dropping(&written[1..], rest),
        ["create", "temp" | "temporary", ..] => None,
        [verb, ..] if listed(QUIET, verb) => None,
        _ => {
            // It is named by its start, which stops before any string, as that may be a password.
            let start = written.iter().take(3).take_while(|word| !word.contains(['\'', '(']));
            let start = start.copied().collect::<Vec<_>>().join(" ");
            if start.is_empty() {
                return None;
            }
            let mut change = Change::new(SqlOp::Write, [SqlObject::Unread(&start)]);
            change.is_server_wide = match lower {
                ["alter", "database", ..] => true,
                ["create" | "alter" | "rename" | "kill", kind, ..] => listed(SERVER_OBJECTS, kind),
                _ => false,
            };
            Some(change)
        }
    }
}

/// What follows `DROP`: a kind of object, perhaps `IF EXISTS`, names, and options.
fn dropping(written: &[&str], lower: &[&str]) -> Option<Change> {
    let kind_end = count_leading(lower, "materialized foreign temporary external event") + 1;
    let kind = lower.get(..kind_end)?.join(" ");
    let names_start = kind_end + count_leading(&lower[kind_end..], "if exists concurrently by");
    let (op, is_relation) = match kind.as_str() {
        "table" | "tables" => (SqlOp::DropTable, true),
        "database" | "schema" | "keyspace" | "owned" => (SqlOp::DropDatabase, false),
        kind if kind.contains(is_hole) => return None,
        kind => (SqlOp::DropObject, RELATIONS.contains(&kind)),
    };

    let mut names = Vec::new();
    for name_and_comma in written[names_start..].chunks(2) {
        let name = name_and_comma[0];
        names.push(if is_relation { name.to_owned() } else { format!("{kind} {name}") });
        if name_and_comma.get(1) != Some(&",") {
            break;
        }
    }
    let mut change = Change::new(op, names);
    change.is_server_wide = listed(SERVER_OBJECTS, &kind);
    change.if_exists = lower[kind_end..names_start].contains(&"exists");
    Some(change.with_if(Manner::Cascading, lower[names_start..].contains(&"cascade")))
}

/// How many words at the start are among `keywords`.
fn count_leading(lower: &[&str], keywords: &str) -> usize {
    lower.iter().take_while(|word| listed(keywords, word)).count()
}
