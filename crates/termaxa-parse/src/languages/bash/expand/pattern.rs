//! Shell patterns, matched by sets of positions so that none takes exponential time.

use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};
use crate::reader::{Reader, cost};

const SPECIAL: [char; 14] = ['\\', '*', '?', '[', ']', '(', ')', '|', '!', '^', '-', '<', '~', '#'];
/// Past these sizes a match is left undecided.
const MAX_LENGTH: usize = 1024;
const MAX_DEPTH: usize = 3;

/// A pattern in which a backslash quotes the next character.
pub(crate) struct Pattern(Vec<Element>);

enum Element {
    Literal(char),
    /// `?`.
    AnyCharacter,
    /// `*`.
    AnyText,
    /// `[a-z]`.
    Class {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
    /// `?(…)`, `*(…)`, `+(…)`, `@(…)` or `!(…)`.
    Group(char, Vec<Pattern>),
}

/// Appends text that matches only itself.
pub(crate) fn push_literal(pattern: &mut String, text: &str) {
    if !text.contains(SPECIAL) {
        return pattern.push_str(text);
    }
    for c in text.chars() {
        if SPECIAL.contains(&c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
}

/// Each character, and whether it is quoted.
pub(super) fn characters(pattern: &str) -> impl Iterator<Item = (char, Quoting)> {
    let mut chars = pattern.chars();
    std::iter::from_fn(move || match chars.next()? {
        '\\' => Some((chars.next().unwrap_or('\\'), Quoted)),
        c => Some((c, Unquoted)),
    })
}

/// The text of a pattern, with nothing in it taken for a wildcard.
pub(super) fn spelling(pattern: &str) -> String {
    characters(pattern).map(|(c, _)| c).collect()
}

/// Whether a pattern has a wildcard in it.
pub(crate) fn is_glob(pattern: &str) -> bool {
    let mut in_class = false;
    let mut previous = ' ';
    for (c, quoting) in characters(pattern) {
        if quoting == Quoted {
            continue;
        }
        match c {
            '*' | '?' => return true,
            '[' => in_class = true,
            ']' if in_class => return true,
            '(' if "+@!".contains(previous) => return true,
            _ => {}
        }
        previous = c;
    }
    false
}

impl Pattern {
    /// Parses a pattern, unless it is too long or too deep, or leaves a group open.
    pub(crate) fn new(pattern: &str) -> Option<Self> {
        if pattern.len() > MAX_LENGTH {
            return None;
        }
        let characters: Vec<_> = characters(pattern).collect();
        Self::parse(&characters, 0)
    }

    fn parse(mut rest: &[(char, Quoting)], depth: usize) -> Option<Self> {
        let mut elements = Vec::new();
        while let [first, after @ ..] = rest {
            // Each arm gives an element, and how many characters it takes after the first.
            let (element, length) = match (*first, after) {
                (
                    (kind @ ('?' | '*' | '+' | '@' | '!'), Unquoted),
                    [('(', Unquoted), inside @ ..],
                ) => {
                    let (alternatives, length) = Self::parse_group(inside, depth + 1)?;
                    (Element::Group(kind, alternatives), length + 1)
                }
                (('*', Unquoted), _) => (Element::AnyText, 0),
                (('?', Unquoted), _) => (Element::AnyCharacter, 0),
                (('[', Unquoted), _) => class(after).unwrap_or((Element::Literal('['), 0)),
                ((c, _), _) => (Element::Literal(c), 0),
            };
            elements.push(element);
            rest = &after[length..];
        }
        Some(Self(elements))
    }

    /// The alternatives after a `(`, and their length with the closing `)`.
    fn parse_group(inside: &[(char, Quoting)], depth: usize) -> Option<(Vec<Self>, usize)> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let mut alternatives = Vec::new();
        let mut start = 0;
        let mut open_groups = 0;
        for (at, character) in inside.iter().enumerate() {
            match character {
                ('(', Unquoted) => open_groups += 1,
                (')', Unquoted) if open_groups > 0 => open_groups -= 1,
                (end @ (')' | '|'), Unquoted) if open_groups == 0 => {
                    alternatives.push(Self::parse(&inside[start..at], depth)?);
                    start = at + 1;
                    if *end == ')' {
                        return Some((alternatives, start));
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Whether all of `text` matches, unless that is too costly to find out.
    pub(crate) fn matches(&self, reader: &mut Reader<'_>, text: &str) -> Option<bool> {
        let text: Vec<_> = text.chars().take(MAX_LENGTH + 1).collect();
        self.matching_lengths(reader, &text)?.last().copied()
    }

    /// For each length from 0, whether that much of the start of `text` matches.
    pub(super) fn matching_lengths(
        &self,
        reader: &mut Reader<'_>,
        text: &[char],
    ) -> Option<Vec<bool>> {
        if text.len() > MAX_LENGTH {
            return None;
        }
        let is_affordable = reader.spend(1 + text.len() * self.0.len() / cost::BYTES_MATCHED);
        if !is_affordable {
            return None;
        }
        let mut reached = vec![false; text.len() + 1];
        reached[0] = true;
        for element in &self.0 {
            reached = element.advance(reader, text, &reached)?;
        }
        Some(reached)
    }
}

impl Element {
    /// The positions in `text` at which this element can end, given those at which it can start.
    fn advance(
        &self,
        reader: &mut Reader<'_>,
        text: &[char],
        starts: &[bool],
    ) -> Option<Vec<bool>> {
        let mut ends = vec![false; starts.len()];
        match self {
            Self::AnyText => {
                if let Some(first) = starts.iter().position(|&is_start| is_start) {
                    ends[first..].fill(true);
                }
            }
            Self::Group(kind, alternatives) => {
                let repeats = matches!(kind, '*' | '+');
                for at in 0..starts.len() {
                    // A group that repeats can start again wherever it has ended.
                    if starts[at] || (repeats && ends[at]) {
                        let lengths = group_lengths(reader, *kind, alternatives, &text[at..])?;
                        mark(&mut ends[at..], &lengths);
                    }
                }
            }
            _ => {
                for (at, &c) in text.iter().enumerate() {
                    ends[at + 1] = starts[at] && self.accepts(c);
                }
            }
        }
        Some(ends)
    }

    /// Whether an element of one character matches `c`.
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Literal(own) => *own == c,
            Self::Class { negated, ranges } => {
                ranges.iter().any(|(from, to)| (*from..=*to).contains(&c)) != *negated
            }
            Self::AnyCharacter => true,
            Self::AnyText | Self::Group(..) => false,
        }
    }
}

/// For each length from 0, whether one round of a group matches that much of `text`.
fn group_lengths(
    reader: &mut Reader<'_>,
    kind: char,
    alternatives: &[Pattern],
    text: &[char],
) -> Option<Vec<bool>> {
    let mut lengths = vec![false; text.len() + 1];
    for alternative in alternatives {
        mark(&mut lengths, &alternative.matching_lengths(reader, text)?);
    }
    match kind {
        '?' | '*' => lengths[0] = true,
        '!' => {
            for matches in &mut lengths {
                *matches = !*matches;
            }
        }
        _ => {}
    }
    Some(lengths)
}

/// Adds the positions in `more` to those in `positions`.
fn mark(positions: &mut [bool], more: &[bool]) {
    for (position, is_marked) in positions.iter_mut().zip(more) {
        *position |= is_marked;
    }
}

/// The class after a `[`, and its length with the closing `]`.
fn class(inside: &[(char, Quoting)]) -> Option<(Element, usize)> {
    let negated = matches!(inside.first()?, ('!' | '^', Unquoted));
    let mut ranges = Vec::new();
    let mut at = if negated { 1 } else { 0 };
    loop {
        match inside.get(at..)? {
            // A `]` that comes first is a member of the class.
            [(']', Unquoted), ..] if !ranges.is_empty() => {
                return Some((Element::Class { negated, ranges }, at + 1));
            }
            [('[', Unquoted), (':', _), rest @ ..] if rest.contains(&(':', Unquoted)) => {
                let name: String = rest.iter().map(|(c, _)| *c).take_while(|&c| c != ':').collect();
                ranges.extend_from_slice(named_class(&name));
                at += name.chars().count() + "[::]".len();
            }
            [(from, _), ('-', Unquoted), to, ..] if *to != (']', Unquoted) => {
                ranges.push((*from, to.0));
                at += 3;
            }
            [(c, _), ..] => {
                ranges.push((*c, *c));
                at += 1;
            }
            [] => return None,
        }
    }
}

fn named_class(name: &str) -> &'static [(char, char)] {
    match name {
        "digit" => &[('0', '9')],
        "upper" => &[('A', 'Z')],
        "lower" => &[('a', 'z')],
        "alpha" => &[('a', 'z'), ('A', 'Z')],
        "alnum" => &[('a', 'z'), ('A', 'Z'), ('0', '9')],
        "xdigit" => &[('a', 'f'), ('A', 'F'), ('0', '9')],
        "space" => &[('\t', '\r'), (' ', ' ')],
        "blank" => &[('\t', '\t'), (' ', ' ')],
        "punct" => &[('!', '/'), (':', '@'), ('[', '`'), ('{', '~')],
        "cntrl" => &[('\0', '\x1f')],
        _ => &[(' ', char::MAX)],
    }
}
