//! Secrets that are known by their own shape: tokens, URLs and private keys.

use std::ops::Range;

use super::bytes::{end_of_any, is_all_lowercase, is_name_byte, is_quote, runs, skip};
use super::value::{Spans, mark};

/// What the tokens of well-known services begin with.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "sk-", "sk_live_",
    "sk_test_", "rk_live_", "rk_test_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-",
    "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-", "npm_", "pypi-", "hf_", "gsk_", "xai-", "dop_v1_",
    "dckr_pat_", "shpat_", "sbp_", "sb_secret_", "SG.", "hvs.", "lin_api_", "tskey-", "AGE-SECRET-KEY-",
    "eyJ",
];
const SHORTEST_TOKEN: usize = 20;
/// In these URLs the rest of the path is the credential.
#[rustfmt::skip]
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/",
    "api.telegram.org/bot", ".webhook.office.com/", "hooks.zapier.com/",
];

pub(super) fn scan(text: &str, spans: &mut Spans) {
    scan_tokens(text, spans);
    scan_urls(text, spans);
    scan_private_keys(text, spans);
}

fn scan_tokens(text: &str, spans: &mut Spans) {
    for (start, word) in runs(text, |byte| is_name_byte(byte) || byte == b'.') {
        if word.len() >= SHORTEST_TOKEN
            && let Some(rest) = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix))
            && rest.split(['_', '-', '.']).any(looks_random)
        {
            // A full stop at the end belongs to the sentence.
            spans.push(start..start + word.trim_end_matches('.').len());
        }
    }
}

/// `npm_config_registry` and `sk-learn-examples-2` are made of words, and tokens are not.
fn looks_random(part: &str) -> bool {
    let shortest = if is_all_lowercase(part) { 20 } else { 10 };
    part.len() >= shortest
}

fn scan_urls(text: &str, spans: &mut Spans) {
    let mut end_of_last_url = 0;
    for (scheme_end, separator) in text.match_indices("://") {
        let start = scheme_end + separator.len();
        let authority_end = skip(text, start, |byte| is_url_byte(byte) && byte != b'/');
        let user_info = text[start..authority_end].rsplit_once('@').map(|(user_info, _)| user_info);
        if let Some(user_info) = user_info {
            mark_user_info(text, start, user_info, spans);
        }

        // Reading each URL inside another to its end would take quadratic time.
        if start < end_of_last_url {
            continue;
        }
        let end = skip(text, start, |byte| is_url_byte(byte) && !b";|)".contains(&byte));
        end_of_last_url = end;
        let url = &text[start..end];
        if let Some(path_start) = end_of_any(url, WEBHOOKS) {
            mark(text, start + path_start..end, spans);
        } else if user_info.is_none()
            && let Some(password) = password_with_slash(url)
        {
            mark(text, start + password.start..start + password.end, spans);
        }
    }
}

fn is_url_byte(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !is_quote(byte)
}

/// Marks the secret in the `user:password` of a URL, which is at `start`.
fn mark_user_info(text: &str, start: usize, user_info: &str, spans: &mut Spans) {
    let end = start + user_info.len();
    if let Some(colon) = user_info.find(':') {
        mark(text, start + colon + 1..end, spans);
    } else if user_info.len() >= SHORTEST_TOKEN {
        // A long user name with no password is a token.
        mark(text, start..end, spans);
    }
}

/// The password in `user:pass/word@host`, where a slash that was not escaped hides the `@`.
fn password_with_slash(url: &str) -> Option<Range<usize>> {
    let (user, rest) = url.split_once(':')?;
    // `host:8080/@name` has the same shape, and is told apart by its number or variable.
    let before_slash = rest.split('/').next()?;
    let is_port = before_slash.starts_with('$') || before_slash.parse::<u16>().is_ok();
    if is_port || !user.bytes().all(is_name_byte) {
        return None;
    }
    let start = user.len() + 1;
    Some(start..start + rest.rfind('@')?)
}

/// Marks what is between `-----BEGIN … PRIVATE KEY-----` and `-----END`.
fn scan_private_keys(text: &str, spans: &mut Spans) {
    const DASHES: &str = "-----";

    let mut end_of_last_key = 0;
    for (at, label) in text.match_indices("PRIVATE KEY") {
        // The key's kind may come before the label, and PGP's `BLOCK` after it.
        let just_before = &text.as_bytes()[at.saturating_sub(24)..at];
        let is_beginning = just_before.windows(5).any(|word| word == b"BEGIN");
        let label_end =
            skip(text, at + label.len(), |byte| byte.is_ascii_uppercase() || byte == b' ');
        if at < end_of_last_key || !is_beginning || !text[label_end..].starts_with(DASHES) {
            continue;
        }

        let start = label_end + DASHES.len();
        // An encrypted key has header lines before its base64.
        let furthest = skip(text, start, |byte| is_key_byte(byte) || b" \t:,-".contains(&byte));
        if let Some(length) = text[start..furthest].find("-----END") {
            spans.push(start..start + length);
            end_of_last_key = start + length;
        } else {
            // With no end in sight, only the base64 is masked, and not the words that follow it.
            spans.push(start..skip(text, start, is_key_byte));
            end_of_last_key = furthest;
        }
    }
}

/// Base64, and line breaks that are real or escaped.
fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=\\\r\n".contains(&byte)
}
