//! Statements: control flow and assignments.

use std::{mem, slice};

use super::tree::{CONTROL_KEYWORDS, Piece, Statement, Token, all_tokens, param_position};
use super::{PowerShell, Value, lowercase, unknown_value};
use crate::Word;
use crate::languages::windows::{Runs, files};

use crate::reader::cost;
use crate::text::listed;

/// The keywords that may be followed by an ordinary pipeline.
const JUMP_KEYWORDS: &str = "return throw exit break continue";
/// The variables that keep their value. After `$home = …` has failed, the script goes on.
pub(super) const READ_ONLY: &str = "home pid host pshome shellid error true false null";

impl PowerShell<'_, '_> {
    /// Reads statements, and gives all that they output.
    pub(super) fn statements(&mut self, statements: &[Statement<'_>]) -> Value {
        if !self.reader.descend() {
            return unknown_value();
        }
        let mut output = Vec::new();
        for statement in statements {
            let is_affordable = self.reader.spend(cost::STATEMENT);
            if !is_affordable {
                break;
            }
            output.extend(self.statement(statement));
            if self.stops_at_errors() && self.runs == Runs::Always {
                self.directories.assume_success();
            } else if !statement.guards_next {
                self.directories.end_chain();
            }
        }
        self.reader.ascend();
        output
    }

    fn stops_at_errors(&self) -> bool {
        self.variables.get("erroractionpreference").is_some_and(|value| lowercase(value) == "stop")
    }

    /// Reads statements that may not run.
    pub(super) fn block(&mut self, statements: &[Statement<'_>]) -> Value {
        let outer = mem::replace(&mut self.runs, Runs::Maybe);
        let output = self.statements(statements);
        self.runs = outer;
        output
    }

    pub(super) fn statement(&mut self, statement: &Statement<'_>) -> Value {
        let Some(first) = statement.pipeline.first() else { return Vec::new() };
        let mut output = Vec::new();
        let tokens = self.control(&first.tokens, &mut output);
        let Some(equals) = tokens.iter().rposition(|token| token.is_mark("=")) else {
            // What follows a keyword such as `return` may be a control statement itself.
            let tokens = self.control(tokens, &mut output);
            output.extend(self.pipeline(statement, tokens));
            return output;
        };
        let value = self.assigned_value(statement, &tokens[equals + 1..]);
        self.assign(&tokens[..equals], &value);
        self.keep_block(&tokens[..equals], &tokens[equals + 1..]);
        output
    }

    /// Reads the right side of an assignment, which starts with these tokens of `statement`.
    pub(super) fn assigned_value(
        &mut self,
        statement: &Statement<'_>,
        tokens: &[Token<'_>],
    ) -> Value {
        let mut value = Vec::new();
        let source = self.control(tokens, &mut value);
        value.extend(self.pipeline(statement, source));
        value
    }

    /// Reads the control statements at the start of `tokens`, and gives what is left. What their
    /// blocks output is added to `output`, as for `$folder = if ($a) { 'b' } else { 'c' }`.
    fn control<'t, 'a>(
        &mut self,
        mut tokens: &'t [Token<'a>],
        output: &mut Value,
    ) -> &'t [Token<'a>] {
        tokens = &tokens[param_position(tokens).unwrap_or(0)..];
        while let [first, rest @ ..] = tokens {
            let keyword = first.keyword();
            if listed(JUMP_KEYWORDS, &keyword) {
                return rest;
            }
            if !listed(CONTROL_KEYWORDS, &keyword) {
                break;
            }
            // Each runs to the end of its block, except `param`, which has only its list.
            let block = rest.iter().position(|token| matches!(token.pieces(), [Piece::Block(_)]));
            let last = if keyword == "param" { Some(0) } else { block };
            let (own, after) =
                rest.split_at(last.map_or(rest.len(), |last| rest.len().min(last + 1)));
            output.extend(self.control_statement(&keyword, own));
            tokens = after;
        }
        tokens
    }

    fn control_statement(&mut self, keyword: &str, tokens: &[Token<'_>]) -> Value {
        let mut output = Vec::new();
        if matches!(keyword, "function" | "filter") {
            self.define(tokens);
            return output;
        }
        for piece in tokens.iter().flat_map(Token::pieces) {
            match piece {
                Piece::Group(header) if keyword == "for" => self.for_header(header, tokens),
                Piece::Block(body) if listed("foreach while do", keyword) => {
                    output.extend(self.repeated(body));
                }
                Piece::Group(header) if keyword == "foreach" => self.bind_loop_variable(header),
                // Only the caller of a script or a block knows their values.
                Piece::Group(list) if keyword == "param" => {
                    self.bind(list, None);
                }
                // The labels of its arms are values, and must not be read as commands.
                Piece::Block(arms) if keyword == "switch" => {
                    self.variables.remove("_");
                    for token in all_tokens(arms) {
                        let value = self.word(token.pieces());
                        if let [Piece::Block(_)] = token.pieces() {
                            output.extend(value);
                        }
                    }
                }
                Piece::Group(condition) => {
                    self.statements(condition);
                    self.narrow_by(condition);
                }
                Piece::Block(body) => output.extend(self.block(body)),
                _ => {}
            }
        }
        output
    }

    fn assign(&mut self, target: &[Token<'_>], value: &[Word]) {
        let pieces: Vec<_> = target.iter().flat_map(Token::pieces).collect();
        // `$x = …` or `[string]$x = …`, and not `$x += …`, `$x.y = …` or `$x, $y = …`.
        let is_plain =
            matches!(pieces[..], [Piece::Variable(_)] | [Piece::Bare(_), Piece::Variable(_)]);
        for piece in pieces {
            let Piece::Variable(name) = piece else {
                self.word(slice::from_ref(piece));
                continue;
            };
            if listed(READ_ONLY, name) {
                continue;
            }
            // `${C:\notes.txt} = …` writes that file.
            if name.contains(['\\', '/']) {
                files::redirect(self.reader, ">", &Word::new(name), None);
            }
            let mut value = if is_plain { value.to_vec() } else { unknown_value() };
            let may_keep_old_value = self.runs == Runs::Maybe || !is_plain;
            if may_keep_old_value {
                value.extend(self.variables.remove(name).unwrap_or_default());
            }
            if !is_plain {
                self.tables.forget(&value);
            }
            self.reader.spend(cost::STATEMENT * value.len());
            if let Some(name) = name.strip_prefix("env:") {
                let exported = if let [only] = &value[..] { only.clone() } else { Word::unknown() };
                self.reader.scope.environment.insert(name.to_uppercase(), exported);
            }
            self.variables.insert(name.clone(), value);
        }
    }
}
