//! What an expression in a config file comes to.

use crate::model::word::is_hole;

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

    /// A table with one more entry. An address becomes the table's `url`.
    pub(super) fn with(self, key: &str, value: Self) -> Self {
        let mut entries = match self {
            Self::Table(entries) => entries,
            Self::Text(_) => vec![("url".to_owned(), self)],
            Self::Unset => Vec::new(),
            _ => return Self::Unknown,
        };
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
