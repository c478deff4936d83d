//! Secrets that follow a telling name: assignments, flags, headers, keys in data and code, and sentences.

use super::bytes::{
    is_all_lowercase, is_among, is_blank, is_name_byte, is_quote, looks_generated, runs, skip,
};
use super::value::{Spans, mark, mark_word};

/// A name holds a secret if it ends with one of these, as `PGPASSWORD` and `authToken` do.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey",
    "privatekey", "accountkey", "credential", "credentials", "authorization", "cookie",
    "storepass", "keypass", "pgpass", "dbpass", "userpass", "requirepass", "passcode", "mnemonic",
];
/// These count only as a word of their own: `DB_PASS`, but not `bypass`.
const LAST_WORDS: &[&str] =
    &["pass", "pwd", "pw", "key", "auth", "pat", "sig", "signature", "salt", "jwt"];
/// A secret stays one under these suffixes, as in `SECRET_KEY_BASE` and `TOKEN_PROD`.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "base", "value", "string", "b64", "base64", "hex", "prod", "production", "staging", "dev", "test",
    "live", "old", "new", "hash", "digest",
];
/// Keys that open nothing.
#[rustfmt::skip]
const PLAIN_KEYS: &[&str] = &[
    "public", "pub", "primary", "foreign", "sort", "cache", "partition", "hash", "object", "s3",
];
/// The only short names that count by themselves. `PWD` is a directory, and `key` is everywhere in code.
const LONE_NAMES: &[&str] = &["PASS", "pass", "KEY", "AUTH", "Pwd", "JWT", "SSHPASS", "pw", "PW"];
/// The words after which a name is given its value with only a space between.
const SETTERS: &[&str] = &[" set ", "setx ", "setenv ", "ENV "];
/// What an `Authorization` header may start with.
const SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "negotiate", "apikey", "bot"];
/// The words before `key` that make it a secret in a sentence.
const KEY_KINDS: &[&str] = &["api", "access", "secret", "private", "license", "licence", "signing"];
/// What may come between a name and its value in a sentence.
const LINKING_WORDS: &[&str] = &["is", "was", "to", "as", "now", "be", "should"];
const SHORTEST_BEARER_TOKEN: usize = 8;

pub(super) fn scan(text: &str, spans: &mut Spans) {
    let mut end_of_last_value = 0;
    let mut previous = "";
    for (start, name) in runs(text, is_name_byte) {
        if start >= end_of_last_value
            && let Some(value_end) = mark_after_name(text, previous, name, start, spans)
        {
            end_of_last_value = value_end;
        }
        previous = name;
    }
}

/// Marks the secret that `name`, at `start`, announces. Like the functions that it calls, it
/// returns where that value ends, or `None` if there is none.
fn mark_after_name(
    text: &str,
    previous: &str,
    name: &str,
    start: usize,
    spans: &mut Spans,
) -> Option<usize> {
    let end = start + name.len();
    let is_url_parameter = text[..start].ends_with(['?', '&']);
    let is_key_in_words = name.eq_ignore_ascii_case("key") && is_among(previous, KEY_KINDS);
    if name.eq_ignore_ascii_case("bearer") {
        mark_bearer_token(text, end, spans)
    } else if name.eq_ignore_ascii_case("by") && follows_identified(&text[..start]) {
        mark_sql_string(text, end, spans)
    } else if is_path_in_message(text, start, end) {
        None
    } else if is_secret_name(name)
        || is_key_in_words
        || (is_url_parameter && is_among(name, LAST_WORDS))
    {
        mark_value(text, name, end, spans)
    } else {
        None
    }
}

/// Whether `before` ends with SQL's `IDENTIFIED`, or with `IDENTIFIED WITH plugin`.
fn follows_identified(before: &str) -> bool {
    let mut words = nearby_end(before).split_whitespace().rev().take(3);
    words.any(|word| word.eq_ignore_ascii_case("identified"))
}

/// Whether the name is the end of a path, as in `~/.aws/credentials: Permission denied`.
fn is_path_in_message(text: &str, start: usize, end: usize) -> bool {
    let before = &text[..start];
    (before.ends_with('/') || before.ends_with("/.")) && text[end..].starts_with(": ")
}

