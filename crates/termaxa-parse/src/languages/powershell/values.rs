//! The values of words and expressions.

use std::slice;

use super::tree::{Piece, Statement, Token};
use super::{PowerShell, Value, members, unknown_value};
use crate::languages::windows::environment;
use crate::model::word::NAME_HOLE;
use crate::{Word, limits};

const LONGEST_RANGE: usize = 100;

/// Whether bare text starts an expression, and so is not the name of a command.
pub(super) fn starts_expression(text: &str) -> bool {
    is_arithmetic(text) || text.starts_with(['[', '-', '+', '!'])
}

/// Whether a text is like `1+2` or `10mb`, and unlike `7z`.
fn is_arithmetic(text: &str) -> bool {
    let text = text.to_lowercase();
    let without_unit = text.trim_end_matches(['k', 'm', 'g', 'b']);
    text.starts_with(|c: char| c.is_ascii_digit())
        && without_unit.chars().all(|c| c.is_ascii_digit() || "./*+-".contains(c))
}

fn is_range_or_sum(text: &str) -> bool {
    is_arithmetic(text) && (text.contains("..") || text.contains(['+', '-', '*', '/']))
}

fn is_number(word: &Word) -> bool {
    word.text().parse::<i64>().is_ok()
}

/// The numbers of a short range such as `1..3`. Any other arithmetic gives some number.
fn numbers(text: &str) -> Value {
    if let Some((first, last)) = text.split_once("..")
        && let (Ok(first), Ok(last)) = (first.parse::<usize>(), last.parse::<usize>())
        && first.abs_diff(last) < LONGEST_RANGE
    {
        return (first.min(last)..=first.max(last)).map(|n| Word::new(n.to_string())).collect();
    }
    vec![Word::new(NAME_HOLE)]
}

