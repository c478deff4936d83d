//! What is known of a value without running the code.

use std::rc::Rc;

use super::tree::Function;
use crate::model::word::{HOLE, is_hole};
use crate::text::listed;
use crate::{Database, Word};

/// The most alternatives or items that are told apart.
const MAX_ITEMS: usize = 256;
/// A longer text is simply unknown.
pub(super) const MAX_TEXT_BYTES: usize = 64 << 10;

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    Unknown,
    /// `None`, `null` or `undefined`.
    Missing,
    Bool(bool),
    Number(i64),
    /// Text, perhaps with holes.
    Text(Rc<str>),
    /// A `pathlib` path, a directory entry or a temporary file.
    Path(Rc<str>),
    /// A file that is open for reading, or its content.
    File(Rc<str>),
    /// Data that hides what it says, and whatever is made from it.
    Opaque(Origin),
    List(Rc<[Value]>),
    /// Any number of items like this one.
    Many(Rc<Value>),
    /// One of these, none of which is itself a `OneOf`.
    OneOf(Rc<[Value]>),
    /// An object or a class, as the index of the frame that holds its members.
    Object(usize),
    /// A function, and the frame that it was defined in.
    Function(Rc<Function>, usize),
    /// Something reached from an import or a global, by every name on the way to it.
    Library(Rc<str>),
    /// A database connection or a cursor. One to a database in memory has none.
    Connection(Option<Rc<Database>>),
}

/// Why data cannot be read beforehand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Download,
    Encoded,
}

impl Value {
    pub(super) fn text(text: &str) -> Self {
        if text.len() > MAX_TEXT_BYTES { Self::Unknown } else { Self::Text(text.into()) }
    }

    pub(super) fn path(text: &str) -> Self {
        if text.len() > MAX_TEXT_BYTES { Self::Unknown } else { Self::Path(text.into()) }
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        if items.len() > MAX_ITEMS {
            Self::many(Self::one_of(items))
        } else {
            Self::List(items.into())
        }
    }

    pub(super) fn many(item: Self) -> Self {
        Self::Many(item.into())
    }

    pub(super) fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for value in values {
            for choice in value.choices() {
                if kept.len() >= MAX_ITEMS {
                    return Self::Unknown;
                }
                if !kept.iter().any(|other| other.is_same(choice)) {
                    kept.push(choice.clone());
                }
            }
        }
        if kept.len() > 1 { Self::OneOf(kept.into()) } else { kept.pop().unwrap_or_default() }
    }

    /// The work that it takes to do something with all of it.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Text(text) | Self::Path(text) => text.len() / 16,
            Self::List(items) | Self::OneOf(items) => items.len(),
            _ => 0,
        }
    }

    /// Each single value that this may be.
    pub(super) fn choices(&self) -> &[Self] {
        match self {
            Self::OneOf(choices) => choices,
            single => std::slice::from_ref(single),
        }
    }

    /// The items that a loop over it sees.
    pub(super) fn items(&self) -> Vec<Self> {
        let mut items = Vec::new();
        for choice in self.choices() {
            match choice {
                Self::List(own) => items.extend_from_slice(own),
                Self::Many(item) => items.push(Self::clone(item)),
                Self::Opaque(_) => items.push(choice.clone()),
                _ => items.push(Self::Unknown),
            }
        }
        items
    }

    /// The items of a list, or else the value itself, for a function that takes one or several.
    pub(super) fn one_or_several(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::Many(item) => item.choices(),
            single => std::slice::from_ref(single),
        }
    }

    /// Its text, with a hole for whatever is not known.
    pub(super) fn to_text(&self) -> Rc<str> {
        match self {
            Self::Text(text) | Self::Path(text) => text.clone(),
            Self::Number(number) => number.to_string().into(),
            _ => HOLE.to_string().into(),
        }
    }

    pub(super) fn word(&self) -> Word {
        Word::new(&*self.to_text())
    }

    /// Its text, if it is text and all of that is known.
    pub(super) fn known(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) if !text.contains(is_hole) => Some(text),
            _ => None,
        }
    }

    /// Whether it counts as true in a test, if that is known.
    pub(super) fn truth(&self) -> Option<bool> {
        match self {
            Self::Missing => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Text(_) => self.known().map(|text| !text.is_empty()),
            Self::Path(_) | Self::Function(..) => Some(true),
            _ => None,
        }
    }

    pub(super) fn may_be_true(&self) -> bool {
        self.truth() != Some(false)
    }

    pub(super) fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Missing, text) | (text, Self::Missing) => text.known().map(|_| false),
            _ => Some(self.known()? == other.known()?),
        }
    }

    /// Whether it is a list that has `item` in it, if that is known.
    pub(super) fn contains(&self, item: &Self) -> Option<bool> {
        let Self::List(items) = self else { return None };
        let mut answer = Some(false);
        for own in items.iter() {
            match own.equals(item) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => answer = None,
            }
        }
        answer
    }

    /// Whether one of the two is enough among alternatives. Lists are not worth comparing.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) | (Self::Missing, Self::Missing) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Text(a), Self::Text(b))
            | (Self::Path(a), Self::Path(b))
            | (Self::Library(a), Self::Library(b)) => a == b,
            _ => false,
        }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }
}

/// The arguments of a call. The members of an options object count as named ones.
#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub(super) positional: Vec<Value>,
    pub(super) named: Vec<(String, Value)>,
}

impl Arguments {
    pub(super) fn of(positional: Vec<Value>) -> Self {
        Self { positional, named: Vec::new() }
    }

    pub(super) fn at(&self, index: usize) -> &Value {
        self.positional.get(index).unwrap_or(&Value::Missing)
    }

    /// The argument that has one of these names.
    pub(super) fn option(&self, names: &str) -> Option<&Value> {
        self.named.iter().find(|(name, _)| listed(names, name)).map(|(_, value)| value)
    }

    /// The same arguments, after one more.
    pub(super) fn with_first(&self, first: Value) -> Self {
        let mut arguments = self.clone();
        arguments.positional.insert(0, first);
        arguments
    }

    /// The argument that has one of these names, or else this position.
    pub(super) fn get(&self, index: usize, names: &str) -> &Value {
        self.option(names).unwrap_or_else(|| self.at(index))
    }

    /// Whether an option is given and may be true.
    pub(super) fn is_on(&self, names: &str) -> bool {
        self.option(names).is_some_and(Value::may_be_true)
    }
}
