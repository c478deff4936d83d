//! A second opinion from tree-sitter's grammar for a shell.
//!
//! A command can only hide from our parser in text that it takes for inert: a comment, single
//! quotes or a quoted heredoc. If tree-sitter sees a command start there, the two disagree, and the
//! text counts as unreadable. The other direction proves nothing, as tree-sitter does lose
//! commands.

use std::ops::Range;

use tree_sitter::{Language, Tree};

use super::grammar;
use crate::Cause;
use crate::model::word::show;

/// Past this size, our own reading stands alone.
const MAX_TEXT_BYTES: usize = 32 << 10;

/// Why the text cannot be trusted, if the two parsers disagree. `inert` is in source order.
pub(super) fn disagreement(
    grammar: impl Into<Language>,
    text: &str,
    inert: &[Range<usize>],
) -> Option<Cause> {
    if text.len() > MAX_TEXT_BYTES {
        return None;
    }
    let mut inert_texts = inert.iter().filter_map(|range| text.get(range.clone()));
    if !inert_texts.any(could_hide_command) {
        return None;
    }
    let tree = grammar::parse(&grammar.into(), text)?;
    // A tree with an error is no evidence, because tree-sitter also rejects some valid heredocs.
    if tree.root_node().has_error() {
        return None;
    }
    let start = command_starts(&tree).into_iter().find(|&start| is_inside(inert, start))?;
    let near: String = text.get(start..)?.chars().take_while(|&c| c != '\n').take(24).collect();
    let near = show(&near);
    Some(Cause::Syntax(format!("two shell parsers disagree on whether `{near}` is a command")))
}

/// Text with no separator or substitution in it holds no command on any reading.
fn could_hide_command(text: &str) -> bool {
    text.contains([';', '&', '|', '\n', '(', '`'])
}

/// Whether `position` is in one of the sorted `ranges`, past its first byte.
fn is_inside(ranges: &[Range<usize>], position: usize) -> bool {
    let started = ranges.partition_point(|range| range.start < position);
    ranges[..started].last().is_some_and(|range| range.contains(&position))
}

fn command_starts(tree: &Tree) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut cursor = tree.walk();
    loop {
        if cursor.node().kind() == "command" {
            starts.push(cursor.node().start_byte());
        }
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return starts;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_in_text_that_was_taken_for_inert_is_a_disagreement() {
        let bash = tree_sitter_bash::LANGUAGE;
        let after_echo = 5..17;
        let inert = std::slice::from_ref(&after_echo);
        assert!(disagreement(bash, "echo  a; rm -r b ", inert).is_some());
        assert_eq!(disagreement(bash, "echo 'a; rm -r b'", inert), None);
    }
}
