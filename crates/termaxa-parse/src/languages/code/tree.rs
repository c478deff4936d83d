//! The little language that every other is lowered to.

use std::rc::Rc;

use super::op::Op;

/// The deepest syntax that is lowered. The machine goes twice as deep, through calls.
pub(super) const MAX_DEPTH: usize = 160;

/// An expression, a statement or the pattern that an assignment fills.
pub(super) enum Expr {
    Unknown,
    /// Syntax below [`MAX_DEPTH`].
    TooDeep,
    /// `None`, `null` or `undefined`.
    Missing,
    Text(Rc<str>),
    Bool(bool),
    Number(i64),
    Name(String),
    /// A module, or something in one, by its dotted name.
    Library(String),
    /// Runs the top level of a module, as importing it does.
    Load(String),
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
    /// A loop. Its value is the list of the body's values.
    Each(Box<Loop>),
    If(Box<Branch>),
    /// Has the value of the last.
    Block(Vec<Expr>),
    Return(Box<Expr>),
    /// `continue` or `break`.
    Skip,
}

pub(super) struct Loop {
    pub(super) pattern: Expr,
    pub(super) items: Expr,
    pub(super) body: Expr,
}

pub(super) struct Branch {
    pub(super) test: Expr,
    pub(super) then: Expr,
    pub(super) otherwise: Expr,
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
    /// Also joins `pathlib` paths.
    Divide,
    /// Python's `%` on text.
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

    pub(super) fn assign(pattern: Self, value: Self) -> Self {
        Self::Assign(pattern.into(), value.into())
    }

    pub(super) fn binary(left: Self, operator: Operator, right: Self) -> Self {
        Self::Chain(left.into(), vec![(operator, right)])
    }

    pub(super) fn each(pattern: Self, items: Self, body: Self) -> Self {
        Self::Each(Loop { pattern, items, body }.into())
    }

    pub(super) fn branch(test: Self, then: Self, otherwise: Self) -> Self {
        Self::If(Branch { test, then, otherwise }.into())
    }

    /// Code that may or may not run, and whose value is not known.
    pub(super) fn maybe(body: Vec<Self>) -> Self {
        Self::branch(Self::Unknown, Self::Block(body), Self::Unknown)
    }
}
