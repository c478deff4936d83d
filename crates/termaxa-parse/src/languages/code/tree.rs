//! The little language that every other is lowered to, and the tools for lowering.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::library::Op;
use crate::model::word::{escape, is_hole};

/// How long parsing may take, and then running.
pub(super) const DEADLINE: Duration = Duration::from_secs(2);
/// The deepest syntax that is lowered, and the deepest that the machine goes.
pub(super) const DEPTH: usize = 160;

/// An expression, a statement or the pattern that an assignment fills.
pub(super) enum Expr {
    Unknown,
    /// Syntax below [`DEPTH`].
    TooDeep,
    /// `None`, `null` or `undefined`.
    Missing,
    Text(Rc<str>),
    Bool(bool),
    Number(i64),
    Name(String),
    /// A module, or something in one, by its dotted name.
    Library(String),
    /// `from module import *`.
    ImportAll(String),
    /// Text with expressions in it.
    Template(Vec<Expr>),
    /// The first operand, then each operator with the next.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Not(Box<Expr>),
    List(Vec<Expr>),
    Spread(Box<Expr>),
    Object(Vec<(String, Expr)>),
    /// A class, as the assignments that make its members.
    Class(Vec<Expr>),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// A call whose meaning is already known.
    Perform(Op, Vec<Expr>),
    /// A keyword argument.
    Named(String, Box<Expr>),
    Function(Rc<Function>),
    /// Binds in the innermost scope. In a pattern, it gives a default.
    Declare(Box<Expr>, Box<Expr>),
    /// Binds in the scope that already has the name.
    Assign(Box<Expr>, Box<Expr>),
    /// A pattern, the items that fill it and the body. Its value is the list of the body's.
    Each(Box<[Expr; 3]>),
    /// A test and its two branches.
    If(Box<[Expr; 3]>),
    /// Has the value of the last.
    Block(Vec<Expr>),
    Return(Box<Expr>),
    /// `continue` or `break`.
    Skip,
}

pub(super) struct Function {
    pub(super) parameters: Vec<Expr>,
    pub(super) body: Expr,
    /// Its first parameter is the object that it is called on.
    pub(super) is_method: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Divide,
    Format,
    Or,
    And,
    Equal,
    Unequal,
    In,
    Other,
}

impl Operator {
    pub(super) fn of(symbol: &str) -> Self {
        match symbol {
            "+" | "+=" => Self::Add,
            "/" | "/=" => Self::Divide,
            "%" => Self::Format,
            "or" | "||" | "??" | "||=" | "??=" => Self::Or,
            "and" | "&&" => Self::And,
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::Unequal,
            "in" => Self::In,
            _ => Self::Other,
        }
    }
}

impl Expr {
    pub(super) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn declare(pattern: Self, value: Self) -> Self {
        Self::Declare(pattern.into(), value.into())
    }

    pub(super) fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.to_owned())
    }

    pub(super) fn call(self, arguments: Vec<Self>) -> Self {
        Self::Call(self.into(), arguments)
    }

    /// Code that may or may not run, and whose value is not known.
    pub(super) fn maybe(body: Vec<Self>) -> Self {
        Self::If([Self::Unknown, Self::Block(body), Self::Unknown].into())
    }
}

/// Parses `text`, unless that takes too long. A hole reads as a name of the same length in bytes.
pub(super) fn parse(text: &str, language: &Language) -> Option<Tree> {
    let source: Cow<'_, str> =
        if text.is_ascii() { text.into() } else { text.replace(is_hole, "____").into() };
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let start = Instant::now();
    let mut in_time = |_: &ParseState| {
        if start.elapsed() < DEADLINE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    parser.parse_with_options(
        &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut in_time)),
    )
}

/// The source text under a syntax tree, and the way down it.
pub(super) struct Lowering<'s> {
    source: &'s str,
    depth: Cell<usize>,
    rule: fn(&Self, Node<'_>) -> Expr,
}

impl<'s> Lowering<'s> {
    pub(super) fn new(source: &'s str, rule: fn(&Self, Node<'_>) -> Expr) -> Self {
        Self { source, depth: Cell::new(0), rule }
    }

    pub(super) fn lower(&self, node: Node<'_>) -> Expr {
        let depth = self.depth.get();
        if depth >= DEPTH {
            return Expr::TooDeep;
        }
        self.depth.set(depth + 1);
        let expr = (self.rule)(self, node);
        self.depth.set(depth);
        expr
    }

    pub(super) fn text(&self, node: Node<'_>) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn field_text(&self, node: Node<'_>, field: &str) -> &'s str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub(super) fn field(&self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Missing, |child| self.lower(child))
    }

    pub(super) fn all(&self, node: Node<'_>) -> Vec<Expr> {
        children(node).into_iter().map(|child| self.lower(child)).collect()
    }

    pub(super) fn first(&self, node: Node<'_>) -> Expr {
        children(node).first().map_or(Expr::Missing, |child| self.lower(*child))
    }

    /// A run of binary operators, without recursing down its long left side.
    pub(super) fn chain(&self, mut node: Node<'_>) -> Expr {
        let (kind, mut rest) = (node.kind(), Vec::new());
        while node.kind() == kind
            && let Some(left) = node.child_by_field_name("left")
        {
            rest.push((Operator::of(self.field_text(node, "operator")), self.field(node, "right")));
            node = left;
        }
        rest.reverse();
        Expr::Chain(self.lower(node).into(), rest)
    }

    /// `left += right`, and its like.
    pub(super) fn update(&self, node: Node<'_>) -> Expr {
        let step = (Operator::of(self.field_text(node, "operator")), self.field(node, "right"));
        // Only a name is lowered twice, or nested updates would cost twice as much at each level.
        match self.field(node, "left") {
            Expr::Name(name) => {
                let value = Expr::Chain(Expr::Name(name.clone()).into(), vec![step]);
                Expr::Assign(Expr::Name(name).into(), value.into())
            }
            other => Expr::Assign(other.into(), Expr::maybe(vec![step.1, Expr::Unknown]).into()),
        }
    }
}

/// The named children of a node, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// The text that a string literal's backslash escapes stand for.
pub(super) fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain += before;
        let mut chars = after.chars();
        let letter = chars.next().unwrap_or('\\');
        rest = chars.as_str();
        let coded = |digits: &str, width, radix| {
            let code = u32::from_str_radix(digits.get(..width)?, radix).ok()?;
            Some((char::from_u32(code)?, width))
        };
        let decoded = match letter {
            'n' => Some(('\n', 0)),
            't' => Some(('\t', 0)),
            'r' => Some(('\r', 0)),
            'x' => coded(rest, 2, 16),
            'u' => coded(rest, 4, 16),
            '0'..='3' => coded(after, 3, 8).map(|(c, _)| (c, 2)),
            '\n' => continue,
            '\\' | '\'' | '"' | '`' | '$' | '/' => Some((letter, 0)),
            _ => None,
        };
        match decoded {
            Some((c, width)) => {
                plain += &escape(c.encode_utf8(&mut [0; 4]).as_bytes());
                rest = &rest[width..];
            }
            None => plain.extend(['\\', letter]),
        }
    }
    plain + rest
}
