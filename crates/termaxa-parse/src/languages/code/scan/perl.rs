//! Perl's `s///`, `tr///` and `//`, whose insides would otherwise be taken for code.

use crate::languages::quotes::{find_unescaped, open_quote_after};

/// How many patterns may fail to close, each at the cost of a search to the end of the text.
const MAX_UNCLOSED_PATTERNS: usize = 16;
/// The operators, and how many delimited parts each has.
const OPERATORS: [(&str, usize); 4] = [("s", 2), ("tr", 2), ("y", 2), ("m", 1)];
const DELIMITERS: [char; 9] = ['/', '|', '#', '!', '{', '~', '@', ':', ','];

/// The text without its patterns. A replacement is kept where the `e` flag makes it code.
pub(super) fn without_patterns(text: &str) -> String {
    let mut code = String::new();
    let mut rest = text;
    let mut quote = None;
    let mut unclosed = 0;
    while let Some(c) = rest.chars().next() {
        if quote.is_none()
            && unclosed < MAX_UNCLOSED_PATTERNS
            && let Some((delimited, parts)) = pattern_start(&code, rest)
        {
            if let Some((last_part, after)) = delimited_parts(delimited, parts) {
                rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic());
                let flags = &after[..after.len() - rest.len()];
                if flags.contains('e') {
                    code += last_part;
                }
                code.push(';');
                continue;
            }
            unclosed += 1;
        }
        if matches!(c, '"' | '\'' | '`') && !code.ends_with('\\') {
            quote = open_quote_after(quote, c);
        }
        code.push(c);
        rest = &rest[c.len_utf8()..];
    }
    code
}

/// If a pattern starts `text`, the text from its first delimiter, and how many parts it has.
fn pattern_start<'a>(before: &str, text: &'a str) -> Option<(&'a str, usize)> {
    let is_inside_word = before.ends_with(|c: char| c.is_alphanumeric() || "_$@%>".contains(c));
    if is_inside_word {
        return None;
    }
    if text.starts_with('/') {
        let is_division =
            before.trim_end().ends_with(|c: char| c.is_ascii_digit() || ")}]".contains(c));
        return if is_division { None } else { Some((text, 1)) };
    }
    for (operator, parts) in OPERATORS {
        if let Some(delimited) = text.strip_prefix(operator)
            && delimited.starts_with(DELIMITERS)
        {
            return Some((delimited, parts));
        }
    }
    None
}

/// The last of the delimited parts that start `text`, and what follows them.
fn delimited_parts(text: &str, parts: usize) -> Option<(&str, &str)> {
    let closer = match text.chars().next()? {
        '{' => '}',
        same => same,
    };
    let mut last = "";
    let mut rest = &text[1..];
    for _ in 0..parts {
        let end = find_unescaped(rest, closer)?;
        last = &rest[..end];
        rest = &rest[end + 1..];
    }
    Some((last, rest))
}
