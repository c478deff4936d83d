//! What a shell knows at one point of a text, over all the ways of getting there.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use enumset::{EnumSet, EnumSetType};

use super::syntax::Command;
use crate::Word;
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::{Source, Stream};

/// The most alternatives that are told apart. More than this are simply unknown.
const ALTERNATIVES: usize = 8;

/// A value with a form that stands for any of its kind.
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
        match &*self.0 {
            [only] => only.clone(),
            several => T::covering(several),
        }
    }

    pub(super) fn map(&self, change: impl FnMut(&T) -> T) -> Self {
        Self(self.0.iter().map(change).collect())
    }

    pub(super) fn or(&self, other: &Self) -> Self {
        if self.holds(other) {
            return self.clone();
        }
        let new = other.0.iter().filter(|value| !self.0.contains(value));
        let both = Self(self.0.iter().chain(new).cloned().collect());
        if both.0.len() > ALTERNATIVES { Self::just(both.blurred()) } else { both }
    }

    fn holds(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || other.0.iter().all(|value| self.0.contains(value))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// Whatever the command line started with.
    Inherited,
    Unset,
    Text(Rc<str>),
    /// Keys and their texts. A key with a hole stands for any number of items.
    Array(Rc<[(String, String)]>),
    /// Made by `declare -n`.
    Reference(Rc<str>),
}

impl Value {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into().into())
    }

    /// An indexed array. After an item that may be several, the indexes are unknown.
    pub(super) fn list(items: impl IntoIterator<Item = String>) -> Self {
        let mut is_counted = true;
        let keyed = items.into_iter().enumerate().map(|(index, item)| {
            is_counted &= !item.contains(HOLE);
            (if is_counted { index.to_string() } else { NAME_HOLE.to_string() }, item)
        });
        Self::Array(keyed.collect())
    }

    pub(super) fn items(&self) -> Vec<String> {
        match self {
            Self::Unset => Vec::new(),
            Self::Text(text) => vec![text.to_string()],
            Self::Array(items) => items.iter().map(|(_, item)| item.clone()).collect(),
            Self::Inherited | Self::Reference(_) => vec![HOLE.to_string()],
        }
    }
}

