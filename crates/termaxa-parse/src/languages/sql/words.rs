//! A statement as a list of words, for reading it without a parser.

use crate::languages::quotes::open_quote_after;

/// The words of a statement. A quoted name is part of a word, and a comma or a bracket is one.
pub(super) fn words(sql: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut quote = None;
    for (at, c) in sql.char_indices() {
        if matches!(c, '\'' | '"' | '`') {
            quote = open_quote_after(quote, c);
        } else if quote.is_none() && (c.is_whitespace() || ",()=;".contains(c)) {
            words.push(&sql[start..at]);
            start = at + c.len_utf8();
            words.push(sql[at..start].trim());
        }
    }
    words.push(&sql[start..]);
    words.retain(|word| !word.is_empty());
    words
}

/// A name without whichever quotes SQLite allows around it.
pub(super) fn unquoted(name: &str) -> &str {
    name.trim_matches(['\'', '"', '`', '[', ']'])
}
