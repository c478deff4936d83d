//! The programs and the code that code runs.

use crate::languages::code::machine::Machine;
use crate::languages::code::op::Op;
use crate::languages::code::value::{Arguments, Origin, Value};
use crate::languages::code::{Code, read_file};
use crate::languages::run_download;
use crate::reader::Stream;
use crate::{Act, Cause, Via, Word};

impl Machine<'_, '_> {
    /// Reads [`Op::Shell`] or [`Op::Spawn`].
    pub(super) fn start_process(&mut self, op: Op, arguments: &Arguments) {
        let command = match arguments.positional.first() {
            None | Some(Value::Object(_)) => {
                arguments.option("args cmd").unwrap_or(&Value::Unknown)
            }
            Some(command) => command,
        };
        if let Value::Opaque(_) = command {
            return self.evaluate(command);
        }
        let words = command_words(command, arguments);
        self.reader.scoped(|reader| {
            if let Some(directory) = arguments.option("cwd")
                && directory.may_be_true()
            {
                reader.change_directory(&directory.word());
            }
            reader.scope.stdin = match arguments.option("input") {
                Some(input) => Stream::text(&input.to_text()),
                None => Stream::none(),
            };
            // What the child prints is not taken for the output of the code.
            let stdout = reader.stdout.clone();
            if op == Op::Shell || arguments.is_on("shell") {
                let texts: Vec<_> = words.iter().map(Word::text).collect();
                reader.run_shell(&texts.join(" "), Via::Wrapper);
            } else {
                reader.run(&words);
            }
            reader.stdout = stdout;
        });
    }

    /// Runs a list of words, with no shell.
    pub(super) fn run_words(&mut self, words: Value) {
        self.start_process(Op::Spawn, &Arguments::of(vec![words]));
    }

    /// Reads a function as the `command` that does the same with these arguments.
    pub(crate) fn run_like(&mut self, command: &str, arguments: &Arguments) {
        let mut words: Vec<_> = command.split(' ').map(Value::text).collect();
        for argument in &arguments.positional {
            words.extend_from_slice(argument.one_or_several());
        }
        self.run_words(Value::list(words));
    }

    pub(super) fn kill(&mut self, process: &Value, signal: &Value) {
        // Signal 0 only asks whether the process exists.
        if self.code.is_inline() && !matches!(signal, Value::Number(0)) {
            self.reader.effect(Act::Signal { own: false, process: process.word().to_string() });
        }
    }

    /// Reads `eval` and its like.
    pub(super) fn evaluate(&mut self, source: &Value) {
        match source {
            Value::Opaque(Origin::Download) => run_download(self.reader, "the code"),
            Value::Opaque(Origin::Encoded) if self.code.is_inline() => {
                let cause = Cause::Dynamic("the code decodes more code and runs it".to_owned());
                self.reader.effect(Act::Unknown { cause });
            }
            Value::Text(text) => {
                let inner = Code { args: &[], import: None, ..self.code };
                self.reader.through(Via::Eval, |reader| {
                    reader.deeper(|reader| inner.read(reader, text));
                });
            }
            Value::File(path) if self.code.is_inline() => {
                let interpreter = self.code.language.interpreter_of_modules();
                read_file(self.reader, interpreter, &Word::new(&**path), &[]);
            }
            _ => {}
        }
    }
}

/// The words of a command that is given as a list, or as a program with its arguments after it.
fn command_words(command: &Value, arguments: &Arguments) -> Vec<Word> {
    let mut words: Vec<_> = command.one_or_several().iter().map(Value::word).collect();
    if matches!(command, Value::Text(_)) {
        for value in arguments.positional.iter().skip(1).chain(arguments.option("args")) {
            if matches!(value, Value::List(_) | Value::Many(_) | Value::Text(_)) {
                words.extend(value.one_or_several().iter().map(Value::word));
            }
        }
    }
    words
}
