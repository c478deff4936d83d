//! Brace expansion: `{a,b}` and `{1..9}`.

use std::borrow::Cow;

use crate::languages::bash::syntax::Part;
use crate::limits;
use crate::model::word::NAME_HOLE;
use crate::reader::Reader;

/// The most numbers that a range is spelt out to. A longer one is one unknown number.
const RANGE: u64 = 200;

/// A stretch of a word: unquoted text, or a part in which braces do not count.
#[derive(Clone)]
pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Part(&'a Part),
}

type Spelling<'a> = Vec<Piece<'a>>;

/// Every spelling of a word, in order, unless there are too many.
pub(super) fn expand<'a>(reader: &mut Reader<'_>, parts: &'a [Part]) -> Option<Vec<Spelling<'a>>> {
    let mut pieces = Vec::new();
    for part in parts {
        let Part::Bare(text) = part else {
            pieces.push(Piece::Part(part));
            continue;
        };
        for stretch in text.split_inclusive(['{', ',', '}']) {
            let (plain, mark) = stretch.split_at(stretch.trim_end_matches(['{', ',', '}']).len());
            let both = [plain, mark].into_iter().filter(|text| !text.is_empty());
            pieces.extend(both.map(|text| Piece::Text(text.into())));
        }
    }
    let (mut pending, mut done) = (vec![pieces], Vec::new());
    while let Some(pieces) = pending.pop() {
        let Some((open, close, options)) = first_group(&pieces) else {
            done.push(rejoin(pieces));
            continue;
        };
        let size: usize = pieces.iter().map(|piece| 8 + text(piece).len()).sum();
        if done.len() + pending.len() + options.len() > limits::EXPANSION
            || !reader.spend(size * options.len())
        {
            return None;
        }
        pending.extend(
            options
                .iter()
                .rev()
                .map(|option| [&pieces[..open], option, &pieces[close + 1..]].concat()),
        );
    }
    Some(done)
}

fn text<'a>(piece: &'a Piece<'_>) -> &'a str {
    match piece {
        Piece::Text(text) => text,
        Piece::Part(_) => "",
    }
}

/// The leftmost pair of braces that expands, and what it expands to.
fn first_group<'a>(pieces: &[Piece<'a>]) -> Option<(usize, usize, Vec<Spelling<'a>>)> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (at, piece) in pieces.iter().enumerate() {
        match text(piece) {
            "{" => open.push(vec![at]),
            "," => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            "}" => {
                let Some(mut marks) = open.pop() else { continue };
                let expands =
                    marks.len() > 1 || at == marks[0] + 2 && range(text(&pieces[at - 1])).is_some();
                if expands && first.as_ref().is_none_or(|first| marks[0] < first[0]) {
                    marks.push(at);
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let options = match marks[..] {
        [open, _] => range(text(&pieces[open + 1]))?
            .into_iter()
            .map(|item| vec![Piece::Text(item.into())])
            .collect(),
        _ => marks.windows(2).map(|pair| pieces[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some((marks[0], *marks.last()?, options))
}

fn range(text: &str) -> Option<Vec<String>> {
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = i64::from(step.parse::<i32>().ok()?).abs().max(1);
    let letter = |text: &str| match text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(i64::from(*letter)),
        _ => None,
    };
    let letters = letter(from).zip(letter(to));
    let (start, end) = letters.or_else(|| from.parse().ok().zip(to.parse().ok()))?;
    let count = start.abs_diff(end) / step.unsigned_abs();
    if count > RANGE {
        return Some(vec![NAME_HOLE.into()]);
    }
    let is_padded =
        [from, to].iter().any(|end| end.len() > 1 && end.trim_start_matches('-').starts_with('0'));
    let width = if is_padded { from.len().max(to.len()).min(32) } else { 0 };
    let step = if end < start { -step } else { step };
    let spell = |number: i64| match u8::try_from(number) {
        Ok(letter) if letters.is_some() => char::from(letter).to_string(),
        _ => format!("{number:0width$}"),
    };
    Some((0..=count.cast_signed()).map(|index| spell(start + index * step)).collect())
}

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