impl Vague for Value {
    fn covering(alternatives: &[Self]) -> Self {
        let is_number = |value: &Self| {
            matches!(value, Self::Text(text) if !text.is_empty()
                && text.chars().all(|c| c.is_ascii_digit() || c == NAME_HOLE))
        };
        Self::text(if alternatives.iter().all(is_number) { NAME_HOLE } else { HOLE })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Directory {
    /// As `cd` and `$PWD` see it, with symlinks kept.
    pub(super) logical: Word,
    pub(super) physical: Word,
}

impl Vague for Directory {
    fn covering(_: &[Self]) -> Self {
        Self { logical: Word::unknown(), physical: Word::unknown() }
    }
}

impl Vague for Stream {
    fn covering(alternatives: &[Self]) -> Self {
        let is_download = alternatives.iter().any(|stream| stream.source == Source::Download);
        if is_download { Self::download() } else { Self::unknown() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub(super) value: OneOf<Value>,
    pub(super) exported: bool,
}

/// What a name runs instead of a program.
#[derive(Clone, Debug)]
pub(super) enum Definition {
    Function(Rc<Command>),
    Alias(Rc<str>),
}

#[derive(Debug, EnumSetType)]
pub(super) enum Setting {
    ExitOnError,
    ExportAll,
    NoGlob,
    DotGlob,
    CaselessGlob,
}

/// Cheap to copy: a branch shares everything that it does not change.
#[derive(Clone, Debug)]
pub(super) struct State {
    /// The positional parameters are the array `@`.
    pub(super) variables: Rc<BTreeMap<Rc<str>, Variable>>,
    pub(super) directory: OneOf<Directory>,
    pub(super) settings: EnumSet<Setting>,
    /// What has been printed, while something captures it.
    pub(super) output: OneOf<Stream>,
    /// Reached only if something fails that has no reason to, such as `cd` into a directory that
    /// exists. Its commands are read, but what they set does not outlive the branch.
    pub(super) is_unlikely: bool,
    /// A file that exists now, and that a test has found missing on every way here.
    pub(super) missing: Option<Rc<Path>>,
}

impl State {
    pub(super) fn get(&self, name: &str) -> OneOf<Value> {
        self.variables.get(name).map_or_else(|| OneOf::just(Value::Inherited), |v| v.value.clone())
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let exported = self.settings.contains(Setting::ExportAll)
            || self.variables.get(name).is_some_and(|old| old.exported);
        self.restore(name, Some(Variable { value: OneOf::just(value), exported }));
    }

    pub(super) fn restore(&mut self, name: &str, variable: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.variables);
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    fn merge(mut self, other: Self) -> Self {
        if self.is_unlikely != other.is_unlikely {
            return if self.is_unlikely { other } else { self };
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let names = self.variables.keys().chain(other.variables.keys());
            let merged = names.map(|name| {
                let exported = [&self, &other]
                    .iter()
                    .any(|s| s.variables.get(name).is_some_and(|v| v.exported));
                (name.clone(), Variable { value: self.get(name).or(&other.get(name)), exported })
            });
            self.variables = Rc::new(merged.collect());
        }
        // Of two settings, keep the one under which more happens.
        let narrowing = Setting::ExitOnError | Setting::NoGlob;
        self.settings =
            (self.settings & other.settings) | ((self.settings | other.settings) - narrowing);
        self.directory = self.directory.or(&other.directory);
        self.output = self.output.or(&other.output);
        self.missing.take_if(|file| other.missing.as_ref() != Some(file));
        self
    }

    /// Whether another round of a loop from `later` could do anything new.
    pub(super) fn covers(&self, later: &Self) -> bool {
        self.directory.holds(&later.directory)
            && self.settings == later.settings
            && later.variables.iter().all(|(name, new)| self.get(name).holds(&new.value))
    }

    /// Gives up on whatever has kept changing since `earlier`.
    pub(super) fn blur_changes(&mut self, earlier: &Self) {
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            if !earlier.get(name).holds(&variable.value) {
                variable.value = OneOf::just(variable.value.blurred());
            }
        }
        if !earlier.directory.holds(&self.directory) {
            self.directory = self.directory.or(&OneOf::just(Directory::covering(&[])));
        }
    }
}

/// The state where two ways meet. `None` is a way that nothing takes.
pub(super) fn merge(left: Option<State>, right: Option<State>) -> Option<State> {
    match (left, right) {
        (Some(left), Some(right)) => Some(left.merge(right)),
        (left, right) => left.or(right),
    }
}

/// How a command ends, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Either,
    Likely(bool),
    Certain(bool),
}

/// The states in which a command succeeds and fails.
#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    pub(super) succeeded: Option<State>,
    pub(super) failed: Option<State>,
}

impl Outcome {
    pub(super) fn new(state: State, status: Status) -> Self {
        let (expected, other) = match status {
            Status::Either => (true, Some(state.clone())),
            Status::Likely(is) => (is, Some(State { is_unlikely: true, ..state.clone() })),
            Status::Certain(is) => (is, None),
        };
        Self { succeeded: Some(state), failed: other }.negated_if(!expected)
    }

    pub(super) fn either(state: Option<State>) -> Self {
        Self { succeeded: state.clone(), failed: state }
    }

    pub(super) fn negated_if(self, negate: bool) -> Self {
        if negate { Self { succeeded: self.failed, failed: self.succeeded } } else { self }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            succeeded: merge(self.succeeded, other.succeeded),
            failed: merge(self.failed, other.failed),
        }
    }

    pub(super) fn merged(self) -> Option<State> {
        merge(self.succeeded, self.failed)
    }

    pub(super) fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.succeeded.iter_mut().chain(&mut self.failed)
    }
}
