//! Where a shell process ends: its exits and traps, and what a subshell passes on.

use std::mem;
use std::rc::Rc;

use super::Shell;
use super::one_of::OneOf;
use super::outcome::Outcome;
use super::state::{Setting, State};
use crate::reader::Stream;

/// The ways out of the ordinary flow, within one process.
#[derive(Default)]
pub(super) struct Jumps {
    pub(super) exits: Outcome,
    pub(super) returns: Outcome,
    /// One for each enclosing loop, outermost first.
    pub(super) loops: Vec<LoopJumps>,
    pub(super) traps: Vec<Trap>,
}

#[derive(Default)]
pub(super) struct LoopJumps {
    pub(super) at_break: Option<State>,
    pub(super) at_continue: Option<State>,
}

pub(super) struct Trap {
    pub(super) action: Rc<str>,
    pub(super) state_when_set: State,
}

impl Shell<'_, '_> {
    /// Reads a process to its end, and then its traps.
    pub(super) fn until_exit(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer_jumps = mem::take(&mut self.jumps);
        let outcome = read(self);
        let Jumps { exits, returns, mut traps, .. } = mem::take(&mut self.jumps);
        let outcome = outcome.or(exits).or(returns);
        while let Some(trap) = traps.pop() {
            self.state = outcome.clone().merged().unwrap_or(trap.state_when_set);
            self.text(&trap.action);
            traps.append(&mut self.jumps.traps);
        }
        self.jumps = outer_jumps;
        outcome
    }

    /// Reads a subshell, which passes on only its status and what it prints.
    pub(super) fn subshell(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let before = self.state.clone();
        let outer_scope = self.reader.scope.clone();
        let outer_frames = mem::take(&mut self.frames);
        let mut outcome = self.until_exit(read);
        self.reader.scope = outer_scope;
        self.frames = outer_frames;

        // What follows must be read even if the subshell seems never to end, or `set -e` ends it.
        let may_be_cut_short =
            outcome.succeeded.is_none() || before.settings.contains(Setting::ExitOnError);
        if outcome.failed.is_none() && may_be_cut_short {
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
    pub(super) fn capture(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> OneOf<Stream> {
        let outer_output = mem::replace(&mut self.state.output, OneOf::just(Stream::text("")));
        let was_captured = self.is_captured;
        self.is_captured = true;
        let end = self.subshell(read).merged();
        self.state.output = outer_output;
        self.is_captured = was_captured;
        match end {
            Some(end) => end.output,
            None => OneOf::just(Stream::unknown()),
        }
    }
}
