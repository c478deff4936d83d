//! Where a secret value ends.

use std::ops::Range;

use super::{Spans, is_name_byte, skip};

/// Marks the shell word that starts at `start`, without its outer quotes, and returns where it
/// ends. Marking stops at a command substitution, and a bare variable is no secret.
pub(super) fn mark_word(text: &str, start: usize, spans: &mut Spans) -> usize {
    let bytes = text.as_bytes();
    let (mut at, mut quote) = (start, None);
    // JSON inside a double-quoted shell word has its own quotes escaped.
    if bytes.get(start..).is_some_and(|rest| rest.starts_with(b"\\\"")) {
        let end = skip(text, start + 2, |byte| !matches!(byte, b'"' | b'\n'));
        mark(text, start + 2..end - usize::from(bytes[end - 1] == b'\\'), spans);
        return end;
    }
    if ends_string(bytes, start) {
        return start;
    }
    let mut opened = start;
    while let Some(&byte) = bytes.get(at) {
        let substitutes = byte == b'`' || bytes[at..].starts_with(b"$(");
        match quote {
            Some(open) if byte == open => quote = None,
            Some(b'\'') => {}
            _ if substitutes => {
                quote = None;
                break;
            }
            _ if byte == b'\\' => at += 1,
            Some(_) => {}
            None if is_quote(byte)
                && (at == start || bytes[at - 1] == b'$' || reopens(bytes, at)) =>
            {
                (quote, opened) = (Some(byte), at);
            }
            None if is_quote(byte) || byte.is_ascii_whitespace() || b";&|<>)".contains(&byte) => {
                break;
            }
            None if at > start && is_quote(bytes[at - 1]) && b",}]".contains(&byte) => break,
            None => {}
        }
        at += 1;
    }
    let mut end = at.min(bytes.len()).max(start);
    if quote.is_some() {
        // Never closed: it was the end of an enclosing string, or the text was cut short.
        end = skip(text, opened, |byte| byte != b'\n');
    }
    let inner_start = start + usize::from(bytes.get(start).is_some_and(|&byte| is_quote(byte)));
    let is_closed = inner_start > start && end > inner_start && bytes[end - 1] == bytes[start];
    mark(text, inner_start..end - usize::from(is_closed), spans);
    end
}

/// Whether a quote ends the string that the name is in, as in `grep "token=" file`. Taking it for
/// the start of a value would hide the commands that follow.
fn ends_string(bytes: &[u8], at: usize) -> bool {
    let Some(&quote) = bytes.get(at).filter(|&&byte| is_quote(byte)) else { return false };
    let line = bytes[..at].iter().rev().take(256).take_while(|&&byte| byte != b'\n');
    !reopens(bytes, at) && line.filter(|&&byte| byte == quote).count() % 2 == 1
}

/// Whether a quote in mid-word starts more of the word, rather than ending an enclosing string.
fn reopens(bytes: &[u8], at: usize) -> bool {
    bytes
        .get(at + 1)
        .is_some_and(|next| !next.is_ascii_whitespace() && !b";&|<>),}]".contains(next))
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

/// Marks a span, unless what it holds plainly is no secret.
pub(super) fn mark(text: &str, span: Range<usize>, spans: &mut Spans) {
    let Some(value) = text.get(span.clone()) else { return };
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let name = name.strip_prefix("env:").unwrap_or(name).trim_matches(['{', '}']);
        let one_case = name == name.to_uppercase() || name == name.to_lowercase();
        one_case
            && !name.starts_with(|c: char| c.is_ascii_digit())
            && name.bytes().all(is_name_byte)
    });
    let is_plain = ["true", "false", "null", "none", "0", "1", "{", "["]
        .iter()
        .any(|plain| value.eq_ignore_ascii_case(plain));
    if !is_variable && !is_plain {
        spans.push(span);
    }
}
