//! Words in the making, and word splitting.

use super::pattern;
use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};
use crate::model::word::{HOLE, is_hole};

/// One word, before it is matched against files.
#[derive(Default)]
pub(crate) struct Field {
    pub(crate) text: String,
    /// The same text as a pattern, with a backslash before whatever was quoted.
    pub(crate) pattern: String,
    /// It counts as a word: it has text, or quotes around none.
    is_kept: bool,
}

/// Whether the wildcards in the result of an expansion match files. In zsh they usually do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wildcards {
    Active,
    Literal,
}

/// The words that one token has expanded to so far.
#[derive(Default)]
pub(super) struct Fields {
    pub(super) done: Vec<Field>,
    pub(super) current: Field,
    /// Unquoted expansions are split into words.
    pub(super) splits: bool,
}

impl Fields {
    pub(super) fn splitting() -> Self {
        Self { splits: true, ..Self::default() }
    }

    pub(super) fn push(&mut self, text: &str, quoting: Quoting) {
        if quoting == Quoted || !text.is_empty() {
            self.keep_current();
        }
        self.current.text.push_str(text);
        match quoting {
            Quoted => pattern::push_literal(&mut self.current.pattern, text),
            Unquoted => self.current.pattern.push_str(text),
        }
    }

    /// Makes the current field a word even if it stays empty.
    pub(super) fn keep_current(&mut self) {
        self.current.is_kept = true;
    }

    pub(super) fn end_field(&mut self) {
        let field = std::mem::take(&mut self.current);
        if field.is_kept {
            self.done.push(field);
        }
    }

    /// Pushes an unquoted value, and starts a new field at each of `separators`.
    pub(super) fn push_split(&mut self, text: &str, separators: &str, wildcards: Wildcards) {
        if separators.contains(is_hole) {
            return self.push(&HOLE.to_string(), Unquoted);
        }
        let mut blank_ended_word = false;
        for stretch in text.split_inclusive(|c| separators.contains(c)) {
            let Some(word) = stretch.strip_suffix(|c| separators.contains(c)) else {
                return self.push_value(stretch, wildcards);
            };
            self.push_value(word, wildcards);
            // Blanks run together. Any other separator ends a field even if that is empty, unless
            // blanks have just ended one: `a::b` has three fields, and `a : b` two.
            if stretch.ends_with([' ', '\t', '\n']) {
                blank_ended_word |= self.current.is_kept;
            } else {
                self.current.is_kept |= !blank_ended_word;
                blank_ended_word = false;
            }
            self.end_field();
        }
    }

    /// Pushes an unquoted value, in which a backslash is only a backslash.
    pub(super) fn push_value(&mut self, text: &str, wildcards: Wildcards) {
        if wildcards == Wildcards::Literal && !text.is_empty() {
            return self.push(text, Quoted);
        }
        for (at, piece) in text.split('\\').enumerate() {
            if at > 0 {
                self.push("\\", Quoted);
            }
            self.push(piece, Unquoted);
        }
    }
}