impl PowerShell<'_, '_> {
    /// Reads an expression. Of its operators, only `,` and the `+` of two texts are worked out.
    pub(super) fn expression(&mut self, tokens: &[&Token<'_>]) -> Value {
        let mut value = Vec::new();
        let mut operator = None;
        for token in tokens.iter().filter(|token| !token.is_mark(",")) {
            self.forget_counted(token);
            let keyword = token.keyword();
            if keyword.starts_with(['-', '+', '*', '/', '%']) {
                operator = Some(keyword);
                continue;
            }
            let operand = match token.pieces() {
                [Piece::Bare(text), rest @ ..] if is_range_or_sum(text) => {
                    self.word(rest);
                    numbers(text)
                }
                pieces => self.word(pieces),
            };
            match operator.take().as_deref() {
                None => value.extend(operand),
                Some("+") if value.iter().all(is_number) => value = vec![Word::new(NAME_HOLE)],
                Some("+") if value.len() == 1 && operand.len() == 1 => {
                    value = self.concatenate(&value, &operand);
                }
                Some(_) => value = unknown_value(),
            }
        }
        value
    }

    /// The value of pieces with no space between them, such as `"$dir\x"` or `$file.FullName`.
    pub(super) fn word(&mut self, pieces: &[Piece<'_>]) -> Value {
        if let [Piece::Variable(list), Piece::Bare(method), Piece::Group(_), ..] = pieces
            && members::adds_items(method)
        {
            self.forget(list);
        }
        let mut value: Option<Value> = None;
        // After an object a dot starts a member, whereas in `notes.txt` it is text.
        let mut follows_object = false;
        let mut pieces = pieces.iter().peekable();
        while let Some(piece) = pieces.next() {
            if let Piece::Bare(text) = piece {
                let is_member =
                    text.contains("::") || (follows_object && text.starts_with(['.', '[']));
                if is_member {
                    let group = pieces.next_if(|next| matches!(next, Piece::Group(_)));
                    value =
                        Some(self.member(value.unwrap_or_default(), &text.to_lowercase(), group));
                    follows_object = true;
                    continue;
                }
                let is_cast =
                    text.starts_with('[') && text.ends_with(']') && pieces.peek().is_some();
                if is_cast {
                    continue;
                }
            }
            follows_object = value.is_none() && !matches!(piece, Piece::Bare(_));
            let next = self.piece(piece);
            value = Some(match value {
                Some(start) => self.concatenate(&start, &next),
                None => next,
            });
        }
        value.unwrap_or_default()
    }

    fn piece(&mut self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Bare(text) | Piece::Quoted(text) => vec![Word::new(text)],
            Piece::Double(inner) => {
                let mut value = vec![Word::default()];
                for piece in inner {
                    let next = self.word(slice::from_ref(piece));
                    value = self.concatenate(&value, &next);
                }
                value
            }
            Piece::Variable(name) => {
                self.read_block_in(name);
                self.variable(name)
            }
            Piece::Group(statements) => self.statements(statements),
            Piece::Table(statements) => self.table(statements),
            Piece::Block(statements) => self.script_block(statements),
        }
    }

    /// Such a block is most often run for each item of a pipe.
    pub(super) fn script_block(&mut self, statements: &[Statement<'_>]) -> Value {
        let Some(items) = self.piped.take() else { return self.repeated(statements) };
        let outer_item = self.variable("_");
        self.variables.insert("_".into(), items.clone());
        let output = self.repeated(statements);
        self.variables.insert("_".into(), outer_item);
        self.piped = Some(items);
        output
    }

    /// Reads a property, or a method if `arguments` follow its name.
    fn member(&mut self, object: Value, spelling: &str, arguments: Option<&Piece<'_>>) -> Value {
        let Some(arguments) = arguments else { return self.property(object, spelling) };
        // In `.Parent.Delete()`, the method is not called on the object itself.
        let object = match spelling.rsplit_once('.') {
            Some((properties, _)) if properties.contains('.') && !spelling.contains("::") => {
                self.property(object, properties)
            }
            _ => object,
        };
        let outer = self.piped.take();
        if spelling.ends_with(".foreach") || spelling.ends_with(".where") {
            self.piped = Some(object.clone());
        }
        let arguments = self.piece(arguments);
        self.piped = outer;
        // A method such as `Remove` changes a table.
        self.tables.forget(&object);
        self.method(&object, spelling, &arguments)
    }

    /// Every text of `starts` followed by every text of `ends`.
    pub(super) fn concatenate(&mut self, starts: &[Word], ends: &[Word]) -> Value {
        if starts.is_empty() || ends.is_empty() {
            return [starts, ends].concat();
        }
        if starts.len() * ends.len() > limits::EXPANSION {
            return unknown_value();
        }
        let is_affordable =
            self.reader.spend(size(starts) * ends.len() + size(ends) * starts.len());
        if !is_affordable {
            return unknown_value();
        }
        let mut value = Vec::new();
        for start in starts {
            for end in ends {
                value.push(Word::new([start.text(), end.text()].concat()));
            }
        }
        value
    }

    pub(super) fn variable(&mut self, name: &str) -> Value {
        let name = if name == "psitem" { "_" } else { name };
        if let Some(value) = self.variables.get(name) {
            let is_affordable = self.reader.spend(size(value));
            return if is_affordable { value.clone() } else { Vec::new() };
        }
        if let Some(name) = name.strip_prefix("env:") {
            return vec![environment(self.reader, name)];
        }
        match name {
            "null" => Vec::new(),
            "true" | "false" => vec![Word::new(name)],
            "home" => vec![environment(self.reader, name)],
            "pwd" => vec![self.reader.scope.directory.clone()],
            "pid" | "lastexitcode" => vec![Word::new(NAME_HOLE)],
            _ => unknown_value(),
        }
    }
}

/// The work that copying a value takes.
pub(super) fn size(value: &[Word]) -> usize {
    value.iter().map(|word| 8 + word.text().len()).sum()
}
