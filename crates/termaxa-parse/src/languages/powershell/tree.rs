//! The syntax tree of a PowerShell text.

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

impl<'a> Token<'a> {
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
