//! `declare`, `local`, `export`, `readonly` and `unset`.

use crate::Word;
use crate::languages::bash::Shell;
use crate::languages::bash::state::Value;
use crate::languages::bash::syntax::{Token, is_name};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::Stream;

impl Shell<'_, '_> {
    pub(super) fn declare(&mut self, builtin: &str, tokens: &[Token], args: &[Word]) {
        let mut flags = String::new();
        let mut operands = Vec::new();
        for word in args {
            if let Some(letters) = word.text().strip_prefix('-') {
                flags += letters;
            } else if !word.text().starts_with('+') {
                operands.push(word);
            }
        }
        let only_prints = operands.is_empty() || flags.contains(['p', 'f', 'F']);
        if only_prints {
            return self.print(&Stream::unknown());
        }

        // Every value is expanded before any is assigned.
        for (name, value) in self.declarations(tokens, &operands) {
            if !is_name(name) {
                continue;
            }
            let is_global = matches!(builtin, "export" | "readonly") || flags.contains('g');
            if !is_global {
                self.make_local(name);
            }
            match value {
                // To `export`, `-n` means something else than a reference.
                Some(Value::Text(other)) if flags.contains('n') && builtin != "export" => {
                    self.state.set(name, Value::Reference(other));
                }
                Some(Value::Text(expression)) if flags.contains('i') => {
                    self.read_expression(&expression);
                    self.assign(name, Value::text(NAME_HOLE));
                }
                // These change the value's case.
                Some(_) if flags.contains(['l', 'u']) => self.assign(name, Value::text(HOLE)),
                Some(value) => self.assign(name, value),
                None => {}
            }
            if builtin == "export" || flags.contains('x') {
                self.export(name);
            }
            if builtin == "readonly" {
                self.state.readonly.insert(name);
            } else if flags.contains('r') {
                self.make_locally_readonly(name);
            }
        }
    }

    /// The name that each operand declares, and its value if it gives one.
    fn declarations<'a>(
        &mut self,
        tokens: &'a [Token],
        operands: &[&'a Word],
    ) -> Vec<(&'a str, Option<Value>)> {
        // The operands that the parser took for assignments come here unexpanded, and in order.
        let mut assignments = tokens.iter().filter(|token| token.assignment().is_some()).peekable();
        let mut declarations = Vec::new();
        for operand in operands {
            let text = operand.text();
            let token = assignments.next_if(|token| token.span.text() == text);
            if let Some(assignment) = token.and_then(Token::assignment) {
                declarations.push((assignment.name.as_str(), Some(self.assigned(assignment))));
                continue;
            }
            self.check_subscript(text);
            match text.split_once('=') {
                Some((name, value)) => declarations.push((name, Some(Value::text(value)))),
                None => declarations.push((text, None)),
            }
        }
        declarations
    }

    pub(super) fn unset(&mut self, args: &[Word]) {
        // A function that is unset on one branch may still be there on another, so it is kept.
        if args.first().is_some_and(|word| word.text() == "-f") {
            return;
        }
        for name in args.iter().map(Word::text).filter(|name| is_name(name)) {
            self.assign(name, Value::Unset);
        }
    }
}