/// `name` must be ASCII.
pub(super) fn is_secret_name(name: &str) -> bool {
    let mut words_from_the_end = name.rsplit(['_', '-']).skip_while(|word| is_suffix(word));
    let Some(last) = words_from_the_end.next() else { return false };
    let last = last.trim_end_matches(|c: char| c.is_ascii_digit());
    let before = words_from_the_end.next().unwrap_or_default();

    // A flag such as `--no-password` takes no value.
    if before == "no" {
        false
    } else if ENDINGS.iter().any(|ending| ends_with_ignoring_case(last, ending)) {
        true
    } else if let Some((before, last)) = split_camel_case(last) {
        is_among(last, LAST_WORDS) && !is_among(before, PLAIN_KEYS)
    } else if before.is_empty() {
        // `_auth` is npm's.
        name == "_auth" || LONE_NAMES.contains(&last)
    } else {
        is_among(last, LAST_WORDS) && !is_among(before, PLAIN_KEYS)
    }
}

/// `stripeKey` as `stripe` and `Key`.
fn split_camel_case(word: &str) -> Option<(&str, &str)> {
    let (before, last) = word.split_at(word.rfind(|c: char| c.is_ascii_uppercase())?);
    if before.ends_with(|c: char| c.is_ascii_lowercase()) { Some((before, last)) } else { None }
}

fn is_suffix(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit()) || is_among(word, SUFFIXES)
}

/// Marks the value of the `name` that ends at `name_end`.
fn mark_value(text: &str, name: &str, name_end: usize, spans: &mut Spans) -> Option<usize> {
    // The name may be quoted or an index, as in `"token": x` and `env['TOKEN'] = x`.
    let closed = skip(text, name_end, |byte| is_quote(byte) || matches!(byte, b'\\' | b']'));
    let sign_start = skip(text, closed, is_blank);
    let touches_name = sign_start == name_end;
    let sign_end = match &text.as_bytes()[sign_start..] {
        // These are a comparison, a path in code, and a URL.
        [b'=', b'=', ..] | [b':', b':' | b'/', ..] => return None,
        // The shell's `${TOKEN:?message}` has no value in it.
        [b':', b'?', ..] => return None,
        [b'=', b'>', ..] | [b':' | b'?' | b'+', b'=', ..] | [b':', b'-', ..] => sign_start + 2,
        [b':', ..] => end_of_type(text, sign_start + 1).unwrap_or(sign_start + 1),
        [b'=', ..] => sign_start + 1,
        [b'>', ..] if text[..name_end - name.len()].ends_with('<') => {
            return mark_element(text, sign_start + 1, spans);
        }
        [b'(', b'"' | b'\'', ..] if touches_name && ends_with_ignoring_case(name, "password") => {
            return mark_value_in_sentence(text, sign_start + 1, spans);
        }
        _ => {
            if touches_name {
                return None;
            }
            return mark_spaced_value(text, name, name_end, spans)
                .or_else(|| mark_value_in_sentence(text, name_end, spans));
        }
    };

    let start = skip(text, sign_end, is_blank);
    // `TOKEN= make` empties the variable.
    if touches_name && text[sign_start..].starts_with('=') && start > sign_end {
        return None;
    }
    if ends_with_ignoring_case(name, "authorization") || ends_with_ignoring_case(name, "cookie") {
        Some(mark_header(text, start, spans))
    } else {
        Some(mark_word(text, start, spans))
    }
}

/// Marks a value with no `=` or `:` before it: `--password x`, SQL's `PASSWORD 'x'`, and
/// `aws configure set aws_secret_access_key x`.
fn mark_spaced_value(text: &str, name: &str, name_end: usize, spans: &mut Spans) -> Option<usize> {
    if name.starts_with('-') || follows_setter(&text[..name_end - name.len()]) {
        // In a list of arguments, a quote and a comma come between the two.
        let closed = skip(text, name_end, is_quote);
        let start = skip(text, closed, |byte| is_blank(byte) || byte == b',');
        if start == closed || text[start..].starts_with('-') {
            return None;
        }
        Some(mark_word(text, start, spans))
    } else if name.eq_ignore_ascii_case("password") {
        mark_sql_string(text, name_end, spans)
    } else {
        None
    }
}

