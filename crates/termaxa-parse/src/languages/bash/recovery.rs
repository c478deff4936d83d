//! The commands that follow a syntax error in a script.
//!
//! What we take for an error may be valid in the shell that really runs the script, which then goes
//! on. Unreadable text in a script asks nothing, so the rest must still be looked at. Our parser
//! stops at an error, but tree-sitter's tree goes round it, and tells where the later commands are.

use tree_sitter::Node;

use super::outcome::{Outcome, Status};
use super::{Shell, syntax};
use crate::languages::grammar;
use crate::text::listed;

/// The kinds of node that are whole commands.
const STATEMENTS: &str = "command list pipeline redirected_statement negated_command subshell \
    compound_statement if_statement for_statement c_style_for_statement while_statement \
    case_statement function_definition variable_assignment declaration_command unset_command";

impl Shell<'_, '_> {
    /// Reads each whole command that can be found in `text`, which starts with an error.
    pub(super) fn recover(&mut self, text: &str) -> Outcome {
        if let Some(tree) = grammar::parse(&tree_sitter_bash::LANGUAGE.into(), text) {
            let mut pending = vec![tree.root_node()];
            while let Some(node) = pending.pop()
                && !self.reader.is_exhausted()
            {
                match self.parse_statement(text, node) {
                    Some(list) => self.read_fragment(&list),
                    None => pending.extend(children_in_reverse(node)),
                }
            }
        }
        self.end_with(Status::Either)
    }

    /// The commands of a node, if it is a statement that our own parser accepts.
    fn parse_statement(&mut self, text: &str, node: Node<'_>) -> Option<syntax::List> {
        let source = text.get(node.byte_range())?;
        if !listed(STATEMENTS, node.kind()) {
            return None;
        }
        let is_affordable = self.reader.spend(source.len());
        if !is_affordable {
            return None;
        }
        let parsed = syntax::parse(source, self.dialect);
        if parsed.error.is_none() { Some(parsed.list) } else { None }
    }

    /// A fragment may have lost the condition around it, so its `exit` does not end the reading.
    fn read_fragment(&mut self, list: &syntax::List) {
        let before = self.state.clone();
        self.state = self.list(list).merged().unwrap_or(before);
    }
}

fn children_in_reverse(node: Node<'_>) -> Vec<Node<'_>> {
    let mut children: Vec<_> = node.named_children(&mut node.walk()).collect();
    children.reverse();
    children
}
