//! What an expression in a config file comes to.

use super::{Search, parent_of};
use crate::Word;
use crate::model::word::is_hole;
use crate::text::listed;

/// How many of the folders above a path Python's `parents` is followed to.
const MOST_PARENTS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// It cannot be worked out without running the code.
    Unknown,
    /// A variable or a key that is not there, or the language's own word for nothing.
    Unset,
    Flag(bool),
    /// A string, a number or a path.
    Text(String),
    List(Vec<Value>),
    /// A later entry wins over an earlier one of the same name.
    Table(Vec<(String, Value)>),
    /// `process.env` and its kin.
    Environment,
}

impl Value {
    pub(super) fn text(text: &str) -> Self {
        if text.contains(is_hole) { Self::Unknown } else { Self::Text(text.to_owned()) }
    }

    pub(super) fn into_text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// What a condition makes of it, if that is known.
    pub(super) fn is_true(&self) -> Option<bool> {
        match self {
            Self::Unknown => None,
            Self::Unset => Some(false),
            Self::Flag(flag) => Some(*flag),
            Self::Text(text) => Some(!text.is_empty()),
            Self::List(_) | Self::Table(_) | Self::Environment => Some(true),
        }
    }

    /// The same, for a choice between branches. A variable's text may be cast to a flag on the way.
    pub(super) fn as_condition(&self) -> Option<bool> {
        match self {
            Self::Text(text) if listed("false 0 no off", &text.to_ascii_lowercase()) => None,
            _ => self.is_true(),
        }
    }

    pub(super) fn negated(&self) -> Self {
        self.as_condition().map_or(Self::Unknown, |holds| Self::Flag(!holds))
    }

    /// Itself, or `other` if it is unset or empty.
    pub(super) fn or(self, other: Self) -> Self {
        if self.is_true() == Some(false) { other } else { self }
    }

    /// The entry under the first of `keys` that is set.
    pub(super) fn get(&self, keys: &str) -> Self {
        let entries = match self {
            Self::Table(entries) => entries,
            Self::Unknown => return Self::Unknown,
            _ => return Self::Unset,
        };
        let mut found = Self::Unset;
        for key in keys.split_ascii_whitespace() {
            if let Some((_, value)) = entries.iter().rfind(|(name, _)| name == key) {
                found = found.or(value.clone());
            }
        }
        found
    }

    /// `value.name`, or `value[name]`.
    pub(super) fn member(&self, name: &str, search: &Search<'_, '_>) -> Self {
        match (self, name) {
            (Self::Environment, _) => search.variable(name),
            (Self::Table(_), _) => match self.get(name) {
                Self::Unknown => search.namesake_variable(name),
                value => value,
            },
            (Self::List(items), _) if let Ok(position) = name.parse::<usize>() => {
                items.get(position).cloned().unwrap_or(Self::Unknown)
            }
            (Self::Text(path), "parent") => Self::text(parent_of(&Word::new(path)).text()),
            (Self::Text(path), "parents") => {
                let mut folder = Word::new(path);
                let mut parents = Vec::new();
                for _ in 0..MOST_PARENTS {
                    folder = parent_of(&folder);
                    parents.push(Self::text(folder.text()));
                }
                Self::List(parents)
            }
            (Self::Text(_) | Self::Unset, "to_i" | "to_s" | "presence") => self.clone(),
            (Self::Unknown, "env" | "environ") => Self::Environment,
            (Self::Unknown, _) => search.namesake_variable(name),
            _ => Self::Unknown,
        }
    }

    /// Itself, with `value` under a path of keys.
    pub(super) fn with_below(self, keys: &[String], value: Self) -> Self {
        let Some((key, rest)) = keys.split_first() else { return value };
        let inner = self.get(key).with_below(rest, value);
        self.with(key, inner)
    }

    /// A table with one more entry. An address becomes the table's `url`.
    pub(super) fn with(self, key: &str, value: Self) -> Self {
        let mut entries = match self {
            Self::Table(entries) => entries,
            Self::Text(_) => vec![("url".to_owned(), self)],
            Self::Unset => Vec::new(),
            _ => return Self::Unknown,
        };
        entries.retain(|(name, _)| name != key);
        entries.push((key.to_owned(), value));
        Self::Table(entries)
    }

    /// How many values it consists of.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Text(text) => 1 + text.len() / 64,
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Table(entries) => 1 + entries.iter().map(|(_, it)| it.size()).sum::<usize>(),
            _ => 1,
        }
    }
}
