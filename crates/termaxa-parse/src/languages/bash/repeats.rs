//! What has been read already, in a stretch of text that is read more than once.
//!
//! A loop's body is read for each round, and a command for each value that it may see. A program
//! that is started just as before is not reported again, so `for f in *; do make; done` has one
//! step.

use std::collections::HashMap;
use std::rc::Rc;

use super::redirect::Redirects;
use super::syntax::{Command, Span};
use crate::Word;
use crate::reader::{Scope, Stream};

/// Hashing a longer input for every command of a loop would take quadratic time.
const MAX_HASHED_BYTES: usize = 4096;

#[derive(Default)]
pub(super) struct Repeats {
    printed: HashMap<Invocation, Stream>,
    latest_long_input: Option<Rc<str>>,
    long_inputs_seen: usize,
}

/// Everything that decides what one command of the text does.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Invocation {
    command: Span,
    /// Its arguments, redirected files, environment and directory.
    words: Vec<Word>,
    input: Input,
}

#[derive(PartialEq, Eq, Hash)]
enum Input {
    Short(Rc<str>),
    /// A long input has a number, which it keeps until another comes along.
    Long(usize),
}

impl Repeats {
    pub(super) fn invocation(
        &mut self,
        command: &Command,
        words: &[Word],
        redirects: &Redirects,
        scope: &Scope,
    ) -> Invocation {
        let mut words = words.to_vec();
        words.extend(redirects.files.iter().map(|(_, file)| file.clone()));
        words.extend(scope.environment.values().cloned());
        words.push(scope.directory.clone());
        let stdin = redirects.stdin.as_ref().unwrap_or(&scope.stdin);
        Invocation { command: command.span.clone(), words, input: self.identify(&stdin.text) }
    }

    fn identify(&mut self, input: &Rc<str>) -> Input {
        if input.len() <= MAX_HASHED_BYTES {
            return Input::Short(input.clone());
        }
        let is_latest =
            self.latest_long_input.as_ref().is_some_and(|latest| Rc::ptr_eq(latest, input));
        if !is_latest {
            self.latest_long_input = Some(input.clone());
            self.long_inputs_seen += 1;
        }
        Input::Long(self.long_inputs_seen)
    }

    /// What an invocation printed, if it has been read before.
    pub(super) fn printed_by(&self, invocation: &Invocation) -> Option<Stream> {
        self.printed.get(invocation).cloned()
    }

    pub(super) fn remember(&mut self, invocation: Invocation, printed: Stream) {
        self.printed.insert(invocation, printed);
    }
}
