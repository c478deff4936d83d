//! Shell patterns, matched by sets of positions so that none takes exponential time.

use crate::reader::Reader;

const SPECIAL: [char; 11] = ['\\', '*', '?', '[', ']', '(', ')', '|', '!', '^', '-'];
/// Past these sizes a match is left undecided.
const LONGEST: usize = 1024;
const DEEPEST: usize = 3;

/// A pattern in which a backslash quotes the next character.
pub(crate) struct Pattern(Vec<Element>);

enum Element {
    Literal(char),
    Any,
    Run,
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
pub(super) fn characters(pattern: &str) -> impl Iterator<Item = (char, bool)> {
    let mut chars = pattern.chars();
    std::iter::from_fn(move || match chars.next()? {
        '\\' => Some((chars.next().unwrap_or('\\'), true)),
        c => Some((c, false)),
    })
}

pub(crate) fn is_glob(pattern: &str) -> bool {
    let (mut in_class, mut previous) = (false, ' ');
    characters(pattern).filter(|(_, quoted)| !quoted).any(|(c, _)| {
        in_class |= c == '[';
        let opens_group = c == '(' && "+@!".contains(previous);
        previous = c;
        c == '*' || c == '?' || c == ']' && in_class || opens_group
    })
}

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Option<Self> {
        (pattern.len() <= LONGEST)
            .then(|| Self::parse(&characters(pattern).collect::<Vec<_>>(), 0))?
    }

    fn parse(mut rest: &[(char, bool)], depth: usize) -> Option<Self> {
        let mut elements = Vec::new();
        while let [(c, quoted), after @ ..] = rest {
            let (element, length) = match (c, after) {
                _ if *quoted => (Element::Literal(*c), 0),
                ('?' | '*' | '+' | '@' | '!', [('(', false), inside @ ..]) => {
                    let (options, length) = Self::group(inside, depth + 1)?;
                    (Element::Group(*c, options), length + 1)
                }
                ('*', _) => (Element::Run, 0),
                ('?', _) => (Element::Any, 0),
                ('[', _) => class(after).unwrap_or((Element::Literal('['), 0)),
                _ => (Element::Literal(*c), 0),
            };
            elements.push(element);
            rest = &after[length..];
        }
        (depth < DEEPEST).then_some(Self(elements))
    }

    fn group(inside: &[(char, bool)], depth: usize) -> Option<(Vec<Self>, usize)> {
        let (mut options, mut start, mut open) = (Vec::new(), 0, 0);
        for (at, character) in inside.iter().enumerate().filter(|_| depth < DEEPEST) {
            match character {
                ('(', false) => open += 1,
                (')', false) if open > 0 => open -= 1,
                (end @ (')' | '|'), false) if open == 0 => {
                    options.push(Self::parse(&inside[start..at], depth)?);
                    start = at + 1;
                    if *end == ')' {
                        return Some((options, start));
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Whether all of `text` matches, unless that is too costly to find out.
    pub(crate) fn matches(&self, reader: &mut Reader<'_>, text: &str) -> Option<bool> {
        let text: Vec<_> = text.chars().take(LONGEST + 1).collect();
        self.ends(reader, &text)?.last().copied()
    }

    /// For each length from 0, whether that much of the start of `text` matches.
    pub(super) fn ends(&self, reader: &mut Reader<'_>, text: &[char]) -> Option<Vec<bool>> {
        if text.len() > LONGEST || !reader.spend(1 + text.len() * self.0.len() / 8) {
            return None;
        }
        let mut reached = vec![false; text.len() + 1];
        reached[0] = true;
        for element in &self.0 {
            let mut next = vec![false; reached.len()];
            for at in 0..reached.len() {
                match element {
                    Element::Run => next[at] = reached[at] || at > 0 && next[at - 1],
                    Element::Group(kind, options)
                        if reached[at] || next[at] && "*+".contains(*kind) =>
                    {
                        let mut any = vec![false; reached.len() - at];
                        for option in options {
                            any.iter_mut()
                                .zip(option.ends(reader, &text[at..])?)
                                .for_each(|(all, one)| *all |= one);
                        }
                        any[0] |= "?*".contains(*kind);
                        next[at..]
                            .iter_mut()
                            .zip(any)
                            .for_each(|(next, any)| *next |= any != (*kind == '!'));
                    }
                    _ if reached[at] && text.get(at).is_some_and(|&c| element.accepts(c)) => {
                        next[at + 1] = true
                    }
                    _ => {}
                }
            }
            reached = next;
        }
        Some(reached)
    }
}

impl Element {
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Literal(own) => *own == c,
            Self::Class { negated, ranges } => {
                ranges.iter().any(|(from, to)| (*from..=*to).contains(&c)) != *negated
            }
            Self::Any => true,
            Self::Run | Self::Group(..) => false,
        }
    }
}

/// The class after a `[`, and its length.
fn class(inside: &[(char, bool)]) -> Option<(Element, usize)> {
    let negated = matches!(inside.first()?, ('!' | '^', false));
    let (mut ranges, mut at) = (Vec::new(), usize::from(negated));
    loop {
        at += match inside.get(at..)? {
            [(']', false), ..] if !ranges.is_empty() => {
                return Some((Element::Class { negated, ranges }, at + 1));
            }
            [('[', false), (':', _), rest @ ..] if rest.contains(&(':', false)) => {
                let name: String = rest.iter().map(|(c, _)| *c).take_while(|&c| c != ':').collect();
                ranges.extend_from_slice(named_class(&name));
                name.chars().count() + 4
            }
            [(from, _), ('-', false), to, ..] if *to != (']', false) => {
                ranges.push((*from, to.0));
                3
            }
            [(c, _), ..] => {
                ranges.push((*c, *c));
                1
            }
            [] => return None,
        };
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