/// Where the `=` ends in a declaration such as `token: &str = "x"`, whose colon ends at `start`.
fn end_of_type(text: &str, start: usize) -> Option<usize> {
    let type_start = skip(text, start, is_blank);
    let type_end = skip(text, type_start, |byte| is_name_byte(byte) || b"&[]<>.".contains(&byte));
    let is_declaration = type_end > type_start && text[type_end..].starts_with(" = ");
    if is_declaration { Some(type_end + " =".len()) } else { None }
}

/// Marks the text of an XML element. `<token>` with no closing tag is a placeholder in a usage line.
fn mark_element(text: &str, start: usize, spans: &mut Spans) -> Option<usize> {
    let end = skip(text, start, |byte| !matches!(byte, b'<' | b'\n'));
    if !text[end..].starts_with("</") {
        return None;
    }
    mark(text, start..end, spans);
    Some(end)
}

/// Marks the value in `the password is x9f3k2mq` and in `getenv("TOKEN", "x9f3k2mq")`. Most words
/// after such a name are no secret, so this one has to look like one.
fn mark_value_in_sentence(text: &str, name_end: usize, spans: &mut Spans) -> Option<usize> {
    let is_between = |byte: u8| is_blank(byte) || is_quote(byte) || matches!(byte, b',' | b':');
    let mut end = name_end;
    for _ in 0..LINKING_WORDS.len() {
        let mut start = skip(text, end, is_between);
        // Backticks quote a word in a prompt, and run it in a shell. One word alone hides nothing.
        start = skip(text, start, |byte| byte == b'`');
        end =
            skip(text, start, |byte| byte.is_ascii_graphic() && !b"\"'`;&|<>()[]".contains(&byte));
        let word = text[start..end].trim_end_matches(['.', ',', ':', '?']);
        if looks_generated(word) {
            spans.push(start..start + word.len());
            return Some(end);
        }
        if !is_among(word, LINKING_WORDS) {
            return None;
        }
    }
    None
}

/// The last few words of `text`. Looking back only so far keeps the scan linear.
fn nearby_end(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(100))..]
}

/// Whether the word that `before` runs into, such as `profile.dev.token`, comes after a setter.
fn follows_setter(before: &str) -> bool {
    let before_word = nearby_end(before).trim_end_matches(|c: char| c.is_ascii_graphic());
    SETTERS.iter().any(|setter| before_word.ends_with(setter))
}

fn mark_sql_string(text: &str, keyword_end: usize, spans: &mut Spans) -> Option<usize> {
    let start = skip(text, keyword_end, is_blank);
    if start == keyword_end || !text[start..].starts_with('\'') {
        return None;
    }
    Some(mark_word(text, start, spans))
}

/// A header's value may hold blanks, so it runs to the end of its string. Its scheme stays visible.
fn mark_header(text: &str, start: usize, spans: &mut Spans) -> usize {
    let start = skip(text, start, |byte| is_quote(byte) || byte == b'\\');
    let scheme_end = skip(text, start, is_name_byte);
    if is_among(&text[start..scheme_end], SCHEMES) {
        let token_start = skip(text, scheme_end, |byte| is_blank(byte) || byte == b'\\');
        return mark_word(text, token_start, spans);
    }
    // A quote this near is the one before the header's name.
    let is_quoted = text[..start].bytes().rev().take(32).any(is_quote);
    let enders: &[u8] = if is_quoted { b"\"'\n`(\\" } else { b"\"'\n`(\\ ;&|" };
    let end = skip(text, start, |byte| !enders.contains(&byte));
    mark(text, start..end, spans);
    end
}

/// Marks a token after `Bearer`, but not the next word of a sentence.
fn mark_bearer_token(text: &str, bearer_end: usize, spans: &mut Spans) -> Option<usize> {
    let start = skip(text, bearer_end, is_blank);
    let end = skip(text, start, |byte| is_name_byte(byte) || b"._~+/=".contains(&byte));
    let token = &text[start..end];
    if token.len() < SHORTEST_BEARER_TOKEN || is_all_lowercase(token) {
        return None;
    }
    spans.push(start..end);
    Some(end)
}

/// `name` must be ASCII.
fn ends_with_ignoring_case(name: &str, ending: &str) -> bool {
    let start = name.len().checked_sub(ending.len());
    start.is_some_and(|start| name[start..].eq_ignore_ascii_case(ending))
}
