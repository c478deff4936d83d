//! Keeping secrets out of what is written.
//!
//! This runs on every hook call, so it is a few linear passes written by hand and no regex. Each
//! scanner marks spans of the text. What a shell would run, such as `$(…)`, is left visible.

mod context;
mod names;
mod shapes;
mod value;

use std::ops::Range;

use crate::text::shorten;

const MASK: &str = "[redacted]";
/// The most bytes of any one text that are kept.
const TEXT_LIMIT: usize = 8 * 1024;
/// A shorter secret is too likely to be an ordinary word to be hunted without its context.
const DISTINCTIVE_LENGTH: usize = 8;
const LEARNED_LIMIT: usize = 16;

type Spans = Vec<Range<usize>>;

/// `text` as the record would keep it: with its secrets masked, and its middle cut if it is huge.
///
/// ```
/// let shown = termaxa_audit::redact("psql postgres://app:hunter2@db/shop");
/// assert_eq!(shown, "psql postgres://app:[redacted]@db/shop");
/// ```
pub fn redact(text: &str) -> String {
    let mut text = text.to_owned();
    Scrubber::learning_from(&mut text);
    text
}

/// Redacts the texts that go with a command, where its secrets may appear without their context.
#[derive(Default)]
pub(crate) struct Scrubber {
    learned: Vec<String>,
}

impl Scrubber {
    /// Redacts `command`, and remembers what it masked.
    pub(crate) fn learning_from(command: &mut String) -> Self {
        let spans = secrets_in(command);
        let secrets = spans.iter().filter_map(|span| command.get(span.clone()));
        let secrets = secrets.filter(|secret| secret.len() < TEXT_LIMIT).take(LEARNED_LIMIT);
        let scrubber = Self { learned: secrets.map(Into::into).collect() };
        scrubber.mask(command, spans);
        scrubber
    }

    pub(crate) fn scrub(&self, text: &mut String) {
        let mut spans = secrets_in(text);
        // A quotation of the command may be cut in mid-secret, before the `@` that would tell.
        for (cut, _) in text.match_indices('…').take(LEARNED_LIMIT) {
            for secret in &self.learned {
                let mut starts =
                    (4..secret.len().min(256)).rev().filter_map(|end| secret.get(..end));
                spans.extend(
                    starts
                        .find(|start| text[..cut].ends_with(start))
                        .map(|start| cut - start.len()..cut),
                );
            }
        }
        self.mask(text, spans);
    }

    fn mask(&self, text: &mut String, mut spans: Spans) {
        let is_distinctive = |secret: &&String| {
            secret.len() >= DISTINCTIVE_LENGTH
                && !secret.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        for secret in self.learned.iter().filter(is_distinctive) {
            spans.extend(text.match_indices(secret).map(|(at, _)| at..at + secret.len()));
        }
        if spans.is_empty() && text.len() <= TEXT_LIMIT {
            return;
        }
        spans.sort_by_key(|span| span.start);
        let (mut masked, mut done) = (String::new(), None);
        for span in spans {
            if done.is_none_or(|done| span.start > done) {
                masked += &text[done.unwrap_or(0)
                    ..text.floor_char_boundary(span.start).max(done.unwrap_or(0))];
                masked += MASK;
            }
            done = done.max(Some(text.ceil_char_boundary(span.end)));
        }
        masked += &text[done.unwrap_or(0)..];
        *text = shorten(&masked, TEXT_LIMIT).into();
    }
}

fn secrets_in(text: &str) -> Spans {
    let mut spans = Spans::new();
    names::scan(text, &mut spans);
    shapes::scan(text, &mut spans);
    context::scan(text, &mut spans);
    spans.retain(|span| !span.is_empty());
    spans
}

/// The maximal runs of bytes that `belongs` accepts, with where each starts. `belongs` must treat
/// all bytes beyond ASCII alike.
fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(text, end, |byte| !belongs(byte));
        end = skip(text, start, &belongs);
        (start < end).then(|| (start, &text[start..end]))
    })
}

/// The position of the first byte from `start` on that `accepts` refuses.
fn skip(text: &str, start: usize, accepts: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(start..).unwrap_or_default();
    start + rest.iter().take_while(|&&byte| accepts(byte)).count()
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
