//! Just enough of JavaScript's tokens to find calls and string literals.

use std::str::Chars;

/// What an escape that makes no sense stands for.
const REPLACEMENT: u16 = 0xFFFD;

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// An identifier, a keyword or a number.
    Name(&'a str),
    /// A string, with its escapes decoded.
    Literal(String),
    /// A template with a substitution in it, or a string that is never closed.
    UnknownString,
    Punctuation(char),
}

pub(super) fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("//") {
            rest = after(rest, "\n");
        } else if rest.starts_with("/*") {
            rest = after(rest, "*/");
        } else if matches!(first, '"' | '\'' | '`') {
            let mut body = rest[1..].chars();
            tokens.push(read_string(first, &mut body));
            rest = body.as_str();
        } else if is_name_char(first) {
            let end = rest.find(|c| !is_name_char(c)).unwrap_or(rest.len());
            tokens.push(Token::Name(&rest[..end]));
            rest = &rest[end..];
        } else {
            tokens.push(Token::Punctuation(first));
            rest = &rest[first.len_utf8()..];
        }
        rest = rest.trim_start();
    }
    tokens
}

/// What follows the first `end` in `text`, which is nothing if there is none.
fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Reads a string up to and including its closing `quote`.
fn read_string(quote: char, body: &mut Chars<'_>) -> Token<'static> {
    // Two escapes may be the halves of one character, so we gather UTF-16 as JavaScript does.
    let mut units = Vec::new();
    let is_template = quote == '`';
    let mut has_substitution = false;
    while let Some(c) = body.next() {
        if c == quote {
            if has_substitution {
                return Token::UnknownString;
            }
            return Token::Literal(String::from_utf16_lossy(&units));
        }
        if c == '\n' && !is_template {
            // This was no string after all, but a quote in a regular expression.
            break;
        }
        if is_template && c == '$' && body.as_str().starts_with('{') {
            has_substitution = true;
        }
        if c == '\\' {
            read_escape(body, &mut units);
        } else {
            push_char(&mut units, c);
        }
    }
    Token::UnknownString
}

/// Reads what follows a backslash.
fn read_escape(body: &mut Chars<'_>, units: &mut Vec<u16>) {
    match body.next() {
        Some('n') => push_char(units, '\n'),
        Some('t') => push_char(units, '\t'),
        Some('r') => push_char(units, '\r'),
        Some('b') => push_char(units, '\x08'),
        Some('0') => push_char(units, '\0'),
        Some('x') => read_code_point(body, 2, units),
        Some('u') => read_code_point(body, 4, units),
        // A backslash at the end of a line only continues the string.
        Some('\n') | None => {}
        Some(other) => push_char(units, other),
    }
}

/// Reads `length` hex digits, or any number of them between braces.
fn read_code_point(body: &mut Chars<'_>, length: usize, units: &mut Vec<u16>) {
    let digits: String = if body.as_str().starts_with('{') {
        body.skip(1).take_while(|&c| c != '}').collect()
    } else {
        body.take(length).collect()
    };
    let code = u32::from_str_radix(&digits, 16).unwrap_or(REPLACEMENT.into());
    match char::from_u32(code) {
        Some(c) => push_char(units, c),
        // It is half of a surrogate pair, or out of range.
        None => units.push(u16::try_from(code).unwrap_or(REPLACEMENT)),
    }
}

fn push_char(units: &mut Vec<u16>, c: char) {
    units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
}
