//! Reading a command once for each value that it may see.

use std::collections::HashMap;

use super::Shell;
use super::state::{OneOf, Outcome, Vague};

/// The most times that one command is read. Past this, a value is simply unknown.
const READINGS: usize = 32;

/// The alternatives picked in one reading, which turn like an odometer between readings.
#[derive(Default)]
pub(super) struct Choices {
    /// Each pick, and how many there were to pick from.
    picks: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    pub(super) fn pick(&mut self, count: usize) -> Option<usize> {
        if count == 1 {
            return Some(0);
        }
        if self.next == self.picks.len() {
            let readings: usize = self.picks.iter().map(|(_, count)| count).product();
            if count == 0 || readings * count > READINGS {
                return None;
            }
            self.picks.push((0, count));
        }
        let (pick, expected) = self.picks[self.next];
        (expected == count).then(|| self.next += 1).map(|()| pick)
    }

    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((pick, count)) = self.picks.pop() {
            if pick + 1 < count {
                self.picks.push((pick + 1, count));
                return true;
            }
        }
        false
    }
}

impl Shell<'_, '_> {
    pub(super) fn choose<T: Vague>(&mut self, values: &OneOf<T>) -> T {
        let pick = self.choices.pick(values.all().len());
        if pick.is_some() && values.all().len() > 1 {
            self.repeats.get_or_insert_with(HashMap::new);
        }
        pick.map_or_else(|| values.blurred(), |at| values.all()[at].clone())
    }

    /// Calls `read` in each possible directory, and again until it has seen each value it chose from.
    pub(super) fn each_way(&mut self, mut read: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        let outer = std::mem::take(&mut self.choices);
        let was_repeating = self.repeats.is_some();
        let was_estimate = std::mem::take(&mut self.is_estimate);
        let (start, stdin) = (self.state.clone(), self.reader.scope.stdin.clone());
        let mut outcome = Outcome::default();
        loop {
            let directory = self.choose(&start.directory);
            self.reader.scope.directory.clone_from(&directory.physical);
            if start.directory.all().len() > 1 {
                self.state.directory = OneOf::just(directory);
            }
            outcome = outcome.or(read(self));
            if !self.choices.advance() || self.reader.is_exhausted() {
                break;
            }
            (self.state, self.reader.scope.stdin) = (start.clone(), stdin.clone());
        }
        (self.choices, self.is_estimate) = (outer, was_estimate);
        if !was_repeating {
            self.repeats = None;
        }
        outcome
    }
}
