//! Keeping secrets out of what is written.
//!
//! Three scanners each mark spans of the text: `names` finds what follows a telling name, `shapes`
//! what looks like a secret by itself, and `context` what only the rest of its line gives away.
//! What a shell would run, such as `$(…)`, is left visible, or a secret would be a place to hide a
//! command.
//!
//! This runs on every hook call, where compiling regular expressions would take longer than all
//! the rest. So the scanners are written by hand, and each takes linear time.

mod bytes;
mod context;
mod names;
mod shapes;
mod value;

use self::bytes::is_all_lowercase;
use self::value::Spans;
use crate::text::shorten;

const MASK: &str = "[redacted]";
/// The most bytes of any one text that are kept.
const TEXT_BYTES: usize = 8 * 1024;
/// A shorter secret is too likely to be an ordinary word to be hunted without its context.
const DISTINCTIVE_BYTES: usize = 8;
/// The most secrets of one command that are hunted in other texts, and the most cuts in one text.
const LEARNED_LIMIT: usize = 16;
/// How much of a secret's start has to come before a cut for it to be recognised, at least and at most.
const CUT_SECRET_BYTES: std::ops::Range<usize> = 4..256;

/// `text` as the record would keep it: with its secrets masked, and its middle cut if it is huge.
///
/// ```
/// let shown = termaxa_audit::redact("psql postgres://app:hunter2@db/shop");
/// assert_eq!(shown, "psql postgres://app:[redacted]@db/shop");
/// ```
pub fn redact(text: &str) -> String {
    let mut text = text.to_owned();
    Redactor::learn_and_redact(&mut text);
    text
}

/// Redacts the texts that go with a command, where its secrets may appear without their context.
#[derive(Default)]
pub(crate) struct Redactor {
    learned: Vec<String>,
}

impl Redactor {
    /// Redacts `command`, and remembers what it masked.
    pub(crate) fn learn_and_redact(command: &mut String) -> Self {
        let spans = find_secrets(command);
        let learned = spans
            .iter()
            .filter_map(|span| command.get(span.clone()))
            .filter(|secret| secret.len() < TEXT_BYTES)
            .take(LEARNED_LIMIT)
            .map(String::from)
            .collect();
        let redactor = Self { learned };
        redactor.mask_with_learned(command, spans);
        redactor
    }

    pub(crate) fn redact(&self, text: &mut String) {
        let mut spans = find_secrets(text);
        // A quotation of the command may be cut in mid-secret, before the `@` that would tell.
        for (cut, _) in text.match_indices('…').take(LEARNED_LIMIT) {
            for secret in &self.learned {
                if let Some(length) = length_of_cut_secret(&text[..cut], secret) {
                    spans.push(cut - length..cut);
                }
            }
        }
        self.mask_with_learned(text, spans);
    }

    /// Masks `spans`, and every place where a learned secret appears.
    fn mask_with_learned(&self, text: &mut String, mut spans: Spans) {
        for secret in &self.learned {
            if secret.len() >= DISTINCTIVE_BYTES && !is_all_lowercase(secret) {
                spans.extend(text.match_indices(secret).map(|(at, _)| at..at + secret.len()));
            }
        }
        if !spans.is_empty() || text.len() > TEXT_BYTES {
            *text = shorten(&masked(text, spans), TEXT_BYTES).into();
        }
    }
}

fn find_secrets(text: &str) -> Spans {
    let mut spans = Spans::new();
    names::scan(text, &mut spans);
    shapes::scan(text, &mut spans);
    context::scan(text, &mut spans);
    spans.retain(|span| !span.is_empty());
    spans
}

/// The length of the longest start of `secret` that `before_cut` ends with.
fn length_of_cut_secret(before_cut: &str, secret: &str) -> Option<usize> {
    let lengths = CUT_SECRET_BYTES.start..secret.len().min(CUT_SECRET_BYTES.end);
    lengths
        .rev()
        .find(|&length| secret.get(..length).is_some_and(|start| before_cut.ends_with(start)))
}

/// `text` with one mask in place of each group of spans that overlap or touch.
fn masked(text: &str, mut spans: Spans) -> String {
    spans.sort_by_key(|span| span.start);
    let mut masked = String::new();
    // The text before this offset has been copied or masked.
    let mut done = 0;
    for (index, span) in spans.into_iter().enumerate() {
        if index == 0 || span.start > done {
            masked.push_str(&text[done..text.floor_char_boundary(span.start)]);
            masked.push_str(MASK);
        }
        done = done.max(text.ceil_char_boundary(span.end));
    }
    masked.push_str(&text[done..]);
    masked
}
