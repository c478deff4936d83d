//! An exact parser for bash and zsh. It consumes every byte or fails, in linear time and bounded
//! depth. What only zsh has is in [`zsh`].
//!
//! It is our own, because tree-sitter's grammar can leave out a command without reporting an error.
//! It descends recursively, straight over the text: what a character means in bash depends on where
//! it stands, so there is no separate tokenizer. A method named `sees…` only looks ahead, `eat…`
//! also consumes what it finds, and `expect…` fails if it finds nothing.

mod commands;
mod compound;
mod dollar;
mod escapes;
mod redirects;
mod tree;
mod words;
mod zsh;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use escapes::{decode_echo_escapes, decode_escapes};
pub(crate) use tree::*;
pub(crate) use zsh::split_delimited;

use super::Dialect;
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

impl Parsed {
    /// Where the last whole command ends.
    pub(crate) fn end(&self) -> usize {
        let links = self.list.iter().flat_map(|chain| &chain.links);
        let last = links.flat_map(|(_, pipeline)| &pipeline.commands).next_back();
        last.map_or(0, |command| command.span.range.end)
    }
}

pub(crate) fn parse(text: &str, dialect: Dialect) -> Parsed {
    let mut parser = Parser::new(text, dialect, 0);
    let mut list = Vec::new();
    let error = parser.list_into(&mut list).and_then(|()| parser.expect_end()).err();
    Parsed { list, error, inert: parser.inert }
}

type Result<T> = std::result::Result<T, Cause>;

struct Parser {
    source: Rc<str>,
    dialect: Dialect,
    at: usize,
    depth: usize,
    /// Heredocs whose bodies start after the next newline.
    pending_heredocs: Vec<redirects::PendingHeredoc>,
    in_substitution: bool,
    inert: Vec<Range<usize>>,
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

/// The length of the variable name that `text` starts with, or 0.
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
    fn new(text: &str, dialect: Dialect, depth: usize) -> Self {
        Self {
            source: text.into(),
            dialect,
            at: 0,
            depth,
            pending_heredocs: Vec::new(),
            in_substitution: false,
            inert: Vec::new(),
        }
    }

    fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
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
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    /// Where `text` ends, if it comes next.
    fn end_of(&self, text: &str) -> Option<usize> {
        let mut at = self.at;
        for byte in text.bytes() {
            at = self.past_continuations(at);
            if self.source.as_bytes().get(at) != Some(&byte) {
                return None;
            }
            at += 1;
        }
        Some(at)
    }

    fn sees(&self, text: &str) -> bool {
        self.end_of(text).is_some()
    }

    fn eat(&mut self, text: &str) -> bool {
        let Some(end) = self.end_of(text) else { return false };
        self.at = end;
        true
    }

    /// Consumes the first of `texts` that comes next, and gives it.
    fn eat_one_of(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        let text = *texts.iter().find(|text| self.sees(text))?;
        self.eat(text);
        Some(text)
    }

    /// Whether `word` comes next as a whole word.
    fn sees_keyword(&self, word: &str) -> bool {
        let Some(end) = self.end_of(word) else { return false };
        let next = self.source.as_bytes().get(self.past_continuations(end));
        next.is_none_or(|&byte| ends_word(byte))
    }

    fn eat_keyword(&mut self, word: &str) -> bool {
        self.skip_blanks();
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
    fn skip_blanks(&mut self) {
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
    fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Parses one level further in, unless that is past the limit.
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
