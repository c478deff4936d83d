//! Reading a command once for each value that it may see.
//!
//! Nothing lists the combinations beforehand. The command is read, and each time that it needs one
//! of several values it picks the first. The picks then turn like an odometer, and the command is
//! read again, until every combination that it asks for has been seen.

use std::mem;

use super::Shell;
use super::one_of::{OneOf, Vague};
use super::outcome::Outcome;

/// The most times that one command is read. Past this, a value is simply unknown.
const MAX_READINGS: usize = 32;

/// The picks of one reading, in the order in which the command asks for them.
#[derive(Default)]
pub(super) struct Choices {
    picks: Vec<Pick>,
    /// How many of them this reading has used.
    used: usize,
}

#[derive(Clone, Copy)]
struct Pick {
    index: usize,
    out_of: usize,
}

impl Choices {
    /// Which of `count` alternatives this reading takes, unless they cannot all be read.
    pub(super) fn pick(&mut self, count: usize) -> Option<usize> {
        if count == 1 {
            return Some(0);
        }
        if self.used == self.picks.len() {
            let readings: usize = self.picks.iter().map(|pick| pick.out_of).product();
            if count == 0 || readings * count > MAX_READINGS {
                return None;
            }
            self.picks.push(Pick { index: 0, out_of: count });
        }
        let pick = self.picks[self.used];
        // This reading has gone another way than the one that made the pick.
        if pick.out_of != count {
            return None;
        }
        self.used += 1;
        Some(pick.index)
    }

    /// Moves on to the next combination, and tells whether there was one.
    fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some(mut pick) = self.picks.pop() {
            pick.index += 1;
            if pick.index < pick.out_of {
                self.picks.push(pick);
                return true;
            }
        }
        false
    }
}

impl Shell<'_, '_> {
    /// The one of `values` that this reading of the command sees.
    pub(super) fn choose<T: Vague>(&mut self, values: &OneOf<T>) -> T {
        let alternatives = values.all();
        let Some(index) = self.choices.pick(alternatives.len()) else { return values.blurred() };
        if alternatives.len() > 1 {
            self.repeats.get_or_insert_default();
        }
        alternatives[index].clone()
    }

    /// Calls `read` in each possible directory, and again until it has seen each value it chose
    /// from.
    pub(super) fn each_way(&mut self, mut read: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        let outer_choices = mem::take(&mut self.choices);
        let was_repeating = self.repeats.is_some();
        let was_estimate = mem::take(&mut self.is_estimate);
        let start = self.state.clone();
        let stdin = self.reader.scope.stdin.clone();

        let mut outcome = Outcome::default();
        loop {
            let directory = self.choose(&start.directory);
            self.reader.scope.directory.clone_from(&directory.physical);
            self.reader.scope.logical_directory.clone_from(&directory.logical);
            if start.directory.all().len() > 1 {
                self.state.directory = OneOf::just(directory);
            }
            outcome.add(read(self));
            let has_more = self.choices.advance();
            if !has_more || self.reader.is_exhausted() {
                break;
            }
            self.state = start.clone();
            self.reader.scope.stdin = stdin.clone();
        }

        self.choices = outer_choices;
        self.is_estimate = was_estimate;
        if !was_repeating {
            self.repeats = None;
        }
        outcome
    }
}
