//! Hashtables that are written out, as in `$p = @{Path = 'dist'}`, for `$p.Path` and `Remove-Item @p`.
//!
//! A [`Value`] holds only words, so a table stands in one as an unknown word whose spelling tells
//! which table it is. Whatever does not look here therefore takes a table for something unknown.

use std::collections::HashMap;

use super::parameters::Argument;
use super::tree::{Piece, Statement, Token};
use super::values::size;
use super::{PowerShell, Value, lowercase, members, unknown_value};
use crate::Word;
use crate::text::listed;

/// Each key in lower case, with its value.
type Entries = Vec<(String, Value)>;

#[derive(Default)]
pub(super) struct Tables {
    /// Those whose keys are all known, and that nothing may have changed since.
    known: HashMap<Word, Entries>,
    made: usize,
}

impl Tables {
    fn add(&mut self, entries: Entries) -> Word {
        self.made += 1;
        let table = Word::unknown().written_as(&format!("hashtable {}", self.made));
        self.known.insert(table.clone(), entries);
        table
    }

    /// Notes that the tables in a value may have changed, under whatever name they are held.
    pub(super) fn forget(&mut self, value: &[Word]) {
        for word in value {
            self.known.remove(word);
        }
    }
}

impl PowerShell<'_, '_> {
    /// Reads what is inside `@{…}`.
    pub(super) fn table(&mut self, statements: &[Statement<'_>]) -> Value {
        if !self.reader.descend() {
            return unknown_value();
        }
        let mut entries = Vec::new();
        for statement in statements {
            if let Some((key, source)) = split_entry(statement) {
                entries.push((key, self.assigned_value(statement, source)));
            } else {
                self.statement(statement);
            }
        }
        self.reader.ascend();
        let are_keys_known = entries.len() == statements.len();
        if are_keys_known { vec![self.tables.add(entries)] } else { unknown_value() }
    }

    /// The value of a property, which is spelt like `.path`. That of a table is its entry.
    pub(super) fn property(&mut self, object: Value, spelling: &str) -> Value {
        if !object.iter().any(|word| self.tables.known.contains_key(word)) {
            return members::property(object, spelling);
        }
        let key = spelling.trim_start_matches('.');
        let mut value = Vec::new();
        for word in &object {
            let entries = self.tables.known.get(word).map(Vec::as_slice).unwrap_or_default();
            let Some((_, entry)) = entries.iter().find(|(own_key, _)| own_key == key) else {
                return unknown_value();
            };
            let is_affordable = self.reader.spend(entries.len() + size(entry));
            if !is_affordable {
                return unknown_value();
            }
            value.extend_from_slice(entry);
        }
        value
    }

    /// The paths that `Select-Object` adds to these items, by a property such as `@{n='Path';e={…}}`.
    pub(super) fn calculated_paths(&self, properties: &[Word], items: &[Word]) -> Value {
        let mut paths = Vec::new();
        for property in properties.iter().filter(|property| property.known().is_none()) {
            let entries = self.tables.known.get(property).map(Vec::as_slice).unwrap_or_default();
            let name = entries.iter().find(|(key, _)| listed("n name l label", key));
            if let Some((_, name)) = name
                && name.iter().all(|word| word.known().is_some())
                && !listed("path literalpath pspath lp fullname", &lowercase(name))
            {
                continue;
            }
            match entries.iter().find(|(key, _)| listed("e expression", key)) {
                Some((_, value)) if value == items => {}
                // A text there names another property, and cannot be told from a block's value.
                Some((_, value)) => paths.extend(value.iter().cloned().chain(unknown_value())),
                None => paths.push(Word::unknown()),
            }
        }
        paths
    }

    /// The parameters that `@name` gives, each spelt `-key:value`, if it is one known table.
    pub(super) fn splatted_arguments(&mut self, name: &str) -> Option<Vec<Argument>> {
        let [table] = &self.variable(name)[..] else { return None };
        let mut arguments = Vec::new();
        for (key, mut value) in self.tables.known.get(table)?.clone() {
            self.reader.spend(key.len() + size(&value));
            // With nothing after its colon, a parameter would take the next argument.
            value.retain(|word| !word.text().is_empty());
            if !value.is_empty() {
                let value = self.concatenate(&[Word::new(format!("-{key}:"))], &value);
                arguments.push(Argument { is_parameter: true, value });
            }
        }
        Some(arguments)
    }
}

/// The key of `key = …` in lower case, if it is written out, and the tokens after the `=`.
fn split_entry<'s, 'a>(statement: &'s Statement<'a>) -> Option<(String, &'s [Token<'a>])> {
    let [key, Token::Mark("="), source @ ..] = &statement.pipeline.first()?.tokens[..] else {
        return None;
    };
    let pieces = match key.pieces() {
        [Piece::Double(inner)] => inner,
        pieces => pieces,
    };
    let [Piece::Bare(text) | Piece::Quoted(text)] = pieces else { return None };
    // In `key = $name = …`, a variable is assigned too.
    if source.iter().any(|token| token.is_mark("=")) {
        return None;
    }
    Some((text.to_lowercase(), source))
}
