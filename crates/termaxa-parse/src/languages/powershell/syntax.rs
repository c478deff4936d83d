//! Splits PowerShell into statements, pipelines and tokens. It consumes every byte or fails.

use std::mem;
use std::ops::Range;

use super::tree::{CONTROL_KEYWORDS, Element, Piece, Statement, Token};
use crate::Cause;
use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};
use crate::limits::{self, Limit};
use crate::text::listed;

type Result<T> = std::result::Result<T, Cause>;

pub(super) struct Parsed<'a> {
    pub(super) statements: Vec<Statement<'a>>,
    /// The stretches that were taken for inert: block comments and single quotes.
    pub(super) inert: Vec<Range<usize>>,
}

pub(super) fn parse(text: &str) -> Result<Parsed<'_>> {
    let mut parser = Parser { text, rest: text, depth: 0, inert: Vec::new() };
    let statements = parser.statements(Enclosure::None)?;
    Ok(Parsed { statements, inert: parser.inert })
}

/// What a list of statements stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    None,
    Group,
    Block,
    /// `@{…}`, in which a bare name can be assigned to.
    Table,
}

impl Enclosure {
    fn closer(self) -> Option<char> {
        match self {
            Self::None => None,
            Self::Group => Some(')'),
            Self::Block | Self::Table => Some('}'),
        }
    }
}

/// What an `=` is at this point of a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Equals {
    Assigns,
    /// In a command it is part of an argument.
    IsText,
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
    inert: Vec<Range<usize>>,
}

/// PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
const NEWLINES: [char; 2] = ['\n', '\r'];
/// The scopes that may stand before a variable's name. Only `env:` makes it another variable.
const SCOPES: [&str; 5] = ["env:", "script:", "global:", "local:", "using:"];

fn unclosed(what: &str) -> Cause {
    Cause::Syntax(format!("PowerShell text with an unmatched {what}"))
}

fn push(pieces: &mut Vec<Piece<'_>>, c: char, quoting: Quoting) {
    match (pieces.last_mut(), quoting) {
        (Some(Piece::Quoted(text)), Quoted) | (Some(Piece::Bare(text)), Unquoted) => text.push(c),
        (_, Quoted) => pieces.push(Piece::Quoted(c.into())),
        (_, Unquoted) => pieces.push(Piece::Bare(c.into())),
    }
}

fn is_in_variable_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '?'
}

