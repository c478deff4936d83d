//! `WHERE` clauses that select every row, such as `WHERE 1=1`.

use std::cmp::Ordering;

use sqlparser::ast::{BinaryOperator, Expr, UnaryOperator};

/// How many levels of brackets, `AND` and `OR` are looked into.
const MAX_DEPTH: usize = 100;

/// Whether a statement with this `WHERE` clause, or with none, touches every row.
pub(super) fn selects_every_row(condition: Option<&Expr>) -> bool {
    condition.is_none_or(|condition| is_always_true(condition, 0))
}

fn is_always_true(condition: &Expr, depth: usize) -> bool {
    if depth >= MAX_DEPTH {
        return false;
    }
    match condition {
        Expr::Nested(inner) => is_always_true(inner, depth + 1),
        Expr::Value(_) => {
            is_spelt(condition, "true") || number(condition).is_some_and(|number| number != 0.0)
        }
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => is_spelt(expr, "false"),
        Expr::Like { negated: false, pattern, .. }
        | Expr::ILike { negated: false, pattern, .. } => is_spelt(pattern, "'%'"),
        Expr::BinaryOp { left, op: BinaryOperator::Or, right } => {
            is_always_true(left, depth + 1) || is_always_true(right, depth + 1)
        }
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            is_always_true(left, depth + 1) && is_always_true(right, depth + 1)
        }
        Expr::BinaryOp { left, op, right } => always_compares(left, op, right),
        _ => false,
    }
}

fn always_compares(left: &Expr, operator: &BinaryOperator, right: &Expr) -> bool {
    if *operator == BinaryOperator::Eq {
        // Two placeholders look alike, and need not be given the same value.
        return spelling(left).is_some_and(|text| text != "?" && is_spelt(right, &text));
    }
    let (Some(left), Some(right)) = (number(left), number(right)) else { return false };
    matches!(
        (operator, left.partial_cmp(&right)),
        (
            BinaryOperator::NotEq | BinaryOperator::Gt | BinaryOperator::GtEq,
            Some(Ordering::Greater)
        ) | (
            BinaryOperator::NotEq | BinaryOperator::Lt | BinaryOperator::LtEq,
            Some(Ordering::Less)
        )
    )
}

/// The text of a literal or a column's name.
fn spelling(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Value(_) | Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
            Some(expr.to_string())
        }
        _ => None,
    }
}

fn is_spelt(expr: &Expr, text: &str) -> bool {
    spelling(expr).as_deref() == Some(text)
}

fn number(expr: &Expr) -> Option<f64> {
    spelling(expr)?.parse().ok()
}
