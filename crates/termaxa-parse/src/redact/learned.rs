//! Secrets that were found in one text, and are hunted in others.

use super::bytes::{has_digit, is_all_lowercase};
use super::value::Spans;

/// The most secrets that are hunted. Each costs one pass over a text.
const MOST_SECRETS: usize = 256;
/// A shorter secret is too likely to be an ordinary word to be hunted without its context.
const SHORTEST_SECRET: usize = 6;
/// The same, for one of small letters only, such as the password `postgres`.
const SHORTEST_LOWERCASE_SECRET: usize = 12;
/// How much of a secret's start is recognised before a `…`.
const SHORTEST_START: usize = 4;
/// How much of a secret's start is recognised where nothing shows that the text was cut.
const SHORTEST_UNMARKED_START: usize = 8;

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Learned {
    secrets: Vec<String>,
}

impl Learned {
    pub(super) fn add(&mut self, text: &str, spans: &Spans) {
        for span in spans {
            if self.secrets.len() == MOST_SECRETS {
                return;
            }
            let Some(value) = text.get(span.clone()) else { continue };
            // Of the shell's `${TOKEN:-default}`, only the default is ever expanded.
            let default = value.strip_prefix("${").and_then(|rest| rest.split_once(":-"));
            let value = default.map_or(value, |(_, default)| default);
            // A span may take in a comma or a bracket, which a later quotation will not have.
            let secret =
                value.trim_matches(|c: char| c.is_whitespace() || "\"',;:.{}()".contains(c));
            if is_distinctive(secret) && !self.secrets.iter().any(|known| known == secret) {
                self.secrets.push(secret.to_owned());
            }
        }
    }

    /// Marks each learned secret, also where a quotation is cut in the middle of it.
    pub(super) fn scan(&self, text: &str, spans: &mut Spans) {
        for secret in &self.secrets {
            let head = &secret[..secret.ceil_char_boundary(SHORTEST_START)];
            let mut end_of_last_match = 0;
            for (start, _) in text.match_indices(head) {
                if start < end_of_last_match {
                    continue;
                }
                let shared = shared_start(&text[start..], secret);
                let end = start + shared.len();
                end_of_last_match = end;
                if shared.len() == secret.len() || is_cut_secret(shared, &text[end..]) {
                    spans.push(start..end);
                }
            }
        }
    }
}

fn is_distinctive(secret: &str) -> bool {
    let shortest =
        if is_all_lowercase(secret) { SHORTEST_LOWERCASE_SECRET } else { SHORTEST_SECRET };
    secret.len() >= shortest && !is_path(secret) && !secret.contains(super::MASK)
}

/// `SSH_KEY=~/.ssh/deploy` names a file, which a reason must still be able to name. Base64 may
/// start with a slash too, but it has digits and no dot.
fn is_path(value: &str) -> bool {
    let is_absolute = value.starts_with('/') && (value.contains('.') || !has_digit(value));
    is_absolute || value.starts_with("~/")
}

/// The longest start of `text` that `secret` also starts with.
fn shared_start<'t>(text: &'t str, secret: &str) -> &'t str {
    let length =
        text.bytes().zip(secret.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    &text[..text.floor_char_boundary(length)]
}

/// Whether `start`, with which a secret begins, is what a cut has left of it. It could also be a
/// word that the secret is built on, as `shop-` is in `shop-secret-1`.
fn is_cut_secret(start: &str, after: &str) -> bool {
    let is_whole_word = !after.starts_with(|c: char| c.is_alphanumeric());
    let looks_random = start.len() >= SHORTEST_UNMARKED_START && has_digit(start);
    after.starts_with('…') || (is_whole_word && looks_random)
}
