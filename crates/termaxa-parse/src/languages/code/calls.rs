//! Calls to library functions.

use super::library::{self, Op};
use super::machine::Machine;
use super::value::{self, Arguments, Origin, Value};
use crate::Word;
use crate::model::word::{HOLE, NAME_HOLE};

impl Machine<'_, '_> {
    pub(super) fn call_library(&mut self, name: &str, arguments: &Arguments) -> Value {
        let Some(op) = library::find(name) else {
            self.call_unlisted(name, arguments);
            let mut given = arguments.positional.iter();
            let opaque = given.find(|value| matches!(value, Value::Opaque(_)));
            return opaque.cloned().unwrap_or_else(|| Value::Library(name.into()));
        };
        let mut arguments = arguments.clone();
        for value in &arguments.positional {
            if let Value::Object(options) = value {
                arguments.named.extend(self.members(*options).clone());
            }
        }
        let result = self.perform(op, &arguments);
        // Node passes the result to a callback, after an error.
        if let Some(callback @ Value::Function(..)) = arguments.positional.last()
            && !matches!(op, Op::Same | Op::Map | Op::Callback)
        {
            let passed = Arguments::of(vec![Value::Unknown, result.clone()]);
            self.perhaps(|machine| machine.call(callback, &passed));
        }
        result
    }

    /// Does what `op` means, once for each value that its arguments may have.
    pub(super) fn perform(&mut self, op: Op, arguments: &Arguments) -> Value {
        if !self.spend() {
            return Value::Unknown;
        }
        let mut varied = arguments.positional.iter().take(3);
        let Some(at) = varied.position(|value| matches!(value, Value::OneOf(_))) else {
            return self.compute(op, arguments).unwrap_or_else(|| self.affect(op, arguments));
        };
        let mut single = arguments.clone();
        let results = arguments.positional[at].choices().iter().map(|choice| {
            single.positional[at] = choice.clone();
            self.perform(op, &single)
        });
        Value::one_of(results.collect::<Vec<_>>())
    }

    /// The result of a function that has no effect of its own.
    fn compute(&mut self, op: Op, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let text = first.to_text();
        let directory = if matches!(first, Value::Missing) { ".".into() } else { text.clone() };
        let parts = arguments.positional.iter().map(Value::to_text);
        let joined = || parts.clone().fold(String::new(), |path, part| value::join(&path, &part));
        Some(match op {
            Op::Import => match first.known() {
                Some(name) if !name.starts_with(['.', '/']) => {
                    self.library(library::module_name(name))
                }
                // What `createRequire` makes of a file is `require` again.
                Some(file) if file.starts_with('/') && !file.ends_with(".json") => {
                    self.library("require")
                }
                Some(file) if !file.ends_with(".json") => {
                    self.affect(Op::Read, arguments);
                    Value::Library(file.into())
                }
                _ => self.affect(Op::Read, arguments),
            },
            Op::Same => first.clone(),
            Op::Member => self.index(first, arguments.at(1)),
            Op::ToText if matches!(first, Value::Opaque(_)) => first.clone(),
            Op::ToText => Value::Text(text),
            Op::ToPath if arguments.positional.is_empty() => Value::path("."),
            Op::ToPath => Value::path(&joined()),
            Op::Join => Value::text(&joined()),
            Op::Concatenate => Value::text(&parts.collect::<Vec<_>>().join("/")),
            Op::Absolute => Value::text(self.reader.absolute(&Word::new(joined())).text()),
            Op::Parent => Value::text(&value::parent(&text)),
            Op::FileName => {
                Value::text(&value::file_name(&text).replace(HOLE, &NAME_HOLE.to_string()))
            }
            Op::ExpandUser => {
                match ["~", "$HOME"].iter().find_map(|home| text.strip_prefix(home)) {
                    Some(rest) => Value::text(&format!("{}{rest}", self.home().text())),
                    None if text.contains('$') => Value::Unknown,
                    None => Value::Text(text),
                }
            }
            Op::Home => Value::path(self.home().text()),
            Op::WorkingDirectory => Value::path(self.reader.scope.directory.text()),
            Op::TempDirectory => Value::text(self.temp().text()),
            Op::Fresh => Value::path(self.temp().join(&self.reader.fresh_name()).text()),
            Op::Variable => match (self.variable(first.known()?), arguments.get(1, "default")) {
                (value, Value::Missing) => value,
                (value, _) if value.known().is_some() => value,
                (value, default) => Value::one_of([value, default.clone()]),
            },
            Op::Url if text.contains("://") => Value::Text(text),
            Op::Url => Value::text(&value::join(&value::parent(&arguments.at(1).to_text()), &text)),
            Op::Glob => Value::many(Value::text(&value::matched(&text))),
            Op::Names => Value::many(Value::text(&NAME_HOLE.to_string())),
            Op::Entries => Value::many(Value::path(&format!("{directory}/{NAME_HOLE}"))),
            Op::Walk => {
                let names = Value::many(Value::text(&NAME_HOLE.to_string()));
                Value::many(Value::list(vec![Value::path(&directory), names.clone(), names]))
            }
            Op::Enumerate => self.repeat(first, |_, item| Value::list(vec![Value::Unknown, item])),
            Op::Map => self.repeat(arguments.at(1), |machine, item| {
                machine.call(first, &Arguments::of(vec![item, Value::Unknown]))
            }),
            Op::Callback => {
                let passed = arguments.option("args").map_or(vec![Value::Unknown; 4], Value::items);
                let given = arguments.positional.iter().chain(arguments.option("target"));
                for function in given.filter(|value| matches!(value, Value::Function(..))) {
                    self.perhaps(|machine| machine.call(function, &Arguments::of(passed.clone())));
                }
                Value::Unknown
            }
            Op::SplitWords => {
                let unquoted = |word: &str| Value::text(word.trim_matches(['"', '\'']));
                Value::list(text.split_whitespace().map(unquoted).collect())
            }
            Op::Decode if matches!(first, Value::Opaque(_)) => first.clone(),
            Op::Decode => Value::Opaque(Origin::Encoded),
            _ => return None,
        })
    }

    fn temp(&self) -> Word {
        self.reader.world.layout().temp.first().map_or_else(Word::unknown, Word::from_path)
    }
}
