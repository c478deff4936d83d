//! The syntax that zsh has and bash does not.

mod compound;
mod parameters;

pub(crate) use parameters::split_delimited;

use super::{Parser, Part, Result, Token};

impl Parser {
    /// Whether a `(` comes next that is part of a word: a group of patterns, or glob qualifiers.
    /// An empty pair defines a function.
    pub(super) fn sees_zsh_group(&self) -> bool {
        self.is_zsh() && self.sees("(") && !self.sees_empty_brackets()
    }

    /// Whether a pattern that starts with a bracket follows the `previous` token of a `[[ … ]]`.
    pub(super) fn sees_zsh_pattern_after(&self, previous: Option<&Token>) -> bool {
        let follows_comparison = matches!(previous.and_then(Token::bare), Some("=" | "==" | "!="));
        follows_comparison && (self.sees_zsh_group() || self.numeric_range_length().is_some())
    }

    /// The length of the pattern such as `<1-9>` or `<->` that comes next, if one does.
    pub(super) fn numeric_range_length(&self) -> Option<usize> {
        if !self.is_zsh() {
            return None;
        }
        let is_digit = |c: char| c.is_ascii_digit();
        let after_start = self.rest().strip_prefix('<')?.trim_start_matches(is_digit);
        let after_end = after_start.strip_prefix('-')?.trim_start_matches(is_digit);
        Some(self.rest().len() - after_end.strip_prefix('>')?.len())
    }

    /// The `=(…)` or the numeric range that comes next in a word, `before` being its parts so far.
    pub(super) fn zsh_word_part(&mut self, before: &[Part]) -> Result<Option<Part>> {
        if before.is_empty() && self.eat("=(") {
            return Ok(Some(Part::Process { list: self.substitution()?, is_written_to: false }));
        }
        let Some(length) = self.numeric_range_length() else { return Ok(None) };
        let range = self.rest()[..length].to_owned();
        self.at += length;
        Ok(Some(Part::Bare(range)))
    }

    /// Whether the `}` that comes next closes a group of commands, as in `{ rm x}`, and not a brace
    /// that the word has opened.
    pub(super) fn sees_closing_brace_after(&self, before: &[Part]) -> bool {
        let has_opened_brace = |part: &Part| matches!(part, Part::Bare(text) if text.contains('{'));
        !before.is_empty() && self.sees_keyword("}") && !before.iter().any(has_opened_brace)
    }
}
