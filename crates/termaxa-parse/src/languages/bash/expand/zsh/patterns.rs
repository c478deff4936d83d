//! zsh's patterns, rewritten as the extended patterns of bash that match the same.

use enumset::EnumSet;

use crate::languages::bash::expand::pattern::{characters, push_literal};
use crate::languages::bash::state::Setting;
use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};

/// The most numbers that `<1-9>` is spelt out to. A wider range is taken to match any number.
const MAX_RANGE: u64 = 64;

/// The pattern that means to bash what `pattern` means to zsh. A `~` is left for the caller.
pub(crate) fn translate(pattern: &str, settings: EnumSet<Setting>) -> String {
    if !pattern.contains(['(', '<', '^', '#']) {
        return pattern.to_owned();
    }
    let characters: Vec<_> = characters(pattern).collect();
    let mut translation = Translation::default();
    let mut rest = &characters[..];
    while let [(c, quoting), after @ ..] = rest {
        rest = after;
        let is_extended = settings.contains(Setting::ExtendedGlob);
        match (*c, *quoting) {
            (c, Quoted) => {
                translation.start_element();
                push_literal(&mut translation.text, c.encode_utf8(&mut [0; 4]));
            }
            ('[', _) => rest = translation.class(rest),
            ('<', _) => rest = translation.numeric_range(rest),
            ('(', _) => translation.open_group(),
            (')', _) => translation.close_group(),
            ('^', _) if is_extended => translation.negate_rest(),
            ('#', _) if is_extended => {
                let at_least_once = rest.strip_prefix(&[('#', Unquoted)]);
                translation.repeat_element(if at_least_once.is_some() { '+' } else { '*' });
                rest = at_least_once.unwrap_or(rest);
            }
            (c, _) => {
                if matches!(c, '/' | '|') {
                    translation.close_negation();
                }
                translation.start_element();
                translation.text.push(c);
            }
        }
    }
    translation.close_negation();
    translation.text
}

type Characters<'a> = &'a [(char, Quoting)];

#[derive(Default)]
struct Translation {
    text: String,
    /// Where the last element starts, which a `#` repeats.
    element: usize,
    /// Where each open group starts.
    groups: Vec<usize>,
    /// How many groups were open at the `^` that has not ended yet.
    negation: Option<usize>,
}

impl Translation {
    fn start_element(&mut self) {
        self.element = self.text.len();
    }

    fn open_group(&mut self) {
        self.groups.push(self.text.len());
        self.text += "@(";
    }

    fn close_group(&mut self) {
        self.close_negation();
        self.element = self.groups.pop().unwrap_or(self.text.len());
        self.text.push(')');
    }

    /// A `^` negates all that follows it in its name or its alternative.
    fn negate_rest(&mut self) {
        if self.negation.is_none() {
            self.negation = Some(self.groups.len());
            self.text += "!(";
            self.start_element();
        }
    }

    fn close_negation(&mut self) {
        if self.negation == Some(self.groups.len()) {
            self.negation = None;
            self.text.push(')');
        }
    }

    fn repeat_element(&mut self, kind: char) {
        let element = self.text.split_off(self.element);
        self.text += &format!("{kind}({element})");
        self.start_element();
    }

    /// Copies a class, whose `[` has been taken, and gives what follows it.
    fn class<'a>(&mut self, inside: Characters<'a>) -> Characters<'a> {
        self.start_element();
        self.text.push('[');
        let end = inside.iter().position(|character| *character == (']', Unquoted));
        let (class, rest) = inside.split_at(end.map_or(inside.len(), |end| end + 1));
        for (c, quoting) in class {
            if *quoting == Quoted {
                self.text.push('\\');
            }
            self.text.push(*c);
        }
        rest
    }

    /// Rewrites `<1-9>`, whose `<` has been taken, and gives what follows it.
    fn numeric_range<'a>(&mut self, inside: Characters<'a>) -> Characters<'a> {
        self.start_element();
        let bounds: String = inside
            .iter()
            .map(|(c, _)| *c)
            .take_while(|c| c.is_ascii_digit() || *c == '-')
            .collect();
        let (Some((first, last)), Some(('>', _))) =
            (bounds.split_once('-'), inside.get(bounds.len()))
        else {
            self.text.push('<');
            return inside;
        };
        let first = first.parse::<u64>().unwrap_or(0);
        match last.parse::<u64>() {
            Ok(last) if last.saturating_sub(first) <= MAX_RANGE => {
                let numbers: Vec<_> = (first..=last).map(|number| number.to_string()).collect();
                self.text += &format!("*(0)@({})", numbers.join("|"));
            }
            _ => self.text += "+([0-9])",
        }
        &inside[bounds.len() + 1..]
    }
}
