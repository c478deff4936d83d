//! How a command ends.

use std::mem;

use super::state::{State, merge};
use crate::reader::Stream;

/// A command's exit status, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Succeeds,
    /// It has no reason to fail. What follows a failure is still read, as an unlikely branch.
    LikelySucceeds,
    Either,
    LikelyFails,
    Fails,
}

impl Status {
    pub(super) fn certain(succeeds: bool) -> Self {
        if succeeds { Self::Succeeds } else { Self::Fails }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::Succeeds => Self::Fails,
            Self::LikelySucceeds => Self::LikelyFails,
            Self::Either => Self::Either,
            Self::LikelyFails => Self::LikelySucceeds,
            Self::Fails => Self::Succeeds,
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fails, rest) | (rest, Self::Fails) => rest,
            (Self::Succeeds, _) | (_, Self::Succeeds) => Self::Succeeds,
            _ => Self::Either,
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        self.negated().or(other.negated()).negated()
    }
}

/// The states in which a command succeeds and fails. The default has neither: nothing follows it.
#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    pub(super) succeeded: Option<State>,
    pub(super) failed: Option<State>,
}

impl Outcome {
    pub(super) fn new(state: State, status: Status) -> Self {
        match status {
            Status::Succeeds => Self { succeeded: Some(state), failed: None },
            Status::LikelySucceeds => {
                Self { failed: Some(state.clone().unlikely()), succeeded: Some(state) }
            }
            Status::Either => Self::either(Some(state)),
            Status::LikelyFails => {
                Self { succeeded: Some(state.clone().unlikely()), failed: Some(state) }
            }
            Status::Fails => Self { succeeded: None, failed: Some(state) },
        }
    }

    pub(super) fn either(state: Option<State>) -> Self {
        Self { succeeded: state.clone(), failed: state }
    }

    pub(super) fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { succeeded: self.failed, failed: self.succeeded } } else { self }
    }

    /// The outcome where two branches meet.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            succeeded: merge(self.succeeded, other.succeeded),
            failed: merge(self.failed, other.failed),
        }
    }

    /// As [`Self::or`], in place.
    pub(super) fn add(&mut self, other: Self) {
        *self = mem::take(self).or(other);
    }

    /// The state afterwards, whatever the status was.
    pub(super) fn merged(self) -> Option<State> {
        merge(self.succeeded, self.failed)
    }

    /// What has been printed by the end, whatever the status was.
    pub(super) fn printed(self) -> Stream {
        match self.merged() {
            Some(end) => end.output.blurred(),
            None => Stream::unknown(),
        }
    }

    pub(super) fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.succeeded.iter_mut().chain(&mut self.failed)
    }
}
