//! What a statement does: by its keywords, by the parser, or else by its keywords more loosely.

use std::collections::BTreeMap;

use super::change::{Change, Finding};
use super::split::{Piece, Pieces};
use super::words::words;
use super::{Dialect, keywords};
use crate::model::word::HOLE;
use crate::text::listed;
use crate::{SqlObject, SqlOp};

/// In the body of a `DO` block, the statements that are picked out, and the words that may precede
/// one.
const VERBS_IN_BLOCK: &str = "drop delete truncate update alter execute";
const STATEMENT_OPENERS: &str = "begin then else loop";

/// `None` if the statement cannot be read.
pub(super) fn findings(sql: &str, dialect: Dialect) -> Option<Vec<Finding>> {
    // `lower` has the same words as `written`, to match against.
    let lowercase = sql.to_ascii_lowercase();
    let lower = words(&lowercase);
    let written = words(sql);
    if let Some(finding) = keywords::before_parsing(&written, &lower, dialect) {
        return Some(vec![finding]);
    }
    if is_block(&lower, dialect) {
        return Some(block(sql));
    }
    #[cfg(feature = "sql")]
    if let Some(findings) = super::parsed::findings(sql, dialect) {
        return Some(findings);
    }
    let change = keywords::after_parsing_failed(&written, &lower)?;
    Some(vec![Finding::Change(change)])
}

/// Whether a statement is PostgreSQL's `DO`. MySQL's only evaluates an expression.
fn is_block(lower: &[&str], dialect: Dialect) -> bool {
    lower.first() == Some(&"do")
        && dialect != Dialect::MySql
        && !keywords::may_be_batch(lower, dialect)
}

/// A `DO` block, and the statements that can be picked out of its body.
fn block(sql: &str) -> Vec<Finding> {
    let mut found = vec![Finding::Change(Change::new(SqlOp::Write, [SqlObject::Unread("DO")]))];
    let mut pieces = Pieces::new(body_of_block(sql), Dialect::Generic);
    while let Some(Piece::Sql(piece)) = pieces.next(&BTreeMap::new()) {
        let Some(statement) = statement_in(&piece) else { continue };
        // A block inside a block is not followed, so that this cannot recurse without end.
        if !statement.trim_start().to_ascii_lowercase().starts_with("do") {
            found.extend(findings(&statement, Dialect::Postgres).unwrap_or_default());
        }
    }
    found
}

/// What follows the opening `$tag$` or quote.
fn body_of_block(sql: &str) -> &str {
    let after_tag = sql.split_once('$').and_then(|(_, rest)| rest.split_once('$'));
    after_tag.or(sql.split_once('\'')).map_or("", |(_, body)| body)
}

/// The statement at the end of a piece of PL/pgSQL, such as `IF … THEN DROP TABLE t`.
fn statement_in(piece: &str) -> Option<String> {
    let lowercase = piece.to_ascii_lowercase();
    let lower = words(&lowercase);
    let start = (0..lower.len()).find(|&at| {
        let starts_statement = at == 0 || listed(STATEMENT_OPENERS, lower[at - 1]);
        starts_statement && listed(VERBS_IN_BLOCK, lower[at])
    })?;
    let written = &words(piece)[start..];
    if lower[start] != "execute" {
        // `=` is a word of its own, so the operators that end in it must be put together again.
        return Some(
            written.join(" ").replace("> =", ">=").replace("< =", "<=").replace("! =", "!="),
        );
    }
    let template = written.iter().find_map(|word| word.split('\'').nth(1))?;
    let hole = HOLE.to_string();
    let mut statement = template.replace("%I", &hole).replace("%s", &hole);
    // Something is appended to it, as in `'DROP TABLE ' || name`.
    if template.ends_with(' ') {
        statement.push(HOLE);
    }
    Some(statement)
}
