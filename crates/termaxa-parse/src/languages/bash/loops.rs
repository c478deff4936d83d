//! Loops: unrolled over known words and lines, and otherwise read until nothing new can happen.

use super::Shell;
use super::outcome::Outcome;
use super::state::{State, Value, merge, merge_into};
use super::subshell::LoopJumps;
use super::syntax::{List, Token};
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::reader::{Source, Stream};

/// The most numbers that a loop is unrolled over. More are read as one unknown number.
const MAX_NUMBERS: usize = 16;
/// The most words or lines that a loop is unrolled over.
const MAX_ROUNDS: usize = 2_000;
/// How often a loop of unknown length is read again while its state keeps changing.
const MAX_REREADINGS: usize = 3;

impl Shell<'_, '_> {
    /// Reads `for names in tokens`.
    pub(super) fn iterate(
        &mut self,
        names: &[String],
        tokens: Option<&[Token]>,
        body: &List,
    ) -> Outcome {
        let items = self.loop_items(tokens);
        self.in_loop(|shell| {
            for taken in items.chunks(names.len().max(1)) {
                let is_unknown = taken.iter().any(|item| item.contains(is_hole));
                let padding = if is_unknown { HOLE.to_string() } else { String::new() };
                let round = |shell: &mut Self| {
                    for (at, name) in names.iter().enumerate() {
                        shell.assign(name, Value::text(taken.get(at).unwrap_or(&padding)));
                    }
                    shell.round(body)
                };
                shell.state = round(shell)?;
                // An unknown item may be any number of items.
                if is_unknown {
                    shell.state = shell.further_rounds(round)?;
                }
            }
            Some(shell.state.clone())
        })
    }

    fn loop_items(&mut self, tokens: Option<&[Token]>) -> Vec<String> {
        let items = match tokens {
            Some(tokens) => self.words(tokens).iter().map(|word| word.text().to_owned()).collect(),
            None => self.value("@").items(),
        };
        // A program that would print nothing now may print something when the loop runs.
        if items.is_empty() && self.is_estimate {
            return vec![HOLE.into()];
        }
        if items.len() > MAX_NUMBERS && items.iter().all(|item| item.parse::<i64>().is_ok()) {
            return vec![NAME_HOLE.into()];
        }
        if items.len() > MAX_ROUNDS {
            return vec![common_directory(&items)];
        }
        items
    }

    /// Reads a loop that goes on while `condition` succeeds.
    pub(super) fn repeat(
        &mut self,
        body: &List,
        condition: impl Fn(&mut Self) -> Outcome,
    ) -> Outcome {
        // Input that looks empty now may not be when the loop runs.
        let stdin = &mut self.reader.scope.stdin;
        if stdin.text.is_empty() && stdin.source != Source::None {
            *stdin = Stream::unknown();
        }
        self.in_loop(|shell| {
            let mut done = None;
            let mut round = |shell: &mut Self| {
                let test = condition(shell);
                merge_into(&mut done, test.failed);
                shell.state = test.succeeded?;
                shell.round(body)
            };
            // While each round takes a line of known input, the rounds are followed one by one.
            for count in 1.. {
                let unread_before = shell.reader.scope.stdin.text.len();
                let Some(next) = round(shell) else { break };
                shell.state = next;
                let took_input = shell.reader.scope.stdin.text.len() < unread_before;
                if !took_input {
                    shell.further_rounds(&mut round);
                    break;
                }
                if count == MAX_ROUNDS {
                    shell.reader.scope.stdin.text = HOLE.to_string().into();
                }
            }
            done
        })
    }

    /// Reads a loop. `read` gives the state in which it ends other than by `break`.
    fn in_loop(&mut self, read: impl FnOnce(&mut Self) -> Option<State>) -> Outcome {
        let was_repeating = self.repeats.is_some();
        self.repeats.get_or_insert_default();
        self.jumps.loops.push(LoopJumps::default());
        let done = read(self);
        let jumps = self.jumps.loops.pop().unwrap_or_default();
        if !was_repeating {
            self.repeats = None;
        }
        Outcome::either(merge(done, jumps.at_break))
    }

    /// Reads the body once, and gives the state in which the next round starts.
    fn round(&mut self, body: &List) -> Option<State> {
        let mut end = self.list(body).merged();
        if let Some(jumps) = self.jumps.loops.last_mut() {
            merge_into(&mut end, jumps.at_continue.take());
        }
        end
    }

    /// Reads any number of further rounds. Whatever keeps changing becomes unknown.
    fn further_rounds(
        &mut self,
        mut round: impl FnMut(&mut Self) -> Option<State>,
    ) -> Option<State> {
        let mut start = self.state.clone();
        for _ in 0..MAX_REREADINGS {
            let Some(end) = round(self) else { break };
            let is_stable = start.covers(&end);
            let mut next = merge(Some(start.clone()), Some(end))?;
            if is_stable {
                return Some(next);
            }
            next.blur_changes(&start);
            self.state = next.clone();
            start = next;
        }
        Some(start)
    }
}

/// A word that stands for all of these: something in the directory that they share.
pub(crate) fn common_directory(items: &[String]) -> String {
    let first = items.first().map_or("", String::as_str);
    for (slash, _) in first.rmatch_indices('/') {
        let directory = &first[..=slash];
        if items.iter().all(|item| item.starts_with(directory)) {
            return format!("{directory}{HOLE}");
        }
    }
    HOLE.to_string()
}
