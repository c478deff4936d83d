//! The qualifiers in brackets after a glob, as in `*(.)` and `*.log(Nm+7)`.
//!
//! Most only narrow the matches. Those that go by a file's type are worked out, and the others are
//! taken to let every match through. Two run code, and that is why all of them must be parsed.

use crate::Entry;
use crate::languages::bash::expand::pattern::{characters, spelling};
use crate::languages::bash::syntax::split_delimited;
use crate::languages::quotes::Quoting::Unquoted;

/// The qualifiers that are one character, and are not worked out.
const SIMPLE: &str = "F=p*%rwxAIERWXsStUGMTn";

#[derive(Default)]
pub(super) struct Qualifiers {
    /// `D`.
    pub(super) shows_hidden: bool,
    /// `N`: with no match, there is no word.
    pub(super) may_be_empty: bool,
    /// The commands of `e:…:` and `+name`, which run for each match.
    pub(super) commands: Vec<String>,
    /// What follows a colon.
    pub(super) modifiers: String,
    /// Each of `.`, `/` and `@` that is given, and whether a match must be of that type.
    types: Vec<(char, bool)>,
    /// A `,` or a `-` has made the types mean something that is not worked out.
    are_types_unclear: bool,
}

impl Qualifiers {
    /// Takes the qualifiers off the end of a pattern, if it has any.
    pub(super) fn split_off(pattern: &str) -> Option<(&str, Self)> {
        let mut open = None;
        let mut close = None;
        let mut at = 0;
        for (c, quoting) in characters(pattern) {
            match (c, quoting) {
                ('(', Unquoted) => open = Some(at),
                (')', Unquoted) if close < open => close = Some(at),
                // Brackets with alternatives in them are a group of patterns.
                ('|', Unquoted) => open = None,
                _ => {}
            }
            at += c.len_utf8() + if quoting == Unquoted { 0 } else { 1 };
        }
        let open = open.filter(|open| *open > 0)?;
        let close = close.filter(|close| close + 1 == pattern.len() && *close > open)?;
        let text = spelling(&pattern[open + 1..close]);
        Some((&pattern[..open], Self::parse(text.strip_prefix("#q").unwrap_or(&text))?))
    }

    fn parse(text: &str) -> Option<Self> {
        let mut qualifiers = Self::default();
        let mut is_wanted = true;
        let mut rest = text;
        while let Some(letter) = rest.chars().next() {
            rest = &rest[letter.len_utf8()..];
            match letter {
                '.' | '/' | '@' => qualifiers.types.push((letter, is_wanted)),
                '^' => is_wanted = !is_wanted,
                ',' | '-' => qualifiers.are_types_unclear = true,
                'D' => qualifiers.shows_hidden = true,
                'N' => qualifiers.may_be_empty = true,
                ':' => qualifiers.modifiers = std::mem::take(&mut rest).to_owned(),
                'e' | '+' => {
                    let (command, after) =
                        if letter == 'e' { split_delimited(rest)? } else { split_name(rest) };
                    qualifiers.commands.push(command.to_owned());
                    rest = after;
                }
                _ => rest = skip_argument(letter, rest)?,
            }
        }
        Some(qualifiers)
    }

    /// Whether a file of this type may be among the matches.
    pub(super) fn may_select(&self, entry: Option<&Entry>) -> bool {
        let own_type = match entry {
            Some(Entry::File { .. }) => '.',
            Some(Entry::Directory) => '/',
            Some(Entry::Symlink(_)) => '@',
            _ => return true,
        };
        self.are_types_unclear
            || self.types.iter().all(|(kind, is_wanted)| (*kind == own_type) == *is_wanted)
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    text.split_at(text.len() - rest.len())
}

/// What follows the argument of a qualifier that only narrows or sorts. `None` is no qualifier.
fn skip_argument(letter: char, text: &str) -> Option<&str> {
    let starts_with_number = text.starts_with(|c: char| c.is_ascii_digit() || "=+-?".contains(c));
    match letter {
        // An order may be given by code, which is then parsed as the qualifier that it looks like.
        'o' | 'O' if text.starts_with(['e', '+']) => Some(text),
        'o' | 'O' => text.get(1..),
        '[' => Some(text.split_once(']')?.1),
        'a' | 'm' | 'c' | 'L' => skip_number(text.trim_start_matches(char::is_alphabetic)),
        'l' | 'd' | 'Y' => skip_number(text),
        'u' | 'g' | 'f' if starts_with_number => skip_number(text),
        'u' | 'g' | 'f' | 'P' => Some(split_delimited(text)?.1),
        simple if SIMPLE.contains(simple) => Some(text),
        _ => None,
    }
}

fn skip_number(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(['=', '+', '-']).unwrap_or(text);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == '?');
    if rest.len() < digits.len() { Some(rest) } else { None }
}
