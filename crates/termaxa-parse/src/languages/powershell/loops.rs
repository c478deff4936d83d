//! Loops. A body is read only once, so what one round leaves for the next is made unknown first.

use std::collections::BTreeSet;
use std::slice;

use super::statements::READ_ONLY;
use super::tree::{Element, Piece, Statement, Token};
use super::{PowerShell, Value};
use crate::Word;
use crate::model::word::NAME_HOLE;
use crate::reader::cost;
use crate::text::listed;

/// The names of the variables that a loop's body has used so far.
type Used = BTreeSet<String>;

impl PowerShell<'_, '_> {
    /// Reads a block that may run many times.
    pub(super) fn repeated(&mut self, body: &[Statement<'_>]) -> Value {
        self.forget_changed(body, &mut Used::new());
        self.block(body)
    }

    /// Reads `$i = 1; $i -le 3; $i++`, of a loop with these tokens.
    pub(super) fn for_header(&mut self, header: &[Statement<'_>], tokens: &[Token<'_>]) {
        let Some((first, repeated)) = header.split_first() else { return };
        self.statements(slice::from_ref(first));
        for piece in tokens.iter().flat_map(Token::pieces) {
            if let Piece::Block(body) = piece {
                self.forget_changed(body, &mut Used::new());
            }
        }
        self.repeated(repeated);
    }

    /// Reads `$x in …`, after which the variable holds every item at once.
    pub(super) fn bind_loop_variable(&mut self, header: &[Statement<'_>]) {
        for statement in header {
            let Some(first) = statement.pipeline.first() else { continue };
            let items = self.pipeline(statement, first.tokens.get(2..).unwrap_or_default());
            if let Some([Piece::Variable(name)]) = first.tokens.first().map(Token::pieces)
                && !listed(READ_ONLY, name)
            {
                self.variables.insert(name.clone(), items);
            }
        }
    }

    /// Makes unknown each variable that these statements use and then assign.
    fn forget_changed(&mut self, statements: &[Statement<'_>], used: &mut Used) {
        let is_affordable = self.reader.spend(cost::STATEMENT * statements.len());
        if !is_affordable {
            return;
        }
        for element in statements.iter().flat_map(|statement| &statement.pipeline) {
            // `$x = …` does not use the old value, as `$x += …` and `$x.y = …` do.
            let source = match &element.tokens[..] {
                [target, Token::Mark("="), source @ ..] if target.pieces().len() == 1 => source,
                all => all,
            };
            for token in source {
                self.forget_counted(token);
                used.extend(token.splatted_variable());
                self.forget_changed_in(token.pieces(), used);
            }
            if let Some(name) = assigned_variable(element)
                && used.contains(name)
            {
                self.forget(name);
            }
        }
    }

    fn forget_changed_in(&mut self, pieces: &[Piece<'_>], used: &mut Used) {
        for piece in pieces {
            match piece {
                Piece::Variable(name) => {
                    used.insert(name.clone());
                }
                Piece::Double(inner) => self.forget_changed_in(inner, used),
                Piece::Group(inner) | Piece::Table(inner) | Piece::Block(inner) => {
                    self.forget_changed(inner, used);
                }
                Piece::Bare(_) | Piece::Quoted(_) => {}
            }
        }
    }

    /// Follows `$i++`, `--$i` and their like.
    pub(super) fn forget_counted(&mut self, token: &Token<'_>) {
        if let [Piece::Variable(name), Piece::Bare(step)]
        | [Piece::Bare(step), Piece::Variable(name)] = token.pieces()
            && listed("++ --", step)
        {
            self.variables.insert(name.clone(), vec![Word::new(NAME_HOLE)]);
        }
    }

    /// Notes that a variable may hold anything besides what it is known to.
    pub(super) fn forget(&mut self, name: &str) {
        if let Some(value) = self.variables.get_mut(name) {
            value.push(Word::unknown());
        }
    }
}

/// The variable that an element assigns, in whole or in part.
fn assigned_variable<'e>(element: &'e Element<'_>) -> Option<&'e str> {
    let [Piece::Variable(name), ..] = element.tokens.first()?.pieces() else { return None };
    let is_assignment = element.tokens.iter().any(|token| token.is_mark("="));
    if is_assignment { Some(name) } else { None }
}
