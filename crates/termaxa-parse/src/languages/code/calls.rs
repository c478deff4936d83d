//! Calls to library functions, and the results of those that only compute.

use super::machine::Machine;
use super::op::Op;
use super::value::{Arguments, Origin, Value};
use super::{library, paths};
use crate::Word;
use crate::model::word::{HOLE, NAME_HOLE, is_absolute};

/// Only this many leading arguments are read once for each value that they may have.
const VARIED_ARGUMENTS: usize = 3;
/// How many unknown arguments a callback is given, so that none of its parameters is missing.
const CALLBACK_ARGUMENTS: usize = 4;

impl Machine<'_, '_> {
    pub(super) fn call_library(&mut self, name: &str, arguments: &Arguments) -> Value {
        let Some(op) = library::find(name) else {
            self.call_unlisted(name, arguments);
            // Whatever is made from hidden data stays hidden. Any other result goes by the
            // function's name, so that `boto3.client(…).delete_bucket` can be recognised.
            let opaque =
                arguments.positional.iter().find(|value| matches!(value, Value::Opaque(_)));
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
            self.maybe_run(|machine| machine.call(callback, &passed));
        }
        result
    }

    /// Does what `op` means, once for each value that its arguments may have.
    pub(super) fn perform(&mut self, op: Op, arguments: &Arguments) -> Value {
        let is_affordable = self.spend();
        if !is_affordable {
            return Value::Unknown;
        }
        let mut leading = arguments.positional.iter().take(VARIED_ARGUMENTS);
        let Some(at) = leading.position(|value| matches!(value, Value::OneOf(_))) else {
            return self.perform_once(op, arguments);
        };
        let mut chosen = arguments.clone();
        self.for_each_choice(arguments.positional[at].choices(), |machine, choice| {
            chosen.positional[at] = choice.clone();
            machine.perform(op, &chosen)
        })
    }

    fn perform_once(&mut self, op: Op, arguments: &Arguments) -> Value {
        let first = arguments.at(0);
        let text = first.to_text();
        match op {
            Op::ToText | Op::Decode if matches!(first, Value::Opaque(_)) => first.clone(),
            Op::ToText => Value::Text(text),
            Op::Decode => Value::Opaque(Origin::Encoded),
            Op::Same => first.clone(),
            Op::Import => self.require(arguments),
            Op::Member => self.index(first, arguments.at(1)),
            Op::Variable => self.variable_or_default(arguments),
            Op::SplitWords => split_words(&text),

            Op::ToPath if arguments.positional.is_empty() => Value::path("."),
            Op::ToPath => Value::path(&join_all(arguments)),
            Op::Join => Value::text(&join_all(arguments)),
            Op::Concatenate => {
                let parts: Vec<_> = arguments.positional.iter().map(Value::to_text).collect();
                Value::text(&parts.join("/"))
            }
            Op::Absolute => {
                Value::text(self.reader.absolute(&Word::new(join_all(arguments))).text())
            }
            Op::Parent => Value::text(&paths::parent(&text)),
            Op::FileName => {
                Value::text(&paths::file_name(&text).replace(HOLE, &NAME_HOLE.to_string()))
            }
            Op::ExpandUser => self.expand_user(&text),
            Op::Url if text.contains("://") => Value::Text(text),
            Op::Url => Value::text(&paths::join(&paths::parent(&arguments.at(1).to_text()), &text)),

            Op::Home => Value::path(self.home().text()),
            Op::WorkingDirectory => Value::path(self.reader.scope.directory.text()),
            Op::TempDirectory => Value::text(self.temp().text()),
            Op::Fresh => Value::path(self.temp().join(&self.reader.fresh_name()).text()),

            Op::Glob => Value::many(Value::text(&paths::with_holes(&text))),
            Op::Names => any_names(),
            Op::Entries => {
                Value::many(Value::path(&format!("{}/{NAME_HOLE}", listed_directory(first))))
            }
            Op::Walk => {
                let directory = Value::path(&listed_directory(first));
                Value::many(Value::list(vec![directory, any_names(), any_names()]))
            }

            Op::Enumerate => self.repeat(first, |_, item| Value::list(vec![Value::Unknown, item])),
            Op::Map => self.repeat(arguments.at(1), |machine, item| {
                machine.call(first, &Arguments::of(vec![item, Value::Unknown]))
            }),
            Op::Callback => self.run_callbacks(arguments),
            _ => self.report(op, arguments),
        }
    }

    /// `require`, and Python's `import_module`.
    fn require(&mut self, arguments: &Arguments) -> Value {
        let Some(name) = arguments.at(0).known() else { return self.report(Op::Read, arguments) };
        self.load(name);
        if !name.starts_with(['.', '/']) {
            return self.library(library::module_name(name));
        }
        if name.ends_with(".json") {
            return self.report(Op::Read, arguments);
        }
        // What `createRequire` makes of a file is `require` again.
        if is_absolute(name) {
            return self.library("require");
        }
        self.report(Op::Read, arguments);
        Value::Library(name.into())
    }

    fn variable_or_default(&self, arguments: &Arguments) -> Value {
        let Some(name) = arguments.at(0).known() else { return Value::Unknown };
        let value = self.variable(name);
        let default = arguments.get(1, "default");
        if value.known().is_some() || matches!(default, Value::Missing) {
            return value;
        }
        Value::one_of([value, default.clone()])
    }

    fn expand_user(&self, path: &str) -> Value {
        match path.strip_prefix('~').or(path.strip_prefix("$HOME")) {
            Some(rest) => Value::text(&format!("{}{rest}", self.home().text())),
            None if path.contains('$') => Value::Unknown,
            None => Value::Text(path.into()),
        }
    }

    /// Runs the functions among the arguments, as a timer or a thread may.
    fn run_callbacks(&mut self, arguments: &Arguments) -> Value {
        let passed = Arguments::of(match arguments.option("args") {
            Some(args) => args.items(),
            None => vec![Value::Unknown; CALLBACK_ARGUMENTS],
        });
        for value in arguments.positional.iter().chain(arguments.option("target")) {
            if matches!(value, Value::Function(..)) {
                self.maybe_run(|machine| machine.call(value, &passed));
            }
        }
        Value::Unknown
    }

    fn temp(&self) -> Word {
        self.reader.world.layout().temp.first().map_or_else(Word::unknown, Word::from_path)
    }
}

fn join_all(arguments: &Arguments) -> String {
    let mut path = String::new();
    for part in &arguments.positional {
        path = paths::join(&path, &part.to_text());
    }
    path
}

fn split_words(text: &str) -> Value {
    let words = text.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    Value::list(words.map(Value::text).collect())
}

fn any_names() -> Value {
    Value::many(Value::text(&NAME_HOLE.to_string()))
}

/// With no argument, a listing is of the working directory.
fn listed_directory(argument: &Value) -> String {
    match argument {
        Value::Missing => ".".to_owned(),
        directory => directory.to_text().to_string(),
    }
}
