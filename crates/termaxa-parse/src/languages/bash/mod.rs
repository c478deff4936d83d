//! The shell, as bash reads it.
//!
//! [`syntax`] parses a text exactly, and [`second_reading`] checks that against tree-sitter. The
//! tree is then evaluated without running anything. Where ways part, each is followed, and where
//! they meet their states merge, so that a variable or the directory is one of several. A command
//! that depends on such a value is read once for each.

mod builtins;
mod choice;
mod expand;
mod flow;
mod loops;
mod redirect;
mod second_reading;
mod simple;
mod state;
pub(crate) mod syntax;
mod variables;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

pub(crate) use expand::{glob, pattern};
pub(crate) use loops::common_directory;
pub(crate) use second_reading::doubt;
use state::{Definition, Directory, OneOf, Outcome, State, Value, Variable, merge};

use crate::reader::{Reader, Stream};
use crate::{Via, Word};

/// Reads `text` in a new shell that inherits the reader's scope. `arguments` are `$0`, `$1` and so on.
pub(crate) fn read(reader: &mut Reader<'_>, text: &str, arguments: &[Word]) {
    read_with(reader, text, arguments, false);
}

/// As [`read`], for a shell that may have been started with `-e`.
pub(crate) fn read_with(
    reader: &mut Reader<'_>,
    text: &str,
    arguments: &[Word],
    exits_on_error: bool,
) {
    reader.scoped(|reader| {
        let mut shell = Shell::new(reader, arguments);
        if exits_on_error {
            shell.state.settings |= state::Setting::ExitOnError;
        }
        let outcome = shell.process(|shell| shell.text(text));
        shell.read_shadows();
        reader.stdout = outcome.merged().map_or_else(Stream::unknown, |end| end.output.blurred());
    });
}

/// The evaluator. Each method that reads a command starts from `state` and returns where it ends.
struct Shell<'r, 'w> {
    reader: &'r mut Reader<'w>,
    state: State,
    choices: choice::Choices,
    jumps: Jumps,
    /// Every function and alias that may be defined. One on a branch does not undo another.
    definitions: BTreeMap<String, Vec<Definition>>,
    /// The functions and aliases being read, outermost first.
    calls: Vec<String>,
    /// For each function being read, what its `local` variables hide.
    frames: Vec<Vec<(String, Option<Variable>)>>,
    /// Something reads what is printed.
    is_captured: bool,
    /// A failure is being tested, so `set -e` does not act on it.
    is_tested: bool,
    /// The file that the test being read has found.
    found_file: Option<std::path::PathBuf>,
    /// The command has used a program's output, which is only an estimate and decides no test.
    is_estimate: bool,
    /// The variables that have been given such a value.
    estimates: BTreeSet<String>,
    /// While a stretch is read more than once, what each invocation in it printed.
    repeats: Option<HashMap<simple::Invocation, Stream>>,
}

/// The ways out of the ordinary flow, within one process.
#[derive(Default)]
struct Jumps {
    exits: Outcome,
    returns: Outcome,
    /// For each enclosing loop, the states at `break` and at `continue`.
    loops: Vec<[Option<State>; 2]>,
    traps: Vec<(Rc<str>, State)>,
}

impl<'r, 'w> Shell<'r, 'w> {
    fn new(reader: &'r mut Reader<'w>, arguments: &[Word]) -> Self {
        let exported = reader.scope.environment.iter().filter(|(name, _)| *name != "IFS").map(
            |(name, value)| {
                let value = OneOf::just(Value::text(value.text()));
                (name.as_str().into(), Variable { value, exported: true })
            },
        );
        let here = reader.scope.directory.clone();
        let mut state = State {
            variables: Rc::new(exported.collect()),
            directory: OneOf::just(Directory { logical: here.clone(), physical: here }),
            settings: enumset::EnumSet::empty(),
            output: OneOf::just(Stream::text("")),
            is_unlikely: false,
            missing: None,
        };
        if let Some((name, rest)) = arguments.split_first() {
            state.set("0", Value::text(name.text()));
            state.set("BASH_SOURCE", Value::text(name.text()));
            state.set("@", Value::list(rest.iter().map(|word| word.text().to_owned())));
        }
        Self {
            is_captured: reader.is_in_step(),
            reader,
            state,
            choices: choice::Choices::default(),
            jumps: Jumps::default(),
            definitions: BTreeMap::new(),
            calls: Vec::new(),
            frames: Vec::new(),
            is_tested: false,
            found_file: None,
            is_estimate: false,
            estimates: BTreeSet::new(),
            repeats: None,
        }
    }

