//! What is known of a value without running the code.

use std::rc::Rc;

use super::tree::Function;
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::{Database, Word};

/// The most alternatives or items that are kept, and the longest text.
const WIDTH: usize = 256;
const TEXT_BYTES: usize = 64 << 10;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Download,
    Encoded,
}

impl Value {
    pub(super) fn text(text: &str) -> Self {
        if text.len() > TEXT_BYTES { Self::Unknown } else { Self::Text(text.into()) }
    }

    pub(super) fn path(text: &str) -> Self {
        if text.len() > TEXT_BYTES { Self::Unknown } else { Self::Path(text.into()) }
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        if items.len() > WIDTH { Self::many(Self::one_of(items)) } else { Self::List(items.into()) }
    }

    pub(super) fn many(item: Self) -> Self {
        Self::Many(item.into())
    }

    pub(super) fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for value in values {
            for choice in value.choices() {
                if kept.len() >= WIDTH {
                    return Self::Unknown;
                }
                if !kept.iter().any(|other| other.is_same(choice)) {
                    kept.push(choice.clone());
                }
            }
        }
        if kept.len() > 1 { Self::OneOf(kept.into()) } else { kept.pop().unwrap_or_default() }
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
        let items = self.choices().iter().flat_map(|choice| match choice {
            Self::List(items) => items.to_vec(),
            Self::Many(item) => vec![Self::clone(item)],
            Self::Opaque(_) => vec![choice.clone()],
            _ => vec![Self::Unknown],
        });
        items.collect()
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

    pub(super) fn truth(&self) -> Option<bool> {
        match self {
            Self::Missing => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Text(_) => self.known().map(|text| !text.is_empty()),
            Self::Path(_) | Self::Function(..) => Some(true),
            _ => None,
        }
    }

    pub(super) fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Missing, text) | (text, Self::Missing) => text.known().map(|_| false),
            _ => Some(self.known()? == other.known()?),
        }
    }

    /// Whether it is a list that holds `item`.
    pub(super) fn holds(&self, item: &Self) -> Option<bool> {
        let Self::List(items) = self else { return None };
        let answers: Vec<_> = items.iter().map(|other| other.equals(item)).collect();
        let is_found = answers.contains(&Some(true));
        (is_found || !answers.contains(&None)).then_some(is_found)
    }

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

    pub(super) fn option(&self, names: &str) -> Option<&Value> {
        let mut named = self.named.iter();
        named.find(|(name, _)| crate::text::listed(names, name)).map(|(_, value)| value)
    }

    /// The argument that has one of these names, or else this position.
    pub(super) fn get(&self, index: usize, names: &str) -> &Value {
        self.option(names).unwrap_or_else(|| self.at(index))
    }

    /// Whether an option is given and may be true.
    pub(super) fn is_on(&self, names: &str) -> bool {
        self.option(names).is_some_and(|value| value.truth() != Some(false))
    }
}

/// `name` inside `directory`, as `os.path.join` has it.
pub(super) fn join(directory: &str, name: &str) -> String {
    if name.starts_with('/') || directory.is_empty() {
        name.to_owned()
    } else {
        format!("{}/{name}", directory.trim_end_matches('/'))
    }
}

pub(super) fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        _ if path.ends_with("..") => format!("{path}/.."),
        Some(("", _)) => "/".to_owned(),
        Some((directory, _)) => directory.to_owned(),
        None if path.contains(HOLE) => HOLE.to_string(),
        None => ".".to_owned(),
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// A path that stands for whatever a glob matches.
pub(super) fn matched(pattern: &str) -> String {
    let mut path = String::new();
    let mut closer = None;
    for c in pattern.chars() {
        match (c, closer) {
            (_, Some(end)) => closer = (c != end).then_some(end),
            ('*' | '?' | '[' | '{', None) => {
                closer =
                    [('[', ']'), ('{', '}')].iter().find(|pair| pair.0 == c).map(|pair| pair.1);
                if !path.ends_with(NAME_HOLE) {
                    path.push(NAME_HOLE);
                }
            }
            _ => path.push(c),
        }
    }
    path
}

/// Fills each `{…}` or `%s` of a template with the next value.
pub(super) fn format(template: &str, opener: char, values: &Arguments) -> Value {
    let (mut text, mut rest, mut next) = (String::new(), template, 0);
    while let Some((before, after)) = rest.split_once(opener) {
        let closes = |c: char| if opener == '{' { c == '}' } else { c.is_ascii_alphabetic() };
        let Some((name, after)) = after.split_once(closes).filter(|_| text.len() < TEXT_BYTES)
        else {
            break;
        };
        let index = name.parse().ok().filter(|_| opener == '{').unwrap_or(next);
        text += before;
        text += &values.get(index, name).to_text();
        (rest, next) = (after, next + 1);
    }
    Value::text(&(text + rest))
}
