//! Secrets that stand apart from their telling name: on the next line, in a `value` beside a
//! `name`, or in a column of a table.

use std::ops::Range;

use super::bytes::{is_blank, is_name_byte, is_quote, lines, runs, skip};
use super::names::is_secret_name;
use super::value::{Spans, mark, mark_word};

/// How many words after a setting's name its `value` may come.
const WORDS_TO_THE_VALUE: usize = 4;

pub(super) fn scan(text: &str, spans: &mut Spans) {
    scan_named_settings(text, spans);
    if text.contains('\n') {
        scan_values_below(text, spans);
    }
}

/// Marks the value in `name: DB_PASSWORD, value: x`, as Kubernetes and many clouds spell a variable.
fn scan_named_settings(text: &str, spans: &mut Spans) {
    let mut previous = "";
    let mut words_left = 0;
    for (start, word) in runs(text, is_name_byte) {
        if is_name_field(word) {
            words_left = 0;
        } else if is_name_field(previous) && is_secret_name(word) {
            words_left = WORDS_TO_THE_VALUE;
        } else if words_left > 0 {
            words_left -= 1;
            let sign = skip(text, start + word.len(), |byte| is_quote(byte) || is_blank(byte));
            if word.eq_ignore_ascii_case("value") && text[sign..].starts_with([':', '=']) {
                mark_word(text, skip(text, sign + 1, is_blank), spans);
                words_left = 0;
            }
        }
        previous = word;
    }
}

/// Whether `word` is the field that holds a setting's name.
fn is_name_field(word: &str) -> bool {
    word.eq_ignore_ascii_case("name") || word.eq_ignore_ascii_case("key")
}

/// Marks a YAML block after `password: |`, and a lone value on the line after `"apiKey":`.
fn scan_values_below(text: &str, spans: &mut Spans) {
    let mut announced: Option<Announcement> = None;
    for (start, line) in lines(text) {
        let indent = skip(line, 0, is_blank);
        let content = line.trim_ascii();
        let value = start + indent..start + indent + content.len();
        if content.is_empty() {
            continue;
        }
        match announced {
            Some(Announcement::Block { indent: above }) if indent > above => {
                mark(text, value, spans)
            }
            Some(Announcement::NextLine) if is_lone_string(content) => {
                mark_word(text, value.start, spans);
                announced = None;
            }
            _ => announced = announcement(content, indent),
        }
    }
}

/// How a line says that a secret follows it.
#[derive(Clone, Copy)]
enum Announcement {
    /// Every line that is indented further.
    Block {
        indent: usize,
    },
    NextLine,
}

fn announcement(line: &str, indent: usize) -> Option<Announcement> {
    let (before, after) = line.rsplit_once([':', '='])?;
    let (_, name) = runs(before, is_name_byte).last()?;
    if !is_secret_name(name) {
        return None;
    }
    match after.trim_ascii() {
        "" => Some(Announcement::NextLine),
        "|" | "|-" | "|+" | ">" | ">-" | ">+" => Some(Announcement::Block { indent }),
        _ => None,
    }
}

/// Whether a line holds one quoted string, and is no key of a nested mapping.
fn is_lone_string(line: &str) -> bool {
    let string = line.trim_end_matches([',', ';', '}', ')', ' ']);
    let Some(quote) = string.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        return false;
    };
    string.ends_with(quote) && string.matches(quote).count() == 2
}

/// Marks the cells below each heading that is a telling name, in a CSV or TSV file.
pub(super) fn scan_table(text: &str, spans: &mut Spans) {
    let mut rows = lines(text);
    let Some((_, headings)) = rows.next() else { return };
    let separator = headings.bytes().find(|byte| b",\t;".contains(byte)).unwrap_or(b',');
    let mut is_secret = Vec::new();
    for cell in cells(headings, separator) {
        // The consoles of clouds export headings such as `Secret access key`.
        let words: Vec<_> = runs(&headings[cell], is_name_byte).map(|(_, word)| word).collect();
        is_secret.push(is_secret_name(&words.join("_")));
    }
    if !is_secret.contains(&true) {
        return;
    }
    for (start, row) in rows {
        for (cell, is_secret) in cells(row, separator).into_iter().zip(&is_secret) {
            if *is_secret {
                mark(text, start + cell.start..start + cell.end, spans);
            }
        }
    }
}

fn cells(row: &str, separator: u8) -> Vec<Range<usize>> {
    let mut cells = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    for (at, byte) in row.bytes().enumerate() {
        if byte == b'"' {
            is_quoted = !is_quoted;
        } else if byte == separator && !is_quoted {
            cells.push(start..at);
            start = at + 1;
        }
    }
    cells.push(start..row.len());
    cells
}
