//! The values of words and expressions, and the .NET methods that they call.

use super::syntax::{Piece, Token};
use super::{PowerShell, Value};
use crate::languages::windows;
use crate::languages::windows::files::{each, manner, transfer};
use crate::model::word::{HOLE, NAME_HOLE, OWN_PID};
use crate::text::listed;
use crate::{Act, Cause, Word, limits};

/// Methods that only compute, by how their names start.
const PURE: &str = "to get is has contains starts ends index lastindex trim split join substring pad format round floor \
    ceiling min max abs sqrt pow parse tryparse match escape equals compare add insert append from read exists \
    combine new where foreach select count sort reverse concat urlencode urldecode computehash close dispose flush \
    writeline sleep elapsed stop clear";

/// Whether bare text starts an expression, and so is not the name of a command.
pub(super) fn starts_expression(text: &str) -> bool {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .to_lowercase()
            .trim_end_matches(['k', 'm', 'g', 'b'])
            .chars()
            .all(|c| c.is_ascii_digit() || "./*+-".contains(c));
    is_number || text.starts_with(['[', '-', '+', '!'])
}

impl PowerShell<'_, '_> {
    pub(super) fn expression(&mut self, tokens: &[&Token<'_>]) -> Value {
        let mut value = Vec::new();
        let mut operator = None;
        for token in tokens.iter().filter(|token| !token.is(",")) {
            let keyword = token.keyword();
            if keyword.starts_with(['-', '+', '*', '/', '%']) {
                operator = Some(keyword);
                continue;
            }
            let operand = self.word(token.pieces());
            match operator.take().as_deref() {
                None => value.extend(operand),
                Some("+") if value.len() == 1 && operand.len() == 1 => {
                    value = self.product(&value, &operand)
                }
                Some(_) => value = vec![Word::unknown()],
            }
        }
        value
    }

    pub(super) fn word(&mut self, pieces: &[Piece<'_>]) -> Value {
        let mut value: Option<Value> = None;
        let mut pieces = pieces.iter().peekable();
        let mut follows_object = false;
        while let Some(piece) = pieces.next() {
            let next = match piece {
                Piece::Bare(text)
                    if text.contains("::") || follows_object && text.starts_with(['.', '[']) =>
                {
                    let arguments = pieces
                        .next_if(|next| matches!(next, Piece::Group(_)))
                        .map(|group| self.word(std::slice::from_ref(group)));
                    value = Some(self.member(
                        value.unwrap_or_default(),
                        &text.to_lowercase(),
                        arguments,
                    ));
                    follows_object = true;
                    continue;
                }
                Piece::Bare(text)
                    if text.starts_with('[') && text.ends_with(']') && pieces.peek().is_some() =>
                {
                    continue;
                }
                Piece::Bare(text) | Piece::Quoted(text) => vec![Word::new(text)],
                Piece::Double(inner) => inner.iter().fold(vec![Word::default()], |start, piece| {
                    let next = self.word(std::slice::from_ref(piece));
                    self.product(&start, &next)
                }),
                Piece::Variable(name) => self.variable(name),
                Piece::Group(list) => self.statements(list),
                Piece::Block(list) => self.block(list),
            };
            follows_object = value.is_none() && !matches!(piece, Piece::Bare(_));
            value = Some(match value {
                Some(start) => self.product(&start, &next),
                None => next,
            });
        }
        value.unwrap_or_default()
    }

    /// Every text of `starts` followed by every text of `ends`.
    pub(super) fn product(&mut self, starts: &[Word], ends: &[Word]) -> Value {
        let size = |value: &[Word]| value.iter().map(|word| 8 + word.text().len()).sum::<usize>();
        if starts.is_empty() || ends.is_empty() {
            return [starts, ends].concat();
        } else if starts.len() * ends.len() > limits::EXPANSION
            || !self.reader.spend(size(starts) * ends.len() + size(ends) * starts.len())
        {
            return vec![Word::unknown()];
        }
        starts
            .iter()
            .flat_map(|start| ends.iter().map(|end| Word::new([start.text(), end.text()].concat())))
            .collect()
    }

    fn variable(&mut self, name: &str) -> Value {
        if let Some(value) = self.variables.get(if name == "psitem" { "_" } else { name }) {
            let is_affordable =
                self.reader.spend(value.iter().map(|word| 8 + word.text().len()).sum());
            return if is_affordable { value.clone() } else { Vec::new() };
        }
        vec![match name {
            "null" => return Vec::new(),
            "true" | "false" => Word::new(name),
            "home" => windows::environment(self.reader, name),
            "pwd" => self.reader.scope.directory.clone(),
            "pid" | "lastexitcode" => Word::new(NAME_HOLE),
            _ => name
                .strip_prefix("env:")
                .map_or_else(Word::unknown, |name| windows::environment(self.reader, name)),
        }]
    }

    /// Reads `.property`, `.method(…)` or `[type]::method(…)`.
    fn member(&mut self, object: Value, path: &str, arguments: Option<Value>) -> Value {
        let name = path.rsplit(['.', ':']).next().unwrap_or(path);
        let Some(arguments) = arguments else {
            return match path {
                ".fullname" | ".path" | ".pspath" | ".providerpath" => object,
                ".id" if object.iter().all(|it| it.text().starts_with(OWN_PID)) => object,
                ".name" | ".basename" | ".extension" | ".id" | ".count" | ".length" => {
                    vec![Word::new(NAME_HOLE)]
                }
                _ => vec![Word::unknown()],
            };
        };
        let is_static = path.contains("::");
        let all: Vec<_> = object.iter().filter(|_| !is_static).chain(&arguments).cloned().collect();
        let (first, second) = (&all[..all.len().min(1)], all.get(1));
        let is_on_file = path.contains("file]") || path.contains("directory]");
        let reader = &mut *self.reader;
        match name {
            "delete" => {
                let is_recursive = arguments.last().is_some_and(|last| last.text() == "true");
                each(reader, if is_static { first } else { &object }, |reader, path| {
                    reader.delete(path, manner(is_recursive, is_recursive))
                });
            }
            "move" | "moveto" | "copy" | "copyto" => second
                .into_iter()
                .for_each(|to| transfer(reader, first, to, name.starts_with("move"))),
            "createdirectory" => each(reader, first, |reader, path| reader.make_directory(path)),
            "kill" => reader.effect(Act::Signal { own: false, process: Word::list(&object) }),
            "downloadstring" => {
                self.has_download = true;
                reader.effect(Act::Network {
                    host: crate::text::host_of(&Word::list(&arguments)).to_owned(),
                });
            }
            "gettemppath" => return vec![windows::environment(reader, "TEMP").join("")],
            "combine" => {
                return vec![Word::new(all.iter().map(Word::text).collect::<Vec<_>>().join("/"))];
            }
            _ if name.starts_with("writeall") => {
                each(reader, first, |reader, path| reader.write(path, None))
            }
            _ if name.starts_with("appendall") => {
                each(reader, first, |reader, path| reader.edit(path))
            }
            _ if name.starts_with("readall") => {
                each(reader, first, |reader, path| reader.read(path))
            }
            _ if listed("replace remove", name) && !is_on_file => {}
            _ if PURE.split_ascii_whitespace().any(|start| name.starts_with(start))
                && !name.is_empty()
                && !path.contains("writer]")
                && !path.contains("stream]")
                && arguments.iter().all(|it| !listed("delete kill", &it.text().to_lowercase())) => {
            }
            _ => reader.unknown(Cause::Program(format!("{}()", Word::new(path)))),
        }
        vec![Word::new(HOLE)]
    }
}
