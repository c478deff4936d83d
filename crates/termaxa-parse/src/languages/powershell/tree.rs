//! The syntax tree of a PowerShell text.

use std::borrow::Cow;

use crate::languages::bash::syntax::is_name;

/// The keywords that are followed by a header in brackets, a block, or both.
pub(super) const CONTROL_KEYWORDS: &str = "if elseif else foreach for while do until switch try \
    catch finally trap begin process end param function filter";

pub(super) struct Statement<'a> {
    pub(super) pipeline: Vec<Element<'a>>,
    /// It is followed by `&&`.
    pub(super) guards_next: bool,
}

/// A command or an expression.
pub(super) struct Element<'a> {
    pub(super) text: Cow<'a, str>,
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
    /// What is between double quotes.
    Double(Vec<Piece<'a>>),
    /// In lower case.
    Variable(String),
    /// `(…)`, `$(…)` or `@(…)`.
    Group(Vec<Statement<'a>>),
    /// `@{…}`.
    Table(Vec<Statement<'a>>),
    /// `{…}`.
    Block(Vec<Statement<'a>>),
}

/// A copy of statements that outlives their text, as a function outlives an `Invoke-Expression`.
pub(super) fn detached(statements: &[Statement<'_>]) -> Vec<Statement<'static>> {
    let mut copies = Vec::new();
    for statement in statements {
        let mut pipeline = Vec::new();
        for element in &statement.pipeline {
            let tokens = element.tokens.iter().map(Token::detached).collect();
            pipeline.push(Element { text: Cow::Owned(element.text.to_string()), tokens });
        }
        copies.push(Statement { pipeline, guards_next: statement.guards_next });
    }
    copies
}

impl Piece<'_> {
    fn detached(&self) -> Piece<'static> {
        match self {
            Self::Bare(text) => Piece::Bare(text.clone()),
            Self::Quoted(text) => Piece::Quoted(text.clone()),
            Self::Double(inner) => Piece::Double(inner.iter().map(Piece::detached).collect()),
            Self::Variable(name) => Piece::Variable(name.clone()),
            Self::Group(inner) => Piece::Group(detached(inner)),
            Self::Table(inner) => Piece::Table(detached(inner)),
            Self::Block(inner) => Piece::Block(detached(inner)),
        }
    }
}

impl<'a> Token<'a> {
    fn detached(&self) -> Token<'static> {
        match self {
            Self::Word(pieces) => Token::Word(pieces.iter().map(Piece::detached).collect()),
            Self::Mark(mark) => Token::Mark(mark),
        }
    }

    pub(super) fn pieces(&self) -> &[Piece<'a>] {
        match self {
            Self::Word(pieces) => pieces,
            Self::Mark(_) => &[],
        }
    }

    /// Its text in lower case if it is one bare word, and otherwise nothing.
    pub(super) fn keyword(&self) -> String {
        match self.pieces() {
            [Piece::Bare(text)] => text.to_lowercase(),
            _ => String::new(),
        }
    }

    /// The variable of `@name`, in lower case, whose content is spread over a command's parameters.
    pub(super) fn splatted_variable(&self) -> Option<String> {
        let [Piece::Bare(text)] = self.pieces() else { return None };
        let name = text.strip_prefix('@')?;
        if is_name(name) { Some(name.to_lowercase()) } else { None }
    }

    fn is_attribute(&self) -> bool {
        matches!(self.pieces(), [Piece::Bare(text), ..] if text.starts_with('['))
    }

    pub(super) fn is_mark(&self, mark: &str) -> bool {
        matches!(self, Self::Mark(own) if *own == mark)
    }
}

/// The tokens of all these statements, in order.
pub(super) fn all_tokens<'s, 'a>(
    statements: &'s [Statement<'a>],
) -> impl Iterator<Item = &'s Token<'a>> {
    statements.iter().flat_map(|statement| &statement.pipeline).flat_map(|element| &element.tokens)
}

/// The text of each of their elements.
pub(super) fn all_texts<'s>(statements: &'s [Statement<'_>]) -> Vec<&'s str> {
    let elements = statements.iter().flat_map(|statement| &statement.pipeline);
    elements.map(|element| &*element.text).collect()
}

/// Where the keyword `param` is, if only attributes such as `[CmdletBinding()]` come before it.
pub(super) fn param_position(tokens: &[Token<'_>]) -> Option<usize> {
    let at = tokens.iter().position(|token| !token.is_attribute())?;
    if tokens[at].keyword() == "param" { Some(at) } else { None }
}
