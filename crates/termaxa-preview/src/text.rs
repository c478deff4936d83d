//! An impact in words.

use serde::Serialize;

use crate::Impact;

/// A titled group of rows, such as `delete impact`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Section {
    /// What it is about.
    pub title: String,
    /// Its lines.
    pub rows: Vec<Row>,
}

/// One line of a [`Section`]. File names in it are raw: escape control characters before printing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// A word or two, as `target`. Empty where the row continues the one above.
    pub label: &'static str,
    /// The fact.
    pub text: String,
    /// Whether it should stand out.
    pub warning: bool,
}

impl Impact {
    /// What would be lost and what insurance will do, for a person to read.
    pub fn sections(&self) -> Vec<Section> {
        Vec::new()
    }

    /// The same in one line, for an agent and the record. `None` if nothing is known to be lost.
    pub fn summary(&self) -> Option<String> {
        None
    }
}
