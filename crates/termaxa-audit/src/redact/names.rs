//! Secrets that follow a telling name: assignments, flags, headers, JSON and YAML keys, SQL.

use super::value::{is_quote, mark, mark_word};
use super::{Spans, is_blank, is_name_byte, runs, skip};

/// A name holds a secret if it ends with one of these, as `PGPASSWORD` and `authToken` do.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey",
    "privatekey", "accountkey", "credential", "credentials", "authorization", "cookie",
];
/// These count only as a word of their own: `DB_PASS`, but not `bypass`.
const LAST_WORDS: &[&str] =
    &["pass", "pwd", "pw", "key", "auth", "pat", "sig", "signature", "salt", "jwt"];
/// A secret stays one under these suffixes, as in `SECRET_KEY_BASE` and `TOKEN_PROD`.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "base", "value", "string", "b64", "base64", "hex", "prod", "production", "staging", "dev", "test",
    "live", "old", "new",
];
/// Keys that open nothing.
#[rustfmt::skip]
const PLAIN_KEYS: &[&str] = &[
    "public", "pub", "primary", "foreign", "sort", "cache", "partition", "hash", "object", "s3",
];
const SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "negotiate", "apikey", "bot"];

pub(super) fn scan(text: &str, spans: &mut Spans) {
    let (mut done, mut previous) = (0, "");
    for (start, name) in runs(text, is_name_byte) {
        let end = start + name.len();
        if start >= done {
            let is = |word: &str| name.eq_ignore_ascii_case(word);
            let found = if is("bearer") {
                bearer(text, end, spans)
            } else if is("by") && previous.eq_ignore_ascii_case("identified") {
                quoted(text, end, spans)
            } else if is_secret_name(name) || is_url_key(text, start, name) {
                value_of(text, name, end, spans)
            } else {
                None
            };
            done = found.unwrap_or(done);
        }
        previous = name;
    }
}

fn ends_with(name: &str, ending: &str) -> bool {
    let start = name.len().checked_sub(ending.len());
    start.is_some_and(|start| name[start..].eq_ignore_ascii_case(ending))
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn is_secret_name(name: &str) -> bool {
    let is_suffix =
        |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit()) || is_among(word, SUFFIXES);
    let mut words = name.rsplit(['_', '-']).skip_while(is_suffix);
    let Some(last) = words.next().map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()))
    else {
        return false;
    };
    let before = words.next().filter(|word| !word.is_empty());
    match before {
        _ if ENDINGS.iter().any(|ending| ends_with(last, ending)) => before != Some("no"),
        Some(before) => {
            is_among(last, LAST_WORDS) && before != "no" && !is_among(before, PLAIN_KEYS)
        }
        // Alone, `PWD` is a directory and `key` is everywhere in code.
        None => {
            name == "_auth"
                || matches!(last, "PASS" | "pass" | "KEY" | "AUTH" | "Pwd" | "JWT" | "SSHPASS")
        }
    }
}

fn is_url_key(text: &str, start: usize, name: &str) -> bool {
    text[..start].ends_with(['?', '&']) && is_among(name, LAST_WORDS)
}

/// Marks the value that follows the name that ends at `end`, and returns where that ends.
fn value_of(text: &str, name: &str, end: usize, spans: &mut Spans) -> Option<usize> {
    let after_name = skip(text, end, |byte| is_quote(byte) || matches!(byte, b'\\' | b']'));
    let sign = skip(text, after_name, is_blank);
    let rest = &text.as_bytes()[sign..];
    let sign_length = match rest {
        [b'=', b'=', ..] | [b':', b':' | b'/', ..] => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => 2,
        [b'=' | b':', ..] => 1,
        _ if sign == after_name && after_name == end => return None,
        _ => return spaced_value(text, name, end, spans),
    };
    let start = skip(text, sign + sign_length, is_blank);
    if rest[0] == b'=' && sign == end && start > sign + sign_length {
        return None; // `TOKEN= make` empties the variable
    }
    let is_header = ends_with(name, "authorization") || ends_with(name, "cookie");
    Some(if is_header { header(text, start, spans) } else { mark_word(text, start, spans) })
}

/// `--password x`, `aws configure set aws_secret_access_key x`, and SQL's `PASSWORD 'x'`.
fn spaced_value(text: &str, name: &str, end: usize, spans: &mut Spans) -> Option<usize> {
    let before = &text[..end - name.len()];
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(100))..];
    let before = before.trim_end_matches(|c: char| c.is_ascii_graphic());
    let is_set = [" set ", "setx ", "setenv ", "ENV "].iter().any(|verb| before.ends_with(verb));
    if name.starts_with('-') || is_set {
        // In a list of arguments, a quote and a comma come between the two.
        let closed = skip(text, end, is_quote);
        let start = skip(text, closed, |byte| is_blank(byte) || byte == b',');
        let is_value = start > closed && !text[start..].starts_with('-');
        return is_value.then(|| mark_word(text, start, spans));
    }
    name.eq_ignore_ascii_case("password").then(|| quoted(text, end, spans))?
}

fn quoted(text: &str, end: usize, spans: &mut Spans) -> Option<usize> {
    let start = skip(text, end, is_blank);
    (start > end && text[start..].starts_with('\'')).then(|| mark_word(text, start, spans))
}

/// A header's value may hold blanks, so it runs to the end of its string. Its scheme stays visible.
fn header(text: &str, start: usize, spans: &mut Spans) -> usize {
    let start = skip(text, start, |byte| is_quote(byte) || byte == b'\\');
    let scheme_end = skip(text, start, is_name_byte);
    if is_among(&text[start..scheme_end], SCHEMES) {
        return mark_word(
            text,
            skip(text, scheme_end, |byte| is_blank(byte) || byte == b'\\'),
            spans,
        );
    }
    let is_quoted = text[..start].bytes().rev().take(32).any(is_quote);
    let end = skip(text, start, |byte| {
        !is_quote(byte) && !b"\n`(\\".contains(&byte) && (is_quoted || !b" ;&|".contains(&byte))
    });
    mark(text, start..end, spans);
    end
}

/// A token after `Bearer`, as opposed to the next word of a sentence.
fn bearer(text: &str, end: usize, spans: &mut Spans) -> Option<usize> {
    let start = skip(text, end, is_blank);
    let end = skip(text, start, |byte| is_name_byte(byte) || b"._~+/=".contains(&byte));
    let token = &text[start..end];
    (token.len() >= 8 && !token.bytes().all(|byte| byte.is_ascii_lowercase())).then(|| {
        spans.push(start..end);
        end
    })
}
