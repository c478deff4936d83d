//! Secrets that are known by their own shape: tokens, URLs and private keys.

use super::value::{is_quote, mark};
use super::{Spans, is_name_byte, runs, skip};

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
    tokens(text, spans);
    urls(text, spans);
    private_keys(text, spans);
}

fn tokens(text: &str, spans: &mut Spans) {
    let words = runs(text, |byte| is_name_byte(byte) || byte == b'.');
    for (start, word) in words.filter(|(_, word)| word.len() >= SHORTEST_TOKEN) {
        let Some(rest) = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)) else {
            continue;
        };
        // `npm_config_registry` and `sk-learn-examples-2` are made of words, and tokens are not.
        let is_random =
            |part: &str| part.len() >= 10 && !part.bytes().all(|byte| byte.is_ascii_lowercase());
        if rest.split(['_', '-', '.']).any(is_random)
            || rest.split(['_', '-', '.']).any(|part| part.len() >= 20)
        {
            spans.push(start..start + word.trim_end_matches('.').len());
        }
    }
}

fn urls(text: &str, spans: &mut Spans) {
    let in_url = |byte: u8| !byte.is_ascii_whitespace() && !is_quote(byte);
    let mut done = 0;
    for (scheme_end, _) in text.match_indices("://") {
        let start = scheme_end + 3;
        let authority = &text[start..skip(text, start, |byte| in_url(byte) && byte != b'/')];
        if let Some(at) = authority.rfind('@') {
            match authority[..at].find(':') {
                Some(colon) => mark(text, start + colon + 1..start + at, spans),
                // A long user name with no password is a token.
                None if at >= SHORTEST_TOKEN => mark(text, start..start + at, spans),
                None => {}
            }
        }
        if start < done {
            continue;
        }
        done = skip(text, start, |byte| in_url(byte) && !b";|)".contains(&byte));
        let url = &text[start..done];
        if let Some(path) = WEBHOOKS.iter().find_map(|known| Some(url.find(known)? + known.len())) {
            mark(text, start + path..done, spans);
        } else if let Some((user, rest)) = url.split_once(':').filter(|_| !authority.contains('@'))
        {
            // A password with a slash in it, which is told from a port by not being a number.
            let has_port = rest
                .split('/')
                .next()
                .is_some_and(|port| port.starts_with('$') || port.parse::<u16>().is_ok());
            if let Some(at) =
                rest.rfind('@').filter(|_| !has_port && user.bytes().all(is_name_byte))
            {
                let password = start + user.len() + 1;
                mark(text, password..password + at, spans);
            }
        }
    }
}

fn private_keys(text: &str, spans: &mut Spans) {
    let mut done = 0;
    for (at, label) in text.match_indices("PRIVATE KEY") {
        let after = skip(text, at + label.len(), |byte| byte.is_ascii_uppercase() || byte == b' ');
        let opens =
            text.as_bytes()[at.saturating_sub(24)..at].windows(5).any(|word| word == b"BEGIN");
        if at >= done && opens && text[after..].starts_with("-----") {
            let start = after + 5;
            let in_body = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\\\r\n".contains(&byte);
            done = skip(text, start, |byte| in_body(byte) || b" \t:,-".contains(&byte));
            let end = text[start..done].find("-----END").map(|length| start + length);
            done = end.unwrap_or(done);
            spans.push(start..end.unwrap_or_else(|| skip(text, start, in_body)));
        }
    }
}
