//! An exact parser for bash. It consumes every byte or fails, in linear time and bounded depth.

mod commands;
mod compound;
mod dollar;
mod redirects;
mod tree;
mod words;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use dollar::decode_escapes;
pub(crate) use tree::*;

use crate::Cause;
use crate::limits::{self, Limit};
use crate::model::word::show;

/// A text, as far as it could be parsed. Bash runs the commands before an error too.
pub(crate) struct Parsed {
    pub(crate) list: List,
    pub(crate) error: Option<Cause>,
    /// The stretches taken for inert: comments, single quotes and quoted heredocs.
    pub(crate) inert: Vec<Range<usize>>,
}

pub(crate) fn parse(text: &str) -> Parsed {
    let mut parser = Parser::new(text, 0);
    let mut list = Vec::new();
    let error = parser.list_into(&mut list).and_then(|()| parser.expect_end()).err();
    Parsed { list, error, inert: parser.inert }
}

type Result<T> = std::result::Result<T, Cause>;

struct Parser {
    source: Rc<str>,
    at: usize,
    depth: usize,
    /// Heredocs whose bodies start after the next newline.
    pending: Vec<redirects::Pending>,
    in_substitution: bool,
    inert: Vec<Range<usize>>,
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl Parser {
    fn new(text: &str, depth: usize) -> Self {
        let (pending, inert) = Default::default();
        Self { source: text.into(), at: 0, depth, pending, in_substitution: false, inert }
    }

    fn rest(&self) -> &str {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span { source: self.source.clone(), range }
    }

    /// Bash drops a backslash and a newline before it looks for tokens, even inside `&&`.
    fn past_continuations(&self, mut at: usize) -> usize {
        let bytes = self.source.as_bytes();
        while bytes.get(at) == Some(&b'\\') && bytes.get(at + 1) == Some(&b'\n') {
            at += 2;
        }
        at
    }

    fn peek(&mut self) -> Option<u8> {
        self.at = self.past_continuations(self.at);
        self.source.as_bytes().get(self.at).copied()
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    /// Where `text` ends, if it comes next.
    fn end_of(&self, text: &str) -> Option<usize> {
        text.bytes().try_fold(self.at, |at, byte| {
            let at = self.past_continuations(at);
            (self.source.as_bytes().get(at) == Some(&byte)).then_some(at + 1)
        })
    }

    fn sees(&self, text: &str) -> bool {
        self.end_of(text).is_some()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.end_of(text).map(|end| self.at = end).is_some()
    }

    fn sees_keyword(&self, word: &str) -> bool {
        self.end_of(word).is_some_and(|end| {
            self.source.as_bytes().get(self.past_continuations(end)).is_none_or(|&b| ends_word(b))
        })
    }

    fn eat_keyword(&mut self, word: &str) -> bool {
        self.blanks();
        self.sees_keyword(word) && self.eat(word)
    }

    fn expect_keyword(&mut self, word: &str) -> Result<()> {
        if self.eat_keyword(word) { Ok(()) } else { Err(self.missing(word)) }
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    fn expect_end(&mut self) -> Result<()> {
        if self.peek().is_none() { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Skips blanks and a comment.
    fn blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            let start = self.at;
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            self.inert.push(start..self.at);
        }
    }

    /// Skips blanks, comments and newlines, with the heredoc bodies that follow them.
    fn lines(&mut self) -> Result<()> {
        self.blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.blanks();
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(Cause::Limit(Limit::Nesting));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn missing(&self, what: &str) -> Cause {
        if self.rest().is_empty() {
            Cause::Syntax(format!("shell text that ends before its `{what}`"))
        } else {
            self.unexpected()
        }
    }

    fn unexpected(&self) -> Cause {
        let near: String = self.rest().chars().take_while(|&c| c != '\n').take(24).collect();
        Cause::Syntax(if near.is_empty() {
            "a shell command that ends too early".to_owned()
        } else {
            format!("shell syntax near `{}`", show(&near))
        })
    }
}
