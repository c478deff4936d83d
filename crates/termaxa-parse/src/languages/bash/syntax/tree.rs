//! The syntax tree of a shell text.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// A stretch of source text, which a function's body keeps alive.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(super) source: Rc<str>,
    pub(super) range: Range<usize>,
}

impl Span {
    pub(crate) fn text(&self) -> &str {
        self.source.get(self.range.clone()).unwrap_or_default()
    }
}

pub(crate) type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub(crate) struct Chain {
    pub(crate) links: Vec<(When, Pipeline)>,
    pub(crate) background: bool,
}

/// When a pipeline runs, given the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Succeeded,
    Failed,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) negated: bool,
    pub(crate) commands: Vec<Command>,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) form: Form,
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum Form {
    Simple { assignments: Vec<Assignment>, words: Vec<Token> },
    Group(List),
    Subshell(List),
    If { branches: Vec<(List, List)>, otherwise: List },
    While { until: bool, condition: List, body: List },
    For { name: String, words: Option<Vec<Token>>, body: List },
    Count { header: Vec<Part>, body: List },
    Case { subject: Token, arms: Vec<Arm> },
    Arithmetic(Vec<Part>),
    Test(Vec<Token>),
    Function { name: String, body: Rc<Command> },
    Coprocess(Box<Command>),
}

#[derive(Debug)]
pub(crate) struct Arm {
    pub(crate) patterns: Vec<Token>,
    pub(crate) body: List,
    /// It ends in `;&` or `;;&`.
    pub(crate) falls_through: bool,
}

#[derive(Debug)]
pub(crate) struct Assignment {
    pub(crate) name: String,
    pub(crate) index: Option<Vec<Part>>,
    pub(crate) appends: bool,
    pub(crate) value: Assigned,
}

#[derive(Debug)]
pub(crate) enum Assigned {
    Text(Vec<Part>),
    Array(Vec<Token>),
}

#[derive(Debug)]
pub(crate) struct Redirect {
    /// The descriptor, where one is written. `{name}` is one that the shell picks.
    pub(crate) descriptor: Option<u32>,
    pub(crate) stream: Redirection,
}

#[derive(Debug)]
pub(crate) enum Redirection {
    File(Open, Token),
    HereString(Token),
    /// The body comes after the line ends, so the parser fills it in later.
    Heredoc(Rc<OnceCell<Vec<Part>>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Open {
    Read,
    Write,
    Append,
    Update,
    CopyInput,
    CopyOutput,
}

/// A word before expansion.
#[derive(Debug)]
pub(crate) struct Token {
    pub(crate) parts: Vec<Part>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum Part {
    /// Unquoted text, in which braces, tildes and globs count.
    Bare(String),
    Quoted(String),
    Double(Vec<Part>),
    Parameter(Box<Parameter>),
    Substitution(List),
    /// `<(…)`, or `>(…)` when it is written to.
    Process {
        list: List,
        written: bool,
    },
    Arithmetic(Vec<Part>),
    /// An argument of `declare` and its kin.
    Assignment(Box<Assignment>),
}

#[derive(Debug, Default)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// `#` for its length, `!` for indirection, `(` for zsh's flags.
    pub(crate) prefix: Option<char>,
    pub(crate) index: Option<Vec<Part>>,
    /// As it is written: `:-`, `%%`, `//`. Empty if there is none.
    pub(crate) operator: &'static str,
    pub(crate) operand: Vec<Part>,
    pub(crate) replacement: Vec<Part>,
}

impl Token {
    /// Its text, if it has no quoting or expansion.
    pub(crate) fn bare(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}
