//! The syntax tree of a shell text.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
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

/// Two spans are equal if they are the same place in the same parse, and not if they only read
/// alike.
impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.source, &other.source) && self.range == other.range
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(Rc::as_ptr(&self.source), state);
        self.range.hash(state);
    }
}

/// Chains that `;`, `&` or newlines separate.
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
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Token>,
    },
    /// `{ …; }`.
    Group(List),
    /// `( … )`.
    Subshell(List),
    /// Each branch is a condition and its body.
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// With no words, it goes over the positional parameters.
    For {
        /// Only zsh may have several, which each take a word in every round.
        names: Vec<String>,
        words: Option<Vec<Token>>,
        body: List,
    },
    /// `for ((…))`, or zsh's `repeat`.
    Count {
        header: Vec<Part>,
        body: List,
    },
    Case {
        subject: Token,
        arms: Vec<Arm>,
    },
    /// `(( … ))`.
    Arithmetic(Vec<Part>),
    /// `[[ … ]]`.
    Test(Vec<Token>),
    Function {
        name: String,
        body: Rc<Command>,
    },
    Coprocess(Box<Command>),
    /// zsh's `() { … } args`, which is called at once.
    Anonymous {
        body: Box<Command>,
        args: Vec<Token>,
    },
    /// zsh's `{ … } always { … }`.
    Always {
        body: List,
        cleanup: List,
    },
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

/// How a redirect opens its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Open {
    Read,
    Write,
    Append,
    /// `<>`.
    Update,
    /// `<&`.
    CopyInput,
    /// `>&`.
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
    /// Text that stands for itself.
    Quoted(String),
    /// What is between double quotes.
    Double(Vec<Part>),
    Parameter(Box<Parameter>),
    /// `$(…)`, or backticks.
    Substitution(List),
    /// `<(…)`, or `>(…)` when it is written to.
    Process {
        list: List,
        is_written_to: bool,
    },
    Arithmetic(Vec<Part>),
    /// An argument of `declare` and its kin.
    Assignment(Box<Assignment>),
}

/// `$name`, or `${prefix name[index] operator operand/replacement}`.
#[derive(Debug, Default)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) flags: Vec<Flag>,
    pub(crate) prefix: Option<Prefix>,
    /// In zsh, the expansion that stands in place of the name.
    pub(crate) inner: Option<Part>,
    pub(crate) index: Option<Vec<Part>>,
    /// As it is written: `:-`, `%%`, `//`. Empty if there is none.
    pub(crate) operator: &'static str,
    pub(crate) operand: Vec<Part>,
    pub(crate) replacement: Vec<Part>,
}

/// What stands before the name in `${…}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    /// `#`.
    Length,
    /// `!`, which gives an array's keys, or the variable that a value names.
    Indirect,
}

/// One of zsh's flags, as in `${(f)x}` and `$=x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    /// `s:text:`, `f` or `0`.
    SplitAt(String),
    /// `j:text:` or `F`.
    JoinWith(String),
    /// `=`, which splits as bash does.
    SplitWords,
    /// `~`, under which wildcards in the value count.
    Glob,
    /// `^`, which combines each item with the text around it.
    Distribute,
    /// `@`, which keeps items apart in quotes.
    EachItem,
    /// `M`, under which `:#` keeps what matches.
    Matching,
    /// `P`, which takes the value for the name of a variable.
    Indirect,
    /// `e`, which runs the substitutions in the value.
    Evaluate,
    Uppercase,
    Lowercase,
    Unique,
    Ascending,
    Descending,
    /// Any other, which leaves the value unknown.
    Other,
}

impl Command {
    pub(crate) fn redirects_output_to_file(&self) -> bool {
        self.redirects.iter().any(|redirect| {
            let is_to_file =
                matches!(redirect.stream, Redirection::File(Open::Write | Open::Append, _));
            is_to_file && matches!(redirect.descriptor, None | Some(1))
        })
    }
}

impl Redirect {
    /// Whether it gives the command its standard input.
    pub(crate) fn is_input(&self) -> bool {
        let is_output = matches!(
            self.stream,
            Redirection::File(Open::Write | Open::Append | Open::CopyOutput, _)
        );
        !is_output && matches!(self.descriptor, None | Some(0))
    }
}

impl Token {
    /// Its assignment, if it is an argument of `declare` or its kin that assigns.
    pub(crate) fn assignment(&self) -> Option<&Assignment> {
        match &self.parts[..] {
            [Part::Assignment(assignment)] => Some(assignment),
            _ => None,
        }
    }

    /// Its text, if it has no quoting or expansion.
    pub(crate) fn bare(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}
