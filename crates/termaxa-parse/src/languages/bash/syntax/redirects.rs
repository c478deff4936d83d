//! Redirects and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::words::Context;
use super::{Open, Parser, Part, Redirect, Redirection, Result, name_length};
use crate::Cause;

/// Longer spellings come first.
const OPERATORS: [(&str, Open); 9] = [
    ("&>>", Open::Append),
    ("&>", Open::Write),
    (">>", Open::Append),
    (">|", Open::Write),
    (">&", Open::CopyOutput),
    (">", Open::Write),
    ("<>", Open::Update),
    ("<&", Open::CopyInput),
    ("<", Open::Read),
];

/// What zsh has besides. A `!` or `|` at the end overrides its `NO_CLOBBER`.
const ZSH_OPERATORS: [(&str, Open); 12] = [
    ("&>>!", Open::Append),
    ("&>>|", Open::Append),
    (">>&!", Open::Append),
    (">>&|", Open::Append),
    (">>&", Open::Append),
    (">>!", Open::Append),
    (">>|", Open::Append),
    ("&>!", Open::Write),
    ("&>|", Open::Write),
    (">&!", Open::Write),
    (">&|", Open::Write),
    (">!", Open::Write),
];

/// A heredoc whose body is still to come.
pub(super) struct PendingHeredoc {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Vec<Part>>>,
}

impl Parser {
    /// The redirect that starts here, if one does.
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        self.skip_blanks();
        let start = self.at;
        let descriptor = self.descriptor();
        let Some(stream) = self.redirection()? else {
            self.at = start;
            return Ok(None);
        };
        Ok(Some(Redirect { descriptor, stream }))
    }

    fn redirection(&mut self) -> Result<Option<Redirection>> {
        if self.sees("<(") || self.sees(">(") || self.numeric_range_length().is_some() {
            return Ok(None);
        }
        if self.eat("<<<") {
            return Ok(Some(Redirection::HereString(self.token()?)));
        }
        if self.eat("<<") {
            return Ok(Some(self.heredoc()?));
        }
        let zsh_operators: &[_] = if self.is_zsh() { &ZSH_OPERATORS } else { &[] };
        for &(operator, open) in zsh_operators.iter().chain(&OPERATORS) {
            if self.eat(operator) {
                return Ok(Some(Redirection::File(open, self.token()?)));
            }
        }
        Ok(None)
    }

    /// The `2` of `2>`. For `{name}>`, where the shell picks one, it is a number that nothing else
    /// has.
    fn descriptor(&mut self) -> Option<u32> {
        let rest = self.rest();
        let length = match rest.strip_prefix('{') {
            Some(name) if name[name_length(name)..].starts_with('}') => name_length(name) + 2,
            _ => rest.bytes().take_while(u8::is_ascii_digit).count(),
        };
        if length == 0 || !rest[length..].starts_with(['<', '>']) {
            return None;
        }
        let number = rest[..length].parse().unwrap_or(u32::MAX);
        self.at += length;
        Some(number)
    }

    fn heredoc(&mut self) -> Result<Redirection> {
        let strips_tabs = self.eat("-");
        let token = self.token()?;
        let delimiter = spelling(&token.parts)
            .ok_or_else(|| Cause::Syntax("a heredoc whose delimiter holds an expansion".into()))?;
        let is_quoted = token.bare().is_none();
        let body = Rc::new(OnceCell::new());
        self.pending_heredocs.push(PendingHeredoc {
            delimiter,
            is_quoted,
            strips_tabs,
            body: body.clone(),
        });
        Ok(Redirection::Heredoc(body))
    }

    pub(super) fn heredoc_bodies(&mut self) -> Result<()> {
        for heredoc in std::mem::take(&mut self.pending_heredocs) {
            let start = self.at;
            let text = self.heredoc_text(&heredoc);
            let parts = if heredoc.is_quoted {
                // tree-sitter wrongly ends a body at any line that starts like the delimiter, so
                // such a body is kept from the second reading.
                if !text.lines().any(|line| line.trim_start().starts_with(&heredoc.delimiter)) {
                    self.inert.push(start..self.at);
                }
                vec![Part::Quoted(text)]
            } else {
                Self::new(&text, self.dialect, self.depth)
                    .nested(|body| body.parts(Context::Heredoc))?
            };
            _ = heredoc.body.set(parts);
        }
        Ok(())
    }

    fn heredoc_text(&mut self, heredoc: &PendingHeredoc) -> String {
        let mut text = String::new();
        while !self.rest().is_empty() {
            while heredoc.strips_tabs && self.rest().starts_with('\t') {
                self.at += 1;
            }
            let line_start = self.at;
            let length_before = text.len();
            self.heredoc_line(&mut text, heredoc.is_quoted);
            if let Some(after) = text[length_before..].strip_prefix(&heredoc.delimiter) {
                // Inside `$(…)`, bash also ends the body at a line such as `EOF)`.
                let closes_substitution = self.in_substitution && after.contains(')');
                if closes_substitution {
                    self.at = line_start;
                    self.eat(&heredoc.delimiter);
                }
                if closes_substitution || after.is_empty() {
                    text.truncate(length_before);
                    break;
                }
            }
            text.push('\n');
        }
        text
    }

    /// Appends one line, joined with those that an unquoted body's backslashes continue it on.
    fn heredoc_line(&mut self, text: &mut String, is_quoted: bool) {
        loop {
            let rest = self.rest();
            let line = rest.split('\n').next().unwrap_or(rest);
            let backslashes = line.bytes().rev().take_while(|&byte| byte == b'\\').count();
            let continues = !is_quoted && backslashes % 2 == 1 && line.len() < rest.len();
            text.push_str(if continues { &line[..line.len() - 1] } else { line });
            self.at += rest.len().min(line.len() + 1);
            if !continues {
                return;
            }
        }
    }
}

/// The text of a word without its quotes, if it holds no expansion.
fn spelling(parts: &[Part]) -> Option<String> {
    let mut spelt = String::new();
    for part in parts {
        match part {
            Part::Bare(text) | Part::Quoted(text) => spelt += text,
            Part::Double(inner) => spelt += &spelling(inner)?,
            _ => return None,
        }
    }
    Some(spelt)
}
