//! `declare`, `local`, `export`, `readonly` and `unset`.

use crate::Word;
use crate::languages::bash::Shell;
use crate::languages::bash::state::Value;
use crate::languages::bash::syntax::{Part, Token, is_name};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::Stream;

impl Shell<'_, '_> {
    pub(super) fn declare(&mut self, builtin: &str, tokens: &[Token], args: &[Word]) {
        let (options, operands): (Vec<_>, Vec<_>) =
            args.iter().partition(|word| word.text().starts_with(['-', '+']));
        let has = |letter| {
            options.iter().any(|word| word.text().starts_with('-') && word.text().contains(letter))
        };
        if operands.is_empty() || has('p') || has('f') || has('F') {
            return self.print(&Stream::unknown());
        }

        let mut assignments = tokens
            .iter()
            .filter_map(|token| match &token.parts[..] {
                [Part::Assignment(assignment)] => Some((token.span.text(), assignment)),
                _ => None,
            })
            .peekable();
        // Every value is expanded before any is assigned.
        let mut declared = Vec::new();
        for word in operands {
            declared.push(match assignments.next_if(|(text, _)| *text == word.text()) {
                Some((_, assignment)) => {
                    (assignment.name.as_str(), Some(self.assigned(assignment)))
                }
                None => {
                    self.check_subscript(word.text());
                    word.text()
                        .split_once('=')
                        .map_or((word.text(), None), |(name, text)| (name, Some(Value::text(text))))
                }
            });
        }
        for (name, value) in declared.into_iter().filter(|(name, _)| is_name(name)) {
            if !matches!(builtin, "export" | "readonly") && !has('g') {
                self.make_local(name);
            }
            match value {
                Some(Value::Text(other)) if has('n') && builtin != "export" => {
                    self.state.set(name, Value::Reference(other))
                }
                Some(Value::Text(text)) if has('i') => {
                    self.forget_assigned(&text);
                    self.assign(name, Value::text(NAME_HOLE));
                }
                Some(_) if has('l') || has('u') => self.assign(name, Value::text(HOLE)),
                Some(value) => self.assign(name, value),
                None => {}
            }
            if builtin == "export" || has('x') {
                self.export(name);
            }
            if builtin == "readonly" || has('r') {
                let mark = format!("readonly {name}");
                if builtin != "readonly" {
                    self.make_local(&mark);
                }
                self.state.set(&mark, Value::Unset);
            }
        }
    }

    pub(super) fn unset(&mut self, args: &[Word]) {
        if args.first().is_some_and(|word| word.text() == "-f") {
            return;
        }
        for name in args.iter().map(Word::text).filter(|name| is_name(name)) {
            self.assign(name, Value::Unset);
        }
    }
}
