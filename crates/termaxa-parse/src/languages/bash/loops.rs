//! Loops: unrolled over known words and lines, and otherwise read until nothing new can happen.

use std::collections::HashMap;

use super::state::{Outcome, State, Value, merge};
use super::syntax::{List, Token};
use super::{Shell, merge_into};
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::reader::{Source, Stream};

/// The most numbers that a loop is unrolled over. More are read as one unknown number.
const NUMBERS: usize = 16;
/// The most words or lines that a loop is unrolled over.
const ROUNDS: usize = 2_000;

impl Shell<'_, '_> {
    pub(super) fn iterate(&mut self, name: &str, tokens: Option<&[Token]>, body: &List) -> Outcome {
        let mut items = match tokens {
            Some(tokens) => self.words(tokens).iter().map(|word| word.text().to_owned()).collect(),
            None => self.value("@").items(),
        };
        if items.is_empty() && self.is_estimate {
            items.push(HOLE.into());
        } else if items.len() > NUMBERS && items.iter().all(|item| item.parse::<i64>().is_ok()) {
            items = vec![NAME_HOLE.into()];
        } else if items.len() > ROUNDS {
            items = vec![common_directory(&items)];
        }
        self.in_loop(|shell| {
            let mut state = Some(shell.state.clone());
            for item in &items {
                let round = |shell: &mut Self| {
                    shell.assign(name, Value::text(item));
                    shell.round(body)
                };
                state = state.and_then(|state| {
                    shell.state = state;
                    if item.contains(is_hole) {
                        let first = round(shell)?;
                        shell.state = first;
                        shell.settle(round)
                    } else {
                        round(shell)
                    }
                });
            }
            state
        })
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
                let unread = shell.reader.scope.stdin.text.len();
                let Some(next) = round(shell) else { break };
                shell.state = next;
                if shell.reader.scope.stdin.text.len() >= unread {
                    shell.settle(&mut round);
                    break;
                } else if count == ROUNDS {
                    shell.reader.scope.stdin.text = HOLE.to_string().into();
                }
            }
            done
        })
    }

    fn in_loop(&mut self, read: impl FnOnce(&mut Self) -> Option<State>) -> Outcome {
        let was_repeating = self.repeats.is_some();
        self.repeats.get_or_insert_with(HashMap::new);
        self.jumps.loops.push([None, None]);
        let done = read(self);
        let [broken, _] = self.jumps.loops.pop().unwrap_or_default();
        if !was_repeating {
            self.repeats = None;
        }
        Outcome::either(merge(done, broken))
    }

    /// Reads the body once, and gives the state in which the next round starts.
    fn round(&mut self, body: &List) -> Option<State> {
        let end = self.list(body).merged();
        merge(end, self.jumps.loops.last_mut().and_then(|[_, continued]| continued.take()))
    }

    /// Reads any number of further rounds. Whatever keeps changing becomes unknown.
    fn settle(&mut self, mut round: impl FnMut(&mut Self) -> Option<State>) -> Option<State> {
        let mut start = self.state.clone();
        for _ in 0..3 {
            let Some(end) = round(self) else { break };
            let is_settled = start.covers(&end);
            let mut next = merge(Some(start.clone()), Some(end))?;
            if is_settled {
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
    let mut directories = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    let shared = directories.find(|directory| items.iter().all(|item| item.starts_with(directory)));
    format!("{}{HOLE}", shared.unwrap_or_default())
}
