//! A value that depends on which branches the shell took.

use std::rc::Rc;

/// The most alternatives that are told apart. More than this are simply unknown.
const MAX_ALTERNATIVES: usize = 8;

/// A type that has a vague value, with holes in it, to stand for several exact ones.
pub(super) trait Vague: Clone + PartialEq {
    fn covering(alternatives: &[Self]) -> Self;
}

/// One of several values, decided at run time. Never empty.
#[derive(Clone, Debug)]
pub(super) struct OneOf<T>(Rc<[T]>);

impl<T: Vague> OneOf<T> {
    pub(super) fn just(value: T) -> Self {
        Self(Rc::new([value]))
    }

    pub(super) fn all(&self) -> &[T] {
        &self.0
    }

    /// One value that stands for all of them.
    pub(super) fn blurred(&self) -> T {
        match self.all() {
            [only] => only.clone(),
            several => T::covering(several),
        }
    }

    pub(super) fn map(&self, change: impl FnMut(&T) -> T) -> Self {
        Self(self.0.iter().map(change).collect())
    }

    /// The alternatives of both.
    pub(super) fn or(&self, other: &Self) -> Self {
        if self.includes(other) {
            return self.clone();
        }
        let new = other.0.iter().filter(|value| !self.0.contains(value));
        let both = Self(self.0.iter().chain(new).cloned().collect());
        if both.0.len() > MAX_ALTERNATIVES { Self::just(both.blurred()) } else { both }
    }

    /// Whether every alternative of `other` is one of these.
    pub(super) fn includes(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || other.0.iter().all(|value| self.0.contains(value))
    }
}
