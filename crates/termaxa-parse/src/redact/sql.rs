//! Secrets in an `INSERT`, where a value is far from the name of its column.

use std::ops::Range;

use super::bytes::{at_most, is_name_byte, is_quote, runs, skip};
use super::names::is_secret_name;
use super::value::{Spans, mark};

/// The longest list of columns that is read. The bound keeps the scan linear.
const COLUMN_LIST_BYTES: usize = 2048;

pub(super) fn scan(text: &str, spans: &mut Spans) {
    let mut end_of_last_statement = 0;
    for (start, word) in runs(text, is_name_byte) {
        if start >= end_of_last_statement
            && word.eq_ignore_ascii_case("into")
            && let Some((is_secret, rows_start)) = columns_after(text, start)
        {
            end_of_last_statement = mark_rows(text, rows_start, &is_secret, spans);
        }
    }
}

/// For `INTO table (columns) VALUES`: whether each column is secret, and where the rows start.
fn columns_after(text: &str, start: usize) -> Option<(Vec<bool>, usize)> {
    let nearby = at_most(&text[start..], COLUMN_LIST_BYTES);
    let (table, rest) = nearby.split_once('(')?;
    let (columns, after) = rest.split_once(')')?;
    let keyword = skip(after, 0, |byte| byte.is_ascii_whitespace());
    let keyword_end = skip(after, keyword, is_name_byte);
    if table.contains(';') || !after[keyword..keyword_end].eq_ignore_ascii_case("values") {
        return None;
    }
    let names =
        columns.split(',').map(|name| name.trim_matches(|c: char| !c.is_ascii_alphanumeric()));
    let is_secret = names.map(|name| name.is_ascii() && is_secret_name(name)).collect();
    Some((is_secret, start + nearby.len() - after.len() + keyword_end))
}

/// Marks the secret columns of `(…), (…)`, and returns where the last row ends.
fn mark_rows(text: &str, start: usize, is_secret: &[bool], spans: &mut Spans) -> usize {
    let mut at = start;
    loop {
        at = skip(text, at, |byte| byte.is_ascii_whitespace() || byte == b',');
        if text.as_bytes().get(at) != Some(&b'(') {
            return at;
        }
        for column in 0.. {
            let value = at + 1..end_of_value(text, at + 1);
            at = value.end;
            if is_secret.get(column) == Some(&true)
                && let Some(string) = quoted_part(text, value)
            {
                mark(text, string, spans);
            }
            if text.as_bytes().get(at) != Some(&b',') {
                break;
            }
        }
        at += 1;
    }
}

/// The offset of the comma or the bracket that ends the value at `start`.
fn end_of_value(text: &str, start: usize) -> usize {
    let mut open_quote = None;
    let mut depth = 0_usize;
    for (at, &byte) in text.as_bytes().iter().enumerate().skip(start) {
        if open_quote == Some(byte) {
            open_quote = None;
        } else if open_quote.is_some() {
            continue;
        } else if is_quote(byte) {
            open_quote = Some(byte);
        } else if byte == b'(' {
            depth += 1;
        } else if depth == 0 && matches!(byte, b',' | b')') {
            return at;
        } else if byte == b')' {
            depth -= 1;
        }
    }
    text.len()
}

/// From a value's first string to its last, without the quotes. A placeholder such as `?` has none.
fn quoted_part(text: &str, value: Range<usize>) -> Option<Range<usize>> {
    let is_quoting = |c: char| matches!(c, '"' | '\'' | '\\');
    let whole = &text[value.clone()];
    let from_string = whole[whole.find(is_quoting)?..].trim_start_matches(is_quoting);
    // A text that was cut short has no closing quote.
    let length = from_string.rfind(is_quoting).unwrap_or(from_string.len());
    let start = value.end - from_string.len();
    Some(start..start + from_string[..length].trim_end_matches(is_quoting).len())
}
