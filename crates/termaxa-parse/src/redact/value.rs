//! Where a secret value ends.
//!
//! The text is usually a shell command, but may be JSON or code inside one, or be cut short. So
//! this is no parser. It guesses, and has two mistakes to avoid: leaving part of a secret visible,
//! and masking the commands that follow it.

use std::ops::Range;

use super::bytes::{is_blank, is_name_byte, is_quote, skip};

/// The parts of a text that are to be masked.
pub(super) type Spans = Vec<Range<usize>>;

/// Values that are switches, placeholders or the start of a structure, whatever name they are given.
const NEVER_SECRET: &[&str] = &["true", "false", "null", "none", "0", "1", "{", "[", "%s", r"%s\n"];
/// How far back a line is searched for the quote that opened a string.
const LOOK_BACK_BYTES: usize = 256;

/// A shell word that may hold a secret.
pub(super) struct Word {
    /// The word without its outer quotes.
    pub(super) value: Range<usize>,
    pub(super) end: usize,
}

/// Marks a span, unless what it holds plainly is no secret.
pub(super) fn mark(text: &str, span: Range<usize>, spans: &mut Spans) {
    spans.extend(unless_harmless(text, span));
}

/// Marks the shell word that starts at `start`, and returns where it ends.
pub(super) fn mark_word(text: &str, start: usize, spans: &mut Spans) -> usize {
    let word = word_at(text, start);
    mark(text, word.value, spans);
    word.end
}

/// The words from `start` to the end of their command, and where the last ends.
pub(super) fn arguments(text: &str, start: usize) -> (Vec<Range<usize>>, usize) {
    let mut values = Vec::new();
    let mut at = start;
    loop {
        at = skip(text, at, is_blank);
        if text[at..].starts_with("\\\n") {
            at += 2;
            continue;
        }
        let word = word_at(text, at);
        if word.end <= at {
            return (values, at);
        }
        values.push(word.value);
        at = text.ceil_char_boundary(word.end);
    }
}

/// The shell word that starts at `start`. It is taken to end at a command substitution.
pub(super) fn word_at(text: &str, start: usize) -> Word {
    let bytes = text.as_bytes();
    // JSON inside a double-quoted shell word has its own quotes escaped.
    if bytes.get(start..).is_some_and(|rest| rest.starts_with(br#"\""#)) {
        let end = skip(text, start + 2, |byte| !matches!(byte, b'"' | b'\n'));
        let value_end = if bytes[end - 1] == b'\\' { end - 1 } else { end };
        return Word { value: start + 2..value_end.max(start + 2), end };
    }
    if closes_enclosing_string(bytes, start) {
        return Word { value: start..start, end: start };
    }

    let end = end_of_word(text, start);
    let mut value = start..end;
    if bytes.get(start).is_some_and(|&byte| is_quote(byte)) {
        value.start += 1;
        if !value.is_empty() && bytes[end - 1] == bytes[start] {
            value.end -= 1;
        }
    }
    Word { value, end }
}

fn end_of_word(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    // The offset of the quote that we are inside of.
    let mut open_quote: Option<usize> = None;
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        let quote = open_quote.map(|offset| bytes[offset]);
        if quote == Some(byte) {
            open_quote = None;
        } else if quote == Some(b'\'') {
            // Nothing is special between single quotes.
        } else if byte == b'`' || bytes[at..].starts_with(b"$(") {
            return at;
        } else if byte == b'\\' {
            at += 1;
        } else if quote.is_none() && opens_quote(bytes, start, at) {
            open_quote = Some(at);
        } else if quote.is_none() && ends_word(bytes, start, at) {
            return at;
        }
        at += 1;
    }
    match open_quote {
        // The quote was really the end of an enclosing string, or the text was cut short.
        Some(offset) => skip(text, offset, |byte| byte != b'\n'),
        None => bytes.len().max(start),
    }
}

/// Whether there is a quote at `at` that belongs to the word which began at `start`.
fn opens_quote(bytes: &[u8], start: usize, at: usize) -> bool {
    is_quote(bytes[at]) && (at == start || bytes[at - 1] == b'$' || has_more_after(bytes, at))
}

/// Whether the unquoted byte at `at` ends the word which began at `start`.
fn ends_word(bytes: &[u8], start: usize, at: usize) -> bool {
    let byte = bytes[at];
    let ends_json_value = at > start && is_quote(bytes[at - 1]) && b",}]".contains(&byte);
    ends_json_value || is_quote(byte) || byte.is_ascii_whitespace() || b";&|<>)".contains(&byte)
}

/// Whether a quote at `at` ends the string that the name is in, as in `grep "token=" file`. Taking
/// it for the start of a value would hide the commands that follow.
fn closes_enclosing_string(bytes: &[u8], at: usize) -> bool {
    let Some(&quote) = bytes.get(at) else { return false };
    if !is_quote(quote) || has_more_after(bytes, at) {
        return false;
    }
    let line = bytes[..at].iter().rev().take(LOOK_BACK_BYTES).take_while(|&&byte| byte != b'\n');
    let earlier_quotes = line.filter(|&&byte| byte == quote).count();
    earlier_quotes % 2 == 1
}

/// Whether more of a word follows the quote at `at`. If not, it likely ends an enclosing string.
fn has_more_after(bytes: &[u8], at: usize) -> bool {
    let Some(next) = bytes.get(at + 1) else { return false };
    !next.is_ascii_whitespace() && !b";&|<>),}]".contains(next)
}

fn unless_harmless(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let value = text.get(span.clone())?;
    // A text may be redacted twice, and the punctuation after a mask must survive that.
    let is_masked = value.trim_end_matches(['.', ',', '…']) == super::MASK;
    let is_harmless = is_masked
        || is_variable(value)
        || NEVER_SECRET.iter().any(|word| value.eq_ignore_ascii_case(word));
    if is_harmless { None } else { Some(span) }
}

/// Whether `value` is just `$NAME`, `${NAME}` or PowerShell's `$env:NAME`.
fn is_variable(value: &str) -> bool {
    let Some(name) = value.strip_prefix('$') else { return false };
    let name = name.strip_prefix("env:").unwrap_or(name).trim_matches(['{', '}']);
    // A password may start with `$` too, but then it usually mixes cases or goes on with a digit.
    let has_one_case = name == name.to_uppercase() || name == name.to_lowercase();
    has_one_case
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.bytes().all(is_name_byte)
}