/// Whether `next` starts a new token after `pieces`, with no space between, as in `if($x){…}`.
fn starts_new_token(pieces: &[Piece<'_>], next: char) -> bool {
    match (pieces, next) {
        ([], _) => false,
        (_, '{') => true,
        ([Piece::Bare(name)], '(') => name.chars().all(|c| c.is_ascii_alphabetic() || c == '-'),
        ([Piece::Block(_)], _) => next != '.',
        _ => false,
    }
}

/// Whether the next line of `rest` has the block, or the `else`, of a statement with these tokens.
fn continues_control(tokens: &[Token<'_>], rest: &str) -> bool {
    let Some(last) = tokens.last() else { return false };
    let next = rest.trim_start();
    if let [Piece::Block(_)] = last.pieces() {
        let word = next.split(|c: char| c.is_whitespace() || "({[".contains(c)).next();
        let keywords = ["else", "elseif", "catch", "finally"];
        return keywords.iter().any(|it| word.is_some_and(|word| word.eq_ignore_ascii_case(it)));
    }
    let mut header = tokens.iter().rev().take(3);
    next.starts_with('{') && header.any(|token| listed(CONTROL_KEYWORDS, &token.keyword()))
}

impl<'a> Parser<'a> {
    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Consumes `text` if it comes next, and tells whether it did.
    fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    fn eat_any(&mut self, chars: &[char]) -> bool {
        let Some(rest) = self.rest.strip_prefix(chars) else { return false };
        self.rest = rest;
        true
    }

    /// Consumes the first of `texts` that comes next, and gives it.
    fn eat_one_of(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        let text = *texts.iter().find(|text| self.rest.starts_with(**text))?;
        self.eat(text);
        Some(text)
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Takes inert text up to `end`, and `end`.
    fn inert_until(&mut self, end: &str) -> Result<&'a str> {
        let start = self.at();
        let (text, rest) = self.rest.split_once(end).ok_or_else(|| unclosed("quote or comment"))?;
        self.rest = rest;
        self.inert.push(start..self.at());
        Ok(text)
    }

    /// Skips blanks, comments and line continuations.
    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() && !NEWLINES.contains(&c));
            match self.eat_one_of(&["<#", "#", "`\r\n", "`\n"]) {
                Some("<#") => {
                    self.inert_until("#>")?;
                }
                Some("#") => self.rest = self.rest.trim_start_matches(|c| !NEWLINES.contains(&c)),
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    /// The statements up to the end of their enclosure, and its closer.
    fn statements(&mut self, enclosure: Enclosure) -> Result<Vec<Statement<'a>>> {
        if self.depth >= limits::NESTING {
            return Err(Cause::Limit(Limit::Nesting));
        }
        self.depth += 1;
        let mut statements = Vec::new();
        let mut pipeline = Vec::new();
        loop {
            let element = self.element(enclosure)?;
            let is_empty = element.tokens.is_empty();
            if !is_empty {
                pipeline.push(element);
            }
            let operator = self.eat_one_of(&["&&", "||"]);
            let separator = if operator.is_some() { Some(';') } else { self.next_char() };
            // A pipeline goes on over a newline that comes after its `|`, or before one.
            let pipeline_goes_on = match separator {
                Some('|') => true,
                Some('\n' | '\r') => is_empty || self.rest.trim_start().starts_with("| "),
                _ => false,
            };
            if pipeline_goes_on {
                continue;
            }
            if !pipeline.is_empty() {
                let guards_next = operator == Some("&&");
                statements.push(Statement { pipeline: mem::take(&mut pipeline), guards_next });
            }
            if separator == enclosure.closer() {
                break;
            }
            if matches!(separator, None | Some(')' | '}')) {
                return Err(unclosed("bracket"));
            }
        }
        self.depth -= 1;
        Ok(statements)
    }

    fn element(&mut self, enclosure: Enclosure) -> Result<Element<'a>> {
        self.skip_blanks()?;
        let start = self.at();
        let mut tokens = Vec::new();
        let mut equals =
            if enclosure == Enclosure::Table { Equals::Assigns } else { self.equals_from_here() };
        loop {
            self.skip_blanks()?;
            let expects_more = matches!(tokens.last(), Some(Token::Mark("," | "=")));
            if expects_more && self.eat_any(&NEWLINES) {
                continue;
            }
            if self.rest.starts_with(NEWLINES) && continues_control(&tokens, self.rest) {
                self.rest = self.rest.trim_start();
            }
            if self.sees_end_of_element() {
                let text = self.text[start..self.at()].trim_end().into();
                return Ok(Element { text, tokens });
            }
            // Which stream is redirected makes no difference, and `>&1` names no file.
            if matches!(self.rest.as_bytes(), [b'1'..=b'6' | b'*', b'>', ..]) {
                self.next_char();
            }
            if self.eat_one_of(&[">&1", ">&2"]).is_some() {
                continue;
            }
            if equals == Equals::Assigns && self.eat("=") {
                tokens.push(Token::Mark("="));
                self.skip_blanks()?;
                equals = self.equals_from_here();
            } else if let Some(mark) = self.eat_one_of(&[">>", ">", ",", "&"]) {
                tokens.push(Token::Mark(mark));
            } else {
                tokens.push(Token::Word(self.word(equals)?));
            }
        }
    }

    /// Only an expression that starts with a variable or a type can be assigned to.
    fn equals_from_here(&self) -> Equals {
        if self.rest.starts_with(['$', '[']) { Equals::Assigns } else { Equals::IsText }
    }

    fn sees_end_of_element(&self) -> bool {
        self.rest.is_empty()
            || self.rest.starts_with(['\n', '\r', ';', '|', ')', '}'])
            || self.rest.starts_with("&&")
    }

    fn word(&mut self, equals: Equals) -> Result<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        while let Some(c) = self.rest.chars().next() {
            let is_separator = c.is_whitespace() || ";|)},&>".contains(c);
            let is_assignment = c == '=' && equals == Equals::Assigns;
            if is_separator || is_assignment || starts_new_token(&pieces, c) {
                break;
            }
            if pieces.is_empty()
                && let Some(string) = self.here_string()?
            {
                pieces.push(string);
            } else if let Some(piece) = self.enclosed_piece()? {
                pieces.push(piece);
            } else {
                self.character(&mut pieces, Unquoted)?;
            }
        }
        Ok(pieces)
    }

    /// The `@'…'@` or `@"…"@` that starts here, if one does.
    fn here_string(&mut self) -> Result<Option<Piece<'a>>> {
        if self.eat_one_of(&["@'\n", "@'\r\n"]).is_some() {
            return Ok(Some(Piece::Quoted(self.inert_until("\n'@")?.to_owned())));
        }
        if self.eat_one_of(&["@\"\n", "@\"\r\n"]).is_none() {
            return Ok(None);
        }
        let mut pieces = Vec::new();
        while !self.eat("\n\"@") {
            self.character(&mut pieces, Quoted)?;
        }
        Ok(Some(Piece::Double(pieces)))
    }

    /// The piece in brackets or quotes that starts here, if one does.
    fn enclosed_piece(&mut self) -> Result<Option<Piece<'a>>> {
        let piece = if self.eat("(") || self.eat("@(") {
            Piece::Group(self.statements(Enclosure::Group)?)
        } else if self.eat("@{") {
            Piece::Table(self.statements(Enclosure::Table)?)
        } else if self.eat("{") {
            Piece::Block(self.statements(Enclosure::Block)?)
        } else if self.eat_any(&SINGLE_QUOTES) {
            self.single_quoted()?
        } else if self.eat_any(&DOUBLE_QUOTES) {
            self.double_quoted()?
        } else {
            return Ok(None);
        };
        Ok(Some(piece))
    }

    /// Takes an escape, a variable, a subexpression or one plain character.
    fn character(&mut self, pieces: &mut Vec<Piece<'a>>, quoting: Quoting) -> Result<()> {
        match self.next_char().ok_or_else(|| unclosed("quote"))? {
            '`' => {
                let escaped = match (self.next_char(), quoting) {
                    (Some('n'), Quoted) => '\n',
                    (Some('r' | 't'), Quoted) => ' ',
                    (itself, _) => itself.unwrap_or('`'),
                };
                push(pieces, escaped, quoting);
            }
            '$' => match self.after_dollar()? {
                Some(piece) => pieces.push(piece),
                None => push(pieces, '$', quoting),
            },
            // PowerShell takes typographic dashes for plain ones too.
            '–' | '—' | '―' if quoting == Unquoted => push(pieces, '-', quoting),
            c => push(pieces, c, quoting),
        }
        Ok(())
    }

    /// The subexpression or variable after a `$`, unless it is only a dollar sign.
    fn after_dollar(&mut self) -> Result<Option<Piece<'a>>> {
        if self.eat("(") {
            return Ok(Some(Piece::Group(self.statements(Enclosure::Group)?)));
        }
        if self.eat("{") {
            return Ok(Some(Piece::Variable(self.inert_until("}")?.to_lowercase())));
        }
        if !self.rest.starts_with(is_in_variable_name) {
            return Ok(None);
        }
        let scope =
            SCOPES.into_iter().find(|scope| self.sees_in_any_case(scope)).unwrap_or_default();
        let text = &self.rest[scope.len()..];
        self.rest = text.trim_start_matches(is_in_variable_name);
        let name = text[..text.len() - self.rest.len()].to_lowercase();
        Ok(Some(Piece::Variable(if scope == "env:" { format!("env:{name}") } else { name })))
    }

    fn sees_in_any_case(&self, text: &str) -> bool {
        self.rest.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text))
    }

    /// What follows a single quote. Two quotes in a row stand for one.
    fn single_quoted(&mut self) -> Result<Piece<'a>> {
        let start = self.at();
        let mut text = String::new();
        loop {
            let c = self.next_char().ok_or_else(|| unclosed("quote"))?;
            if SINGLE_QUOTES.contains(&c) && !self.eat_any(&SINGLE_QUOTES) {
                self.inert.push(start..self.at());
                return Ok(Piece::Quoted(text));
            }
            text.push(c);
        }
    }

    /// What follows a double quote. Two quotes in a row stand for one.
    fn double_quoted(&mut self) -> Result<Piece<'a>> {
        let mut pieces = Vec::new();
        loop {
            while !self.eat_any(&DOUBLE_QUOTES) {
                self.character(&mut pieces, Quoted)?;
            }
            if !self.eat_any(&DOUBLE_QUOTES) {
                return Ok(Piece::Double(pieces));
            }
            push(&mut pieces, '"', Quoted);
        }
    }
}
