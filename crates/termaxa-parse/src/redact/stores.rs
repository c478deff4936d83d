//! The arguments of commands whose job is to store a secret, whatever name it is stored under.

use std::ops::Range;

use super::value::{Spans, arguments, mark};

/// Where the secret is, after the words that announce it.
#[derive(Clone, Copy)]
enum Position {
    /// In every `NAME=VALUE`.
    Pairs,
    /// The same, or else after the name, as in `NAME VALUE`.
    AfterName,
    /// In the first word that is no option.
    First,
    /// In the last word.
    Last,
}

const COMMANDS: &[(&str, Position)] = &[
    (" secrets set ", Position::AfterName),
    ("user-secrets set ", Position::AfterName),
    (" env:set ", Position::AfterName),
    (" env set ", Position::AfterName),
    (" config set --secret ", Position::AfterName),
    (" config:set ", Position::Pairs),
    (" variables set ", Position::Pairs),
    (" variables --set ", Position::Pairs),
    (" kv put ", Position::Pairs),
    (" kv patch ", Position::Pairs),
    ("vault write ", Position::Pairs),
    (" create secret ", Position::Pairs),
    (" secret create ", Position::Pairs),
    ("cargo login ", Position::Last),
    ("vault login ", Position::First),
    ("vault operator unseal ", Position::First),
    ("ConvertTo-SecureString ", Position::First),
    ("htpasswd -b", Position::Last),
    ("htpasswd -cb", Position::Last),
    ("htpasswd -nb", Position::Last),
    ("openssl passwd ", Position::Last),
];

pub(super) fn scan(text: &str, spans: &mut Spans) {
    for &(words, position) in COMMANDS {
        // Setting up a search costs far more than this check, and few texts have any of these.
        if !text.contains(words) {
            continue;
        }
        let mut end_of_last_command = 0;
        for (start, _) in text.match_indices(words) {
            if start < end_of_last_command {
                continue;
            }
            let (values, end) = arguments(text, start + words.len());
            end_of_last_command = end;
            for secret in position.pick(text, &values) {
                mark(text, secret, spans);
            }
        }
    }
}

impl Position {
    fn pick(self, text: &str, values: &[Range<usize>]) -> Vec<Range<usize>> {
        let pairs: Vec<_> = values.iter().filter_map(|value| value_of_pair(text, value)).collect();
        let mut operands = values.iter().filter(|value| !text[value.start..].starts_with('-'));
        let operand = match self {
            Self::Pairs => return pairs,
            Self::AfterName if !pairs.is_empty() => return pairs,
            Self::AfterName => operands.nth(1),
            Self::First => operands.next(),
            Self::Last => operands.next_back(),
        };
        operand.into_iter().cloned().collect()
    }
}

/// The value in `NAME=VALUE`, or in `--from-literal=NAME=VALUE`. Another option's value is no secret.
fn value_of_pair(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let whole = &text[word.clone()];
    let pair = whole.strip_prefix("--from-literal=").unwrap_or(whole);
    let (name, value) = pair.split_once('=')?;
    // Base64 ends with `=`, and is not a name.
    if name.starts_with('-') || value.trim_matches('=').is_empty() {
        return None;
    }
    let unquoted = value.trim_start_matches(['"', '\'']);
    let start = word.end - unquoted.len();
    Some(start..start + unquoted.trim_end_matches(['"', '\'']).len())
}
