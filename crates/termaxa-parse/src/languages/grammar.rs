//! Parsing with a tree-sitter grammar.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

/// Parses `text`, or gives up after `time_limit`, since tree-sitter is not linear on all input.
pub(super) fn parse(grammar: &Language, text: &str, time_limit: Duration) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let started = Instant::now();
    let mut check_time = |_: &ParseState| {
        if started.elapsed() < time_limit {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut check_time);
    let mut text_from = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut text_from, None, Some(options))
}
