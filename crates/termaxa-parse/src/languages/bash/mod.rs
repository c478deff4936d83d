//! The shell, as bash or zsh reads it.
//!
//! [`syntax`] parses a text exactly. The tree is then evaluated without running anything, on values
//! that may be partly unknown:
//!
//! - Reading a command starts from a [`State`] and gives an [`Outcome`]: one state for its success
//!   and one for its failure. `&&`, `||` and `if` go on from the one that they need.
//! - Where the flow branches, every branch is read. Where branches meet, their states merge, so a
//!   variable or the directory becomes [`OneOf`](one_of::OneOf) several values.
//! - A command that uses such a value is read once for each: see [`choice`].
//!
//! So after `d=a; test -f x && d=b`, the command `rm -r $d` gives a delete of `a` and one of `b`.
//!
//! [`flow`] and [`loops`] read compound commands, and [`simple`] the rest, with the help of
//! [`expand`], [`redirect`], [`functions`] and [`builtins`].
//!
//! The two [`Dialect`]s share all of this. Where zsh expands a word in its own way, or has a builtin
//! of its own, that is in a `zsh` module beside bash's. [`portability`] tells when that cannot matter.

mod builtins;
mod choice;
mod expand;
mod flow;
mod functions;
mod loops;
mod name_set;
mod one_of;
mod outcome;
mod portability;
mod recovery;
mod redirect;
mod repeats;
mod simple;
mod state;
mod subshell;
pub(crate) mod syntax;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use choice::Choices;
pub(crate) use expand::{glob, pattern};
use functions::{Definition, Frame};
pub(crate) use loops::common_directory;
use outcome::{Outcome, Status};
pub(crate) use portability::is_portable;
use repeats::Repeats;
use state::{Directory, Setting, State, Value};
use subshell::Jumps;

use super::second_reading;
use crate::reader::{Reader, cost};
use crate::{Cause, Via, Word};

/// Which shell's rules a text is read by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Also stands for `sh`, `dash` and the other shells that read like it.
    Bash,
    Zsh,
}

impl Dialect {
    /// The dialect of the shell that has this name.
    pub(crate) fn of(shell: &str) -> Self {
        if shell == "zsh" { Self::Zsh } else { Self::Bash }
    }
}

/// What a shell does when a command fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnError {
    Continue,
    /// It was started with `-e`.
    Exit,
}

/// How a shell is started.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub(crate) dialect: Dialect,
    pub(crate) on_error: OnError,
}

impl From<Dialect> for Start {
    fn from(dialect: Dialect) -> Self {
        Self { dialect, on_error: OnError::Continue }
    }
}

/// Reads `text` in a new bash that inherits the reader's scope. `arguments` are `$0`, `$1` and so
/// on.
pub(crate) fn read(reader: &mut Reader<'_>, text: &str, arguments: &[Word]) {
    read_with(reader, text, arguments, Dialect::Bash.into());
}

/// As [`read`], for a shell that is started otherwise.
pub(crate) fn read_with(reader: &mut Reader<'_>, text: &str, arguments: &[Word], start: Start) {
    reader.scoped(|reader| {
        let mut shell = Shell::new(reader, start.dialect, arguments);
        if start.on_error == OnError::Exit {
            shell.state.settings |= Setting::ExitOnError;
        }
        let outcome = shell.until_exit(|shell| shell.text(text));
        shell.read_definitions_that_hide_commands();
        reader.stdout = outcome.printed();
    });
}

