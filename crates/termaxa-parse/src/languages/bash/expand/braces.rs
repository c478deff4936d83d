//! Brace expansion: `{a,b}` and `{1..9}`.

use std::borrow::Cow;

use crate::languages::bash::syntax::Part;
use crate::limits;
use crate::model::word::NAME_HOLE;
use crate::reader::Reader;

/// The most numbers that a range is spelt out to. A longer one is one unknown number.
const MAX_RANGE: u64 = 200;
/// The most digits that a range's numbers are padded to.
const MAX_PADDING: usize = 32;
const PUNCTUATION: [char; 3] = ['{', ',', '}'];

/// A stretch of a word: unquoted text, or a part in which braces do not count.
#[derive(Clone)]
pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Part(&'a Part),
}

impl Piece<'_> {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Part(_) => "",
        }
    }
}

type Spelling<'a> = Vec<Piece<'a>>;

/// A pair of braces that expands, by the positions of its pieces.
struct Group<'a> {
    open: usize,
    close: usize,
    alternatives: Vec<Spelling<'a>>,
}

/// Every spelling of a word, in order, unless there are too many.
pub(super) fn expand<'a>(reader: &mut Reader<'_>, parts: &'a [Part]) -> Option<Vec<Spelling<'a>>> {
    let mut pending = vec![split_at_punctuation(parts)];
    let mut done = Vec::new();
    while let Some(pieces) = pending.pop() {
        let Some(Group { open, close, alternatives }) = first_group(&pieces) else {
            done.push(rejoin(pieces));
            continue;
        };
        if done.len() + pending.len() + alternatives.len() > limits::EXPANSION {
            return None;
        }
        let size: usize = pieces.iter().map(|piece| 8 + piece.text().len()).sum();
        let is_affordable = reader.spend(size * alternatives.len());
        if !is_affordable {
            return None;
        }
        // The first alternative goes on the stack last, so that it comes off first.
        for alternative in alternatives.iter().rev() {
            pending.push([&pieces[..open], alternative, &pieces[close + 1..]].concat());
        }
    }
    Some(done)
}

/// Makes each unquoted brace and comma a piece of its own.
fn split_at_punctuation(parts: &[Part]) -> Spelling<'_> {
    let mut pieces = Vec::new();
    for part in parts {
        let Part::Bare(text) = part else {
            pieces.push(Piece::Part(part));
            continue;
        };
        for stretch in text.split_inclusive(PUNCTUATION) {
            let (plain, mark) = stretch.split_at(stretch.trim_end_matches(PUNCTUATION).len());
            for text in [plain, mark] {
                if !text.is_empty() {
                    pieces.push(Piece::Text(text.into()));
                }
            }
        }
    }
    pieces
}

/// The leftmost pair of braces that expands.
fn first_group<'a>(pieces: &[Piece<'a>]) -> Option<Group<'a>> {
    let marks = marks_of_first_group(pieces)?;
    let open = *marks.first()?;
    let close = *marks.last()?;
    let has_commas = marks.len() > 2;
    let alternatives = if has_commas {
        marks.windows(2).map(|pair| pieces[pair[0] + 1..pair[1]].to_vec()).collect()
    } else {
        let items = range(pieces[open + 1].text())?;
        items.into_iter().map(|item| vec![Piece::Text(item.into())]).collect()
    };
    Some(Group { open, close, alternatives })
}

/// The positions of that group's opening brace, its commas and its closing brace.
fn marks_of_first_group(pieces: &[Piece<'_>]) -> Option<Vec<usize>> {
    let mut unclosed: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (at, piece) in pieces.iter().enumerate() {
        match piece.text() {
            "{" => unclosed.push(vec![at]),
            "," => {
                if let Some(marks) = unclosed.last_mut() {
                    marks.push(at);
                }
            }
            "}" => {
                let Some(mut marks) = unclosed.pop() else { continue };
                let open = marks[0];
                let has_commas = marks.len() > 1;
                let is_range = at == open + 2 && range(pieces[open + 1].text()).is_some();
                let is_leftmost = first.as_ref().is_none_or(|first| open < first[0]);
                if (has_commas || is_range) && is_leftmost {
                    marks.push(at);
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    first
}

/// The items of `1..9`, `a..z` or `01..20..2`, if `text` is such a range.
fn range(text: &str) -> Option<Vec<String>> {
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = i64::from(step.parse::<i32>().ok()?).abs().max(1);
    let letters = letter_code(from).zip(letter_code(to));
    let (start, end) = match letters {
        Some(codes) => codes,
        None => (from.parse().ok()?, to.parse().ok()?),
    };
    let steps = start.abs_diff(end) / step.unsigned_abs();
    if steps > MAX_RANGE {
        return Some(vec![NAME_HOLE.into()]);
    }

    let is_padded = has_leading_zero(from) || has_leading_zero(to);
    let width = if is_padded { from.len().max(to.len()).min(MAX_PADDING) } else { 0 };
    let step = if end < start { -step } else { step };
    let mut items = Vec::new();
    for index in 0..=steps.cast_signed() {
        let number = start + index * step;
        items.push(match u8::try_from(number) {
            Ok(code) if letters.is_some() => char::from(code).to_string(),
            _ => format!("{number:0width$}"),
        });
    }
    Some(items)
}

fn letter_code(text: &str) -> Option<i64> {
    match text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(i64::from(*letter)),
        _ => None,
    }
}

fn has_leading_zero(number: &str) -> bool {
    number.len() > 1 && number.trim_start_matches('-').starts_with('0')
}

/// Joins neighbouring pieces of text again.
fn rejoin(pieces: Spelling<'_>) -> Spelling<'_> {
    let mut joined: Spelling<'_> = Vec::new();
    for piece in pieces {
        match (joined.last_mut(), piece) {
            (Some(Piece::Text(last)), Piece::Text(text)) => last.to_mut().push_str(&text),
            (_, piece) => joined.push(piece),
        }
    }
    joined
}
