//! A second opinion from tree-sitter's grammar for a shell.
//!
//! A command can only hide from our parser in text that it takes for inert: a comment, single
//! quotes or a quoted heredoc. If tree-sitter sees a command start there, the two disagree, and the
//! text counts as unreadable. The other direction proves nothing, as tree-sitter does lose commands.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use crate::Cause;
use crate::model::word::show;

/// tree-sitter is not linear on all input. Past these bounds our own reading stands alone.
const LONGEST: usize = 32 << 10;
const DEADLINE: Duration = Duration::from_millis(50);

/// Why the text cannot be trusted, if the two parsers disagree. `inert` is in source order.
pub(crate) fn doubt(language: &Language, text: &str, inert: &[Range<usize>]) -> Option<Cause> {
    // Text with no separator or substitution in it holds no command on any reading.
    let could_hide = |range: &Range<usize>| {
        text.get(range.clone()).is_some_and(|it| it.contains([';', '&', '|', '\n', '(', '`']))
    };
    if text.len() > LONGEST || !inert.iter().any(could_hide) {
        return None;
    }
    // An error in its tree is no evidence: it rejects valid heredocs, among other things.
    let tree = parse(language, text).filter(|tree| !tree.root_node().has_error())?;
    let start = command_starts(&tree).into_iter().find(|&start| {
        let before = inert.partition_point(|range| range.start < start);
        inert[..before].last().is_some_and(|range| range.contains(&start))
    })?;
    let near: String = text.get(start..)?.chars().take_while(|&c| c != '\n').take(24).collect();
    Some(Cause::Syntax(format!(
        "two shell parsers disagree on whether `{}` is a command",
        show(&near)
    )))
}

fn parse(language: &Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let started = Instant::now();
    let mut watch = |_: &ParseState| {
        if started.elapsed() > DEADLINE {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut watch);
    parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

fn command_starts(tree: &Tree) -> Vec<usize> {
    let (mut cursor, mut starts) = (tree.walk(), Vec::new());
    loop {
        if cursor.node().kind() == "command" {
            starts.push(cursor.node().start_byte());
        }
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return starts;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_in_text_that_was_taken_for_inert_is_a_disagreement() {
        let bash = tree_sitter_bash::LANGUAGE.into();
        let after_echo = 5..17;
        let inert = std::slice::from_ref(&after_echo);
        assert!(doubt(&bash, "echo  a; rm -r b ", inert).is_some());
        assert_eq!(doubt(&bash, "echo 'a; rm -r b'", inert), None);
    }
}
