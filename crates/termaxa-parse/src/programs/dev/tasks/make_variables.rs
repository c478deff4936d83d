//! make's variables and text functions. What cannot be worked out becomes a hole.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crate::Word;
use crate::model::word::HOLE;
use crate::reader::Scope;

/// The deepest that variables refer to one another.
const MAX_DEPTH: usize = 16;
/// The most text that all expansions yield together, since each level can double it.
const MAX_BYTES: usize = 8 << 20;

/// The names and values of automatic variables such as `$@`, or of a `call`'s arguments.
type Locals<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
pub(super) struct Variables {
    values: BTreeMap<String, String>,
    /// Set on the command line, which a makefile cannot change.
    fixed: BTreeSet<String>,
    /// How much of [`MAX_BYTES`] is used up.
    spent: Cell<usize>,
}

impl Variables {
    pub(super) fn new(scope: &Scope) -> Self {
        let directory = scope.directory.text();
        let built_in = [
            ("MAKE", "make"),
            ("RM", "rm -f"),
            ("CC", "cc"),
            ("CXX", "c++"),
            ("DESTDIR", ""),
            ("HOME", "${HOME}"),
            ("CURDIR", directory),
            ("PWD", directory),
        ];
        let exported = scope.environment.iter().map(|(name, value)| (name.as_str(), value.text()));
        let values = built_in.into_iter().chain(exported);
        let values = values.map(|(name, value)| (name.to_owned(), value.replace('$', "$$")));
        Self { values: values.collect(), ..Self::default() }
    }

    pub(super) fn set_from_command_line(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), value.to_owned());
        self.fixed.insert(name.to_owned());
    }

    /// `left` is what stands before the `=`, with the rest of the operator: `CFLAGS +`.
    pub(super) fn assign(&mut self, left: &str, value: &str) {
        let name = left.trim_end_matches([':', '+', '?', '!']).trim();
        if self.fixed.contains(name) {
            return;
        }
        let value = match (left.chars().last(), self.values.get_mut(name)) {
            (Some('?'), Some(_)) => return,
            (Some('+'), Some(old)) => return old.extend([" ", value]),
            (Some(':'), _) => self.expand(value).replace('$', "$$"),
            (Some('!'), _) => HOLE.to_string(),
            _ => value.to_owned(),
        };
        self.values.insert(name.to_owned(), value);
    }

    pub(super) fn value(&self, name: &str) -> Option<String> {
        self.values.get(name).map(|value| self.expand(value))
    }

    pub(super) fn expand(&self, text: &str) -> String {
        self.expand_at(text, &[], 0)
    }

    /// A line of a recipe. An unset variable at its start is an empty switch, like `$(Q)`.
    pub(super) fn command(&self, line: &str, automatic: Locals<'_>) -> String {
        if let Some(reference) = line.strip_prefix("$(")
            && let Some((name, rest)) = reference.split_once(')')
            && rest.starts_with(char::is_alphabetic)
            && !self.values.contains_key(name)
        {
            return self.expand_at(rest, automatic, 0);
        }
        self.expand_at(line, automatic, 0)
    }

    fn expand_at(&self, text: &str, locals: Locals<'_>, depth: usize) -> String {
        self.spent.set(self.spent.get() + text.len() + 1);
        if depth > MAX_DEPTH {
            return HOLE.to_string();
        }
        let mut done = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            done += before;
            let (reference, after) = match after.chars().next() {
                Some('(') => split_outside(&after[1..], ')').unwrap_or((after, "")),
                Some('{') => split_outside(&after[1..], '}').unwrap_or((after, "")),
                letter => after.split_at(letter.map_or(0, char::len_utf8)),
            };
            if reference == "$" {
                done.push('$');
            } else if self.spent.get() > MAX_BYTES {
                done.push(HOLE);
            } else {
                let value = self.reference(reference, locals, depth + 1);
                self.spent.set(self.spent.get() + value.len());
                done += &value;
            }
            rest = after;
        }
        done + rest
    }

    /// The value of what is inside `$(…)`: a function call, `NAME:from=to`, or a name.
    fn reference(&self, inside: &str, locals: Locals<'_>, depth: usize) -> String {
        let expand = |text: &str| self.expand_at(text, locals, depth);
        if let Some((function, mut rest)) = split_outside(inside, ' ') {
            let mut arguments = Vec::new();
            while let Some((argument, more)) = split_outside(rest, ',') {
                arguments.push(expand(argument));
                rest = more;
            }
            arguments.push(expand(rest));
            let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
            return self.call(function, &arguments, depth);
        }
        let name = expand(inside);
        if let Some((name, change)) = name.split_once(':')
            && let Some((from, to)) = change.split_once('=')
        {
            let stem = if from.contains('%') { "" } else { "%" };
            let words = self.reference(name, locals, depth + 1);
            return substitute(&format!("{stem}{from}"), &format!("{stem}{to}"), &words);
        }
        match (locals.iter().find(|(local, _)| *local == name), self.values.get(&name)) {
            (Some((_, value)), _) => (*value).to_owned(),
            (None, Some(value)) => expand(value),
            (None, None) => Word::inherited(&name).text().to_owned(),
        }
    }

    fn call(&self, function: &str, arguments: &[&str], depth: usize) -> String {
        match (function, arguments) {
            ("wildcard" | "strip" | "sort" | "abspath" | "realpath", [text]) => {
                text.trim().to_owned()
            }
            ("shell", ["pwd"]) => self.reference("CURDIR", &[], depth),
            ("info" | "warning" | "error" | "eval", _) => String::new(),
            ("patsubst", [from, to, words]) => substitute(from.trim(), to.trim(), words),
            ("addprefix", [prefix, words]) => {
                substitute("%", &format!("{}%", prefix.trim()), words)
            }
            ("addsuffix", [suffix, words]) => {
                substitute("%", &format!("%{}", suffix.trim()), words)
            }
            ("call", [name, given @ ..]) if let Some(body) = self.values.get(name.trim()) => {
                let numbered = ["1", "2", "3", "4", "5"].into_iter().zip(given.iter().copied());
                self.expand_at(body, &numbered.collect::<Vec<_>>(), depth)
            }
            _ => HOLE.to_string(),
        }
    }
}

/// Rewrites each word that fits `from`, where `%` is the stem.
fn substitute(from: &str, to: &str, words: &str) -> String {
    if to.len().saturating_mul(words.len()) > MAX_BYTES {
        return HOLE.to_string();
    }
    let (head, tail) = from.split_once('%').unwrap_or((from, ""));
    let mut rewritten = Vec::new();
    for word in words.split_whitespace() {
        rewritten.push(match word.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)) {
            Some(stem) => to.replacen('%', stem, 1),
            // A word that is not known may fit.
            None if word.contains(HOLE) => to.replacen('%', word, 1),
            None => word.to_owned(),
        });
    }
    rewritten.join(" ")
}

/// Splits at the first `separator` that is outside all brackets.
pub(super) fn split_outside(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        if c == separator && depth == 0 {
            return Some((&text[..at], &text[at + 1..]));
        }
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
