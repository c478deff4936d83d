//! Whether a statement runs, by the conditions around it. Blocks are told by their indentation.

use std::ops::Range;

use super::Config;
use super::expression::Cursor;
use super::tokens::Language;
use crate::programs::databases::locate::Search;

/// One line of a chain of `if`, `else if` and `else`.
struct Branch {
    /// Where its condition starts, if it has one.
    condition: Option<usize>,
    is_first: bool,
}

impl Config {
    /// Whether the statement at `at` has run by the time that position `later` is reached.
    pub(super) fn runs_before(
        &self,
        at: usize,
        later: usize,
        search: &mut Search<'_, '_>,
    ) -> Option<bool> {
        let around_later = self.headers(later, search);
        let shared = self.headers(at, search).into_iter().find(|it| around_later.contains(it));
        self.runs(at, shared.map_or(0, |header| header + 1), search)
    }

    /// Whether the statement at `at` runs, by the blocks that open from position `start` on.
    pub(super) fn runs(
        &self,
        at: usize,
        start: usize,
        search: &mut Search<'_, '_>,
    ) -> Option<bool> {
        let mut headers = self.headers(at, search);
        let line = self.line_of(at);
        let mut runs = Some(true);
        if line < at && self.branch_at(line).is_some() {
            // With two branches on one line, there is no telling which of them this is in.
            if self.tokens[line..at].iter().skip(2).any(|token| token.is("else")) {
                runs = None;
            } else {
                headers.push(line);
            }
        }
        for header in headers.into_iter().filter(|&header| header >= start) {
            match self.is_taken(header, search) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => runs = None,
            }
        }
        runs
    }

    /// The tokens from `start` to the end of the block that the line of `header` opens.
    pub(super) fn block(&self, header: usize, start: usize) -> Range<usize> {
        let indent = self.tokens[header].indent;
        let is_outside = |&at: &usize| {
            let token = &self.tokens[at];
            token.starts_line && token.indent <= indent
        };
        start..(start..self.tokens.len()).find(is_outside).unwrap_or(self.tokens.len())
    }

    fn line_of(&self, at: usize) -> usize {
        self.tokens[..=at].iter().rposition(|token| token.starts_line).unwrap_or(0)
    }

    /// The start of each line that opens a block around `at`, from the innermost on.
    fn headers(&self, at: usize, search: &mut Search<'_, '_>) -> Vec<usize> {
        let mut headers = Vec::new();
        let mut indent = self.tokens.get(at).map_or(0, |token| token.indent);
        search.spend(at / 64);
        for position in (0..at).rev() {
            if indent == 0 {
                break;
            }
            let token = &self.tokens[position];
            if token.starts_line && token.indent < indent {
                headers.push(position);
                indent = token.indent;
            }
        }
        headers
    }

    /// Whether the block under a line runs: its own condition holds, and no earlier one of its chain.
    fn is_taken(&self, header: usize, search: &mut Search<'_, '_>) -> Option<bool> {
        let mut line = header;
        let mut is_taken = Some(true);
        while search.spend(1) {
            let branch = self.branch_at(line)?;
            if let Some(start) = branch.condition {
                let holds = Cursor::new(self, start, search).condition();
                match holds {
                    Some(holds) if holds != (line == header) => return Some(false),
                    Some(_) => {}
                    None => is_taken = None,
                }
            }
            if branch.is_first {
                return is_taken;
            }
            line = self.line_above(line)?;
        }
        None
    }

    /// The nearest line above that is no deeper, and is more than a closing brace.
    fn line_above(&self, line: usize) -> Option<usize> {
        (0..line).rev().find(|&at| {
            let token = &self.tokens[at];
            let only_closes = token.is("}") && self.tokens[at + 1].starts_line;
            token.starts_line && token.indent <= self.tokens[line].indent && !only_closes
        })
    }

    fn branch_at(&self, line: usize) -> Option<Branch> {
        if self.language == Language::Ruby {
            return None;
        }
        let at = line + usize::from(self.is_at(line, "}"));
        let condition = if self.is_at(at, "if") || self.is_at(at, "elif") {
            Some(at + 1)
        } else if !self.is_at(at, "else") {
            return None;
        } else if self.is_at(at + 1, "if") {
            Some(at + 2)
        } else {
            None
        };
        Some(Branch { condition, is_first: self.is_at(at, "if") })
    }
}
