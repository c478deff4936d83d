//! What AppleScript, or JavaScript under `osascript`, tells an application to do.

use super::tokens::Token::{self, Mark, Name, Quoted};
use crate::ResourceOp;
use crate::languages::code::op::Op;
use crate::languages::code::tree::Expr;

/// The orders that lose something, if the tokens name an application at all.
pub(super) fn orders(tokens: &[Token<'_>]) -> Vec<Expr> {
    let mut orders = Vec::new();
    if !(0..tokens.len()).any(|at| names_application(&tokens[at..])) {
        return orders;
    }
    for token in tokens {
        let Name(name) = token else { continue };
        let op = match super::last_part(name).to_lowercase().as_str() {
            "empty" => Op::Destroy(ResourceOp::Destroy, "the Trash"),
            "delete" | "erase" => Op::Destroy(ResourceOp::Destroy, "an application's data"),
            "quit" | "shut" | "shutdown" | "restart" => {
                Op::Destroy(ResourceOp::Destroy, "an application's unsaved work")
            }
            _ => continue,
        };
        orders.push(Expr::Perform(op, Vec::new()));
    }
    orders
}

/// Whether the tokens start like `application "Finder"` or `Application("Finder")`.
fn names_application(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [Name(word), Quoted(..), ..] => {
            word.eq_ignore_ascii_case("application") || word.eq_ignore_ascii_case("app")
        }
        [Name(word), Name(id), Quoted(..), ..] => word == "application" && id == "id",
        [Name(word), Mark('('), Quoted(..), ..] => word == "Application",
        _ => false,
    }
}
