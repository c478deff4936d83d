//! Parsing with a tree-sitter grammar.
//!
//! tree-sitter is not linear on all input, so its work is bounded. The work is counted and not
//! timed, because a busy machine must give the same plan as an idle one.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

/// The text is handed over in pieces of this size, so that reading it again and again is noticed.
const PIECE_BYTES: usize = 256;
/// What a round of the parser costs, between two reports of its progress, counted in pieces.
const ROUND_COST: usize = 16;
/// The work that any text is allowed, besides a piece for each of its bytes.
const BASE_ALLOWANCE: usize = 8192;

/// Parses `text`, unless that takes many times the work that ordinary code of its length does.
pub(super) fn parse(grammar: &Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let allowance = BASE_ALLOWANCE + text.len();
    let work = Cell::new(0);
    let mut count_round = |_: &ParseState| {
        work.set(work.get() + ROUND_COST);
        if work.get() > allowance { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut piece_at = |at: usize, _| {
        work.set(work.get() + 1);
        let rest = text.as_bytes().get(at..).unwrap_or_default();
        // An empty piece is the end of the text, which stops a scanner that never reports.
        let length = if work.get() > allowance { 0 } else { rest.len().min(PIECE_BYTES) };
        &rest[..length]
    };
    let options = ParseOptions::new().progress_callback(&mut count_round);
    let tree = parser.parse_with_options(&mut piece_at, None, Some(options));
    if work.get() > allowance { None } else { tree }
}
