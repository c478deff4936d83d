//! The tools with which a tree-sitter tree is lowered to an [`Expr`].

use std::cell::Cell;

use tree_sitter::{Language, Node};

use super::tree::{Expr, MAX_DEPTH, Operator};
use crate::languages::grammar;
use crate::model::word::{escape, is_hole};

/// How a language lowers one node.
type Rule = fn(&Lowering<'_>, Node<'_>) -> Expr;

/// Parses `text` and lowers it by `rule`, unless parsing takes too much work.
pub(super) fn lower_text(text: &str, language: &Language, rule: Rule) -> Option<Expr> {
    let tree = if text.is_ascii() {
        grammar::parse(language, text)?
    } else {
        // A hole is parsed as a name of the same length in bytes, so positions stay as they are.
        grammar::parse(language, &text.replace(is_hole, "____"))?
    };
    let lowering = Lowering { source: text, depth: Cell::new(0), rule };
    Some(lowering.lower(tree.root_node()))
}

/// The source text under a syntax tree, and the way down it.
pub(super) struct Lowering<'s> {
    source: &'s str,
    depth: Cell<usize>,
    rule: Rule,
}

impl<'s> Lowering<'s> {
    pub(super) fn lower(&self, node: Node<'_>) -> Expr {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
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

    /// Lowers the child that has this name.
    pub(super) fn field(&self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Missing, |child| self.lower(child))
    }

    pub(super) fn all_children(&self, node: Node<'_>) -> Vec<Expr> {
        children(node).into_iter().map(|child| self.lower(child)).collect()
    }

    pub(super) fn first_child(&self, node: Node<'_>) -> Expr {
        children(node).first().map_or(Expr::Missing, |child| self.lower(*child))
    }

    /// A run of binary operators, without recursing down its long left side.
    pub(super) fn chain(&self, mut node: Node<'_>) -> Expr {
        let kind = node.kind();
        let mut rest = Vec::new();
        while node.kind() == kind
            && let Some(left) = node.child_by_field_name("left")
        {
            let operator = Operator::of(self.field_text(node, "operator"));
            rest.push((operator, self.field(node, "right")));
            node = left;
        }
        rest.reverse();
        Expr::Chain(self.lower(node).into(), rest)
    }

    /// `left += right`, and its like.
    pub(super) fn update(&self, node: Node<'_>) -> Expr {
        let operator = Operator::of(self.field_text(node, "operator"));
        let right = self.field(node, "right");
        match self.field(node, "left") {
            Expr::Name(name) => {
                let value = Expr::binary(Expr::Name(name.clone()), operator, right);
                Expr::assign(Expr::Name(name), value)
            }
            // Lowering any other target twice would double the cost at each level of nesting.
            other => Expr::assign(other, Expr::maybe(vec![right, Expr::Unknown])),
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
        if let Some(next_line) = after.strip_prefix('\n') {
            rest = next_line;
        } else if let Some((c, length)) = decode_escape(after) {
            // Escaped again, so that it cannot spell a hole.
            plain += &escape(c.to_string().as_bytes());
            rest = &after[length..];
        } else {
            plain.push('\\');
            rest = after;
        }
    }
    plain + rest
}

/// The character that `text` stands for after a backslash, and the length of its spelling.
fn decode_escape(text: &str) -> Option<(char, usize)> {
    match text.chars().next()? {
        'n' => Some(('\n', 1)),
        't' => Some(('\t', 1)),
        'r' => Some(('\r', 1)),
        'x' => Some((character_numbered(text.get(1..3)?, 16)?, 3)),
        'u' => Some((character_numbered(text.get(1..5)?, 16)?, 5)),
        '0'..='3' => Some((character_numbered(text.get(..3)?, 8)?, 3)),
        itself @ ('\\' | '\'' | '"' | '`' | '$' | '/') => Some((itself, 1)),
        _ => None,
    }
}

fn character_numbered(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}
