//! Splits PowerShell into statements, pipelines and tokens. It consumes every byte or fails.

use std::ops::Range;

use crate::Cause;
use crate::limits::{self, Limit};

pub(super) struct Statement<'a> {
    pub(super) pipeline: Vec<Element<'a>>,
    /// It is followed by `&&`.
    pub(super) guards_next: bool,
}

/// A command or an expression.
#[derive(Default)]
pub(super) struct Element<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
}

pub(super) enum Token<'a> {
    /// Pieces with no space between them.
    Word(Vec<Piece<'a>>),
    /// `,`, `=`, `&`, `>` or `>>`.
    Mark(&'static str),
}

pub(super) enum Piece<'a> {
    Bare(String),
    Quoted(String),
    Double(Vec<Piece<'a>>),
    /// In lower case.
    Variable(String),
    /// `(…)`, `$(…)`, `@(…)` or `@{…}`.
    Group(Vec<Statement<'a>>),
    Block(Vec<Statement<'a>>),
}

type Result<T> = std::result::Result<T, Cause>;

/// The statements, and the stretches that were taken for inert.
pub(super) fn parse(text: &str) -> Result<(Vec<Statement<'_>>, Vec<Range<usize>>)> {
    let mut parser = Parser { text, rest: text, depth: 0, inert: Vec::new() };
    let statements = parser.statements(None, false)?;
    Ok((statements, parser.inert))
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
    inert: Vec<Range<usize>>,
}

/// PowerShell takes typographic quotes for plain ones.
const SINGLE: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE: [char; 4] = ['"', '“', '”', '„'];

fn unclosed(what: &str) -> Cause {
    Cause::Syntax(format!("PowerShell text with an unmatched {what}"))
}

fn push(pieces: &mut Vec<Piece<'_>>, c: char, quoted: bool) {
    match (pieces.last_mut(), quoted) {
        (Some(Piece::Quoted(text)), true) | (Some(Piece::Bare(text)), false) => text.push(c),
        (_, true) => pieces.push(Piece::Quoted(c.into())),
        (_, false) => pieces.push(Piece::Bare(c.into())),
    }
}

impl<'a> Parser<'a> {
    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn eat_any(&mut self, chars: &[char]) -> bool {
        self.rest.strip_prefix(chars).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|c| self.rest = &self.rest[c.len_utf8()..])
    }

    /// Takes inert text up to `end`, and `end`.
    fn until(&mut self, end: &str) -> Result<&'a str> {
        let (start, (text, rest)) =
            (self.at(), self.rest.split_once(end).ok_or_else(|| unclosed("quote or comment"))?);
        self.rest = rest;
        self.inert.push(start..self.at());
        Ok(text)
    }

    fn blanks(&mut self) -> Result<()> {
        loop {
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n' && c != '\r');
            if self.eat("<#") {
                self.until("#>")?;
            } else if self.rest.starts_with('#') {
                self.rest = self.rest.trim_start_matches(|c| c != '\n' && c != '\r');
            } else if !(self.eat("`\r\n") || self.eat("`\n")) {
                return Ok(());
            }
        }
    }

    fn statements(&mut self, closer: Option<char>, is_table: bool) -> Result<Vec<Statement<'a>>> {
        if self.depth >= limits::NESTING {
            return Err(Cause::Limit(Limit::Nesting));
        }
        self.depth += 1;
        let (mut statements, mut pipeline) = (Vec::new(), Vec::new());
        loop {
            let element = self.element(is_table)?;
            let is_empty = element.tokens.is_empty();
            pipeline.extend((!is_empty).then_some(element));
            let guards_next = self.eat("&&");
            let separator = if guards_next || self.eat("||") { Some(';') } else { self.next() };
            let is_line_end = matches!(separator, Some('\n' | '\r'));
            if separator == Some('|')
                || is_line_end && (is_empty || self.rest.trim_start().starts_with("| "))
            {
                continue;
            }
            statements.extend(
                (!pipeline.is_empty())
                    .then(|| Statement { pipeline: std::mem::take(&mut pipeline), guards_next }),
            );
            match separator {
                _ if separator == closer => break,
                None | Some(')' | '}') => return Err(unclosed("bracket")),
                _ => {}
            }
        }
        self.depth -= 1;
        Ok(statements)
    }

    fn element(&mut self, is_table: bool) -> Result<Element<'a>> {
        self.blanks()?;
        let (start, mut tokens) = (self.at(), Vec::new());
        // Only an expression can be assigned to: in a command, `=` is part of an argument.
        let mut may_assign = is_table || self.rest.starts_with(['$', '[']);
        loop {
            self.blanks()?;
            if matches!(tokens.last(), Some(Token::Mark("," | "="))) && self.eat_any(&['\n', '\r'])
            {
                continue;
            }
            if self.rest.is_empty()
                || self.rest.starts_with(['\n', '\r', ';', '|', ')', '}'])
                || self.rest.starts_with("&&")
            {
                return Ok(Element { text: self.text[start..self.at()].trim_end(), tokens });
            }
            if let Some(redirect) = self
                .rest
                .strip_prefix(['1', '2', '3', '4', '5', '6', '*'])
                .filter(|it| it.starts_with('>'))
            {
                self.rest = redirect;
            }
            if self.eat(">&1") || self.eat(">&2") {
                continue;
            }
            if may_assign && self.eat("=") {
                self.blanks()?;
                may_assign = self.rest.starts_with(['$', '[']);
                tokens.push(Token::Mark("="));
            } else if let Some(mark) = [">>", ">", ",", "&"].into_iter().find(|mark| self.eat(mark))
            {
                tokens.push(Token::Mark(mark));
            } else {
                tokens.push(Token::Word(self.word(may_assign)?));
            }
        }
    }

    fn word(&mut self, ends_at_equals: bool) -> Result<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        while let Some(c) = self.rest.chars().next() {
            let is_keyword = matches!(&pieces[..], [Piece::Bare(name)] if name.chars().all(|c| c.is_ascii_alphabetic() || c == '-'));
            let starts_token = c == '{' && !pieces.is_empty()
                || c == '(' && is_keyword
                || matches!(pieces[..], [Piece::Block(_)]) && c != '.';
            if c.is_whitespace()
                || ";|)},&>".contains(c)
                || starts_token
                || c == '=' && ends_at_equals
            {
                break;
            }
            let piece = match () {
                () if pieces.is_empty() && (self.eat("@'\n") || self.eat("@'\r\n")) => {
                    Piece::Quoted(self.until("\n'@")?.to_owned())
                }
                () if pieces.is_empty() && (self.eat("@\"\n") || self.eat("@\"\r\n")) => {
                    self.double(true)?
                }
                () if self.eat("(") || self.eat("@(") => {
                    Piece::Group(self.statements(Some(')'), false)?)
                }
                () if self.eat("@{") => Piece::Group(self.statements(Some('}'), true)?),
                () if self.eat("{") => Piece::Block(self.statements(Some('}'), false)?),
                () if self.eat_any(&SINGLE) => self.single()?,
                () if self.eat_any(&DOUBLE) => self.double(false)?,
                () => {
                    self.character(&mut pieces, false)?;
                    continue;
                }
            };
            pieces.push(piece);
        }
        Ok(pieces)
    }

    /// Takes an escape, a variable, a subexpression or one plain character.
    fn character(&mut self, pieces: &mut Vec<Piece<'a>>, quoted: bool) -> Result<()> {
        match self.next().ok_or_else(|| unclosed("quote"))? {
            '`' => match self.next() {
                Some('n') if quoted => push(pieces, '\n', true),
                Some('r' | 't') if quoted => push(pieces, ' ', true),
                escaped => push(pieces, escaped.unwrap_or('`'), quoted),
            },
            '$' if self.eat("(") => pieces.push(Piece::Group(self.statements(Some(')'), false)?)),
            '$' if self.eat("{") => pieces.push(Piece::Variable(self.until("}")?.to_lowercase())),
            '$' if self.rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '?') => {
                let scope =
                    ["env:", "script:", "global:", "local:", "using:"].into_iter().find(|scope| {
                        self.rest
                            .get(..scope.len())
                            .is_some_and(|it| it.eq_ignore_ascii_case(scope))
                    });
                let rest = &self.rest[scope.map_or(0, str::len)..];
                self.rest =
                    rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '?');
                let name = rest[..rest.len() - self.rest.len()].to_lowercase();
                pieces.push(Piece::Variable(if scope == Some("env:") {
                    format!("env:{name}")
                } else {
                    name
                }));
            }
            '–' | '—' | '―' if !quoted => push(pieces, '-', false),
            c => push(pieces, c, quoted),
        }
        Ok(())
    }

    fn single(&mut self) -> Result<Piece<'a>> {
        let (start, mut text) = (self.at(), String::new());
        loop {
            let c = self.next().ok_or_else(|| unclosed("quote"))?;
            if SINGLE.contains(&c) && !self.eat_any(&SINGLE) {
                self.inert.push(start..self.at());
                return Ok(Piece::Quoted(text));
            }
            text.push(c);
        }
    }

    fn double(&mut self, is_here: bool) -> Result<Piece<'a>> {
        let mut pieces = Vec::new();
        loop {
            if is_here && self.eat("\n\"@") {
                return Ok(Piece::Double(pieces));
            } else if is_here || !self.eat_any(&DOUBLE) {
                self.character(&mut pieces, true)?;
            } else if self.eat_any(&DOUBLE) {
                push(&mut pieces, '"', true);
            } else {
                return Ok(Piece::Double(pieces));
            }
        }
    }
}