/// The evaluator. Each method that reads a command starts from `state` and returns where it ends.
struct Shell<'r, 'w> {
    reader: &'r mut Reader<'w>,
    dialect: Dialect,
    state: State,
    choices: Choices,
    jumps: Jumps,
    /// Every function and alias that may be defined. One on a branch does not undo another.
    definitions: BTreeMap<String, Vec<Definition>>,
    /// The names of the functions and aliases being read, outermost first.
    calls: Vec<String>,
    /// One for each function or sourced file being read.
    frames: Vec<Frame>,
    /// Something reads what is printed, so it is worth keeping.
    is_captured: bool,
    /// A failure is being tested, so `set -e` does not act on it.
    is_tested: bool,
    /// The existing file that the test being read asks about.
    found_file: Option<PathBuf>,
    /// The command has used a program's output, which is only an estimate and decides no test.
    is_estimate: bool,
    /// The variables that have been given such a value.
    estimates: BTreeSet<String>,
    /// Present while a stretch of text is read more than once.
    repeats: Option<Repeats>,
}

impl<'r, 'w> Shell<'r, 'w> {
    fn new(reader: &'r mut Reader<'w>, dialect: Dialect, arguments: &[Word]) -> Self {
        let directory = Directory {
            logical: reader.logical_directory(),
            physical: reader.scope.directory.clone(),
        };
        let mut state = State::new(directory, &reader.scope.environment);
        if let Some((name, rest)) = arguments.split_first() {
            state.set("0", Value::text(name.text()));
            state.set("BASH_SOURCE", Value::text(name.text()));
            state.set("@", Value::of_words(rest));
        }
        Self {
            is_captured: reader.is_in_step(),
            reader,
            dialect,
            state,
            choices: Choices::default(),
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

    fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    /// Reads shell text in this shell.
    fn text(&mut self, text: &str) -> Outcome {
        let is_affordable = self.reader.spend(cost::PARSED_BYTE * text.len());
        if !is_affordable {
            return Outcome::default();
        }
        let parsed = syntax::parse(text, self.dialect);
        let mut fault = parsed.error.clone();
        // Unreadable text inside a script asks nothing, so a second reading could change nothing.
        if fault.is_none() && !self.reader.scope.in_code {
            fault = second_reading::disagreement(tree_sitter_bash::LANGUAGE, text, &parsed.inert);
        }
        let mut outcome = self.list(&parsed.list);
        if self.reader.scope.in_code && matches!(fault, Some(Cause::Syntax(_))) {
            let rest = &text[parsed.end()..];
            outcome = self.starting_from(outcome.merged(), |shell| shell.recover(rest));
        }
        if let Some(cause) = fault {
            self.report_unreadable(text, cause);
        }
        outcome
    }

    fn report_unreadable(&mut self, text: &str, cause: Cause) {
        if self.reader.is_in_step() {
            self.reader.unknown(cause);
        } else {
            self.reader.step(text, &[], None, |reader| reader.unknown(cause));
        }
    }

    /// Reads what is reached by `via`, but still runs in this shell.
    fn through<T>(&mut self, via: Via, read: impl FnOnce(&mut Self) -> T) -> T {
        let route = self.reader.take_route(via);
        let result = read(self);
        self.reader.leave_route(route);
        result
    }

    /// Reads from `state`, unless nothing gets there.
    fn starting_from(
        &mut self,
        state: Option<State>,
        read: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let Some(state) = state else { return Outcome::default() };
        self.state = state;
        read(self)
    }

    /// The outcome of a command that ends here.
    fn end_with(&self, status: Status) -> Outcome {
        Outcome::new(self.state.clone(), status)
    }

    /// The outcome of a test that ends here.
    fn end_test(&mut self, status: Status) -> Outcome {
        let rests_on_estimate =
            self.is_estimate && matches!(status, Status::Succeeds | Status::Fails);
        let mut outcome = self.end_with(if rests_on_estimate { Status::Either } else { status });

        // A file that exists now sends the test the unlikely way only if it is gone by then.
        let unlikely_end = match status {
            Status::LikelySucceeds => outcome.failed.as_mut(),
            Status::LikelyFails => outcome.succeeded.as_mut(),
            _ => None,
        };
        let found_file = self.found_file.take();
        if let (Some(state), Some(file)) = (unlikely_end, found_file) {
            state.missing = Some(file.into());
        }
        outcome
    }
}