    /// Reads shell text in this shell.
    fn text(&mut self, text: &str) -> Outcome {
        if !self.reader.spend(4 * text.len()) {
            return Outcome::default();
        }
        let parsed = syntax::parse(text);
        let fault = parsed.error.or_else(|| {
            (!self.reader.scope.in_code)
                .then(|| doubt(&tree_sitter_bash::LANGUAGE.into(), text, &parsed.inert))?
        });
        let outcome = self.list(&parsed.list);
        if let Some(cause) = fault {
            if self.reader.is_in_step() {
                self.reader.unknown(cause);
            } else {
                self.reader.step(text, &[], None, |reader| reader.unknown(cause));
            }
        }
        outcome
    }

    /// Reads a process to its end, with its traps.
    fn process(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = std::mem::take(&mut self.jumps);
        let outcome = read(self);
        let mut ended = std::mem::take(&mut self.jumps);
        let outcome = outcome.or(ended.exits).or(ended.returns);
        while let Some((action, when_set)) = ended.traps.pop() {
            // An early exit may leave a variable unset, which is not what the trap was written for.
            self.state = outcome.clone().merged().unwrap_or(when_set);
            self.text(&action);
            ended.traps.append(&mut self.jumps.traps);
        }
        self.jumps = outer;
        outcome
    }

    /// Reads a subshell, which passes on only its status and what it prints.
    fn subshell(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let before = self.state.clone();
        let (scope, frames) = (self.reader.scope.clone(), std::mem::take(&mut self.frames));
        let mut outcome = self.process(read);
        (self.reader.scope, self.frames) = (scope, frames);
        if outcome.failed.is_none() && before.settings.contains(state::Setting::ExitOnError)
            || outcome.succeeded.is_none() && outcome.failed.is_none()
        {
            outcome.failed = Some(before.clone());
        }
        for end in outcome.states() {
            *end = State {
                output: end.output.clone(),
                is_unlikely: end.is_unlikely,
                ..before.clone()
            };
        }
        self.state = before;
        outcome
    }

    /// Reads a subshell for what it prints.
    fn capture(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> OneOf<Stream> {
        let printed = std::mem::replace(&mut self.state.output, OneOf::just(Stream::text("")));
        let was_captured = std::mem::replace(&mut self.is_captured, true);
        let end = self.subshell(read).merged();
        (self.state.output, self.is_captured) = (printed, was_captured);
        end.map_or_else(|| OneOf::just(Stream::unknown()), |end| end.output)
    }

    fn through<T>(&mut self, via: Via, read: impl FnOnce(&mut Self) -> T) -> T {
        let route = self.reader.take_route(via);
        let result = read(self);
        self.reader.leave_route(route);
        result
    }

    /// Reads from `state`, unless nothing gets there.
    fn from(&mut self, state: Option<State>, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        state.map_or_else(Outcome::default, |state| {
            self.state = state;
            read(self)
        })
    }

    /// Ends a test.
    fn decides(&mut self, status: state::Status) -> Outcome {
        let is_doubtful = self.is_estimate && matches!(status, state::Status::Certain(_));
        let mut outcome = self.ends(if is_doubtful { state::Status::Either } else { status });
        if let (Some(file), state::Status::Likely(is)) = (self.found_file.take(), status)
            && let Some(state) = if is { &mut outcome.failed } else { &mut outcome.succeeded }
        {
            state.missing = Some(file.into());
        }
        outcome
    }

    fn ends(&self, status: state::Status) -> Outcome {
        Outcome::new(self.state.clone(), status)
    }
}

fn merge_into(slot: &mut Option<State>, state: Option<State>) {
    *slot = merge(slot.take(), state);
}
