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

/// A heredoc whose body is still to come.
pub(super) struct Pending {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Vec<Part>>>,
}

impl Parser {
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        self.blanks();
        let start = self.at;
        let descriptor = self.descriptor();
        let stream = if self.sees("<(") || self.sees(">(") {
            None
        } else if self.eat("<<<") {
            Some(Redirection::HereString(self.token()?))
        } else if self.eat("<<") {
            Some(self.heredoc()?)
        } else if let Some((_, open)) = OPERATORS.iter().find(|(text, _)| self.eat(text)) {
            Some(Redirection::File(*open, self.token()?))
        } else {
            None
        };
        if stream.is_none() {
            self.at = start;
        }
        Ok(stream.map(|stream| Redirect { descriptor, stream }))
    }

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
        self.pending.push(Pending { delimiter, is_quoted, strips_tabs, body: body.clone() });
        Ok(Redirection::Heredoc(body))
    }

    pub(super) fn heredoc_bodies(&mut self) -> Result<()> {
        for heredoc in std::mem::take(&mut self.pending) {
            let start = self.at;
            let text = self.heredoc_text(&heredoc);
            let parts = if heredoc.is_quoted {
                // tree-sitter ends a body at any line that starts like the delimiter, so it has no say there.
                if !text.lines().any(|line| line.trim_start().starts_with(&heredoc.delimiter)) {
                    self.inert.push(start..self.at);
                }
                vec![Part::Quoted(text)]
            } else {
                Self::new(&text, self.depth).nested(|body| body.parts(Context::Heredoc))?
            };
            _ = heredoc.body.set(parts);
        }
        Ok(())
    }

    fn heredoc_text(&mut self, heredoc: &Pending) -> String {
        let mut text = String::new();
        while !self.rest().is_empty() {
            while heredoc.strips_tabs && self.rest().starts_with('\t') {
                self.at += 1;
            }
            let (start, length) = (self.at, text.len());
            self.heredoc_line(&mut text, heredoc.is_quoted);
            if let Some(after) = text[length..].strip_prefix(&heredoc.delimiter) {
                // Inside `$(…)`, bash also ends the body at a line such as `EOF)`.
                let closes = self.in_substitution && after.contains(')');
                if closes {
                    self.at = start;
                    self.eat(&heredoc.delimiter);
                }
                if closes || after.is_empty() {
                    text.truncate(length);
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
            text.push_str(&line[..line.len() - usize::from(continues)]);
            self.at += rest.len().min(line.len() + 1);
            if !continues {
                return;
            }
        }
    }
}

/// The text of a word without its quotes, if it holds no expansion.
fn spelling(parts: &[Part]) -> Option<String> {
    let spell = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        Part::Double(inner) => spelling(inner),
        _ => None,
    };
    parts.iter().map(spell).collect()
}
