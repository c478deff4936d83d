//! An impact in words.

mod database;
mod git;
mod infra;
mod paths;
mod quantities;

use serde::Serialize;

use self::quantities::number;
pub use self::quantities::{counted, size};
use crate::{Checkpoint, Impact, Recoverability, Uninsured};

/// How many things of one kind are named before the rest are only counted.
const NAMED: usize = 5;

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
        let mut sections = paths::sections(&self.paths);
        sections.extend(self.git.iter().map(git::section));
        sections.extend(self.sql.iter().map(database::section));
        sections.extend(self.databases.iter().map(database::whole_section));
        sections.extend(self.applies.iter().map(infra::section));
        sections.extend(self.uninsured.iter().map(uninsured_section));
        // Where the other sections tell the whole story, the checkpoint is only how it is saved.
        if let Some(checkpoint) = &self.checkpoint
            && (checkpoint.opaque || sections.is_empty())
        {
            sections.push(checkpoint_section(checkpoint));
        }
        sections
    }

    /// The same in one line, for an agent and the record. `None` if nothing is known to be lost.
    pub fn summary(&self) -> Option<String> {
        let mut losses = paths::summaries(&self.paths);
        losses.extend(self.git.iter().map(git::summary));
        losses.extend(self.sql.iter().map(database::summary));
        losses.extend(self.databases.iter().map(database::whole_summary));
        losses.extend(self.applies.iter().filter_map(infra::summary));
        for item in &self.uninsured {
            if item.recoverability > Recoverability::Unknown {
                losses.push(format!("{}: {} with no copy taken", item.service, change_of(item)));
            }
        }
        if self.recoverability() == Recoverability::OverBudget {
            // This warning must not be among the losses that are only counted.
            losses.truncate(NAMED - 1);
            losses.push("too large to copy, NOT recoverable".to_owned());
        }
        if losses.is_empty() {
            return None;
        }
        Some(some_of(losses, "; "))
    }
}

impl Section {
    /// A section with no rows yet.
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), rows: Vec::new() }
    }

    pub(crate) fn row(&mut self, label: &'static str, text: impl Into<String>) {
        self.rows.push(Row { label, text: text.into(), warning: false });
    }

    pub(crate) fn warn(&mut self, label: &'static str, text: impl Into<String>) {
        self.rows.push(Row { label, text: text.into(), warning: true });
    }

    /// One row for each of the first few items, under one label.
    pub(crate) fn list(
        &mut self,
        label: &'static str,
        items: impl ExactSizeIterator<Item = String>,
    ) {
        let total = items.len();
        for (index, item) in items.take(NAMED).enumerate() {
            self.row(if index == 0 { label } else { "" }, item);
        }
        if let Some(rest) = and_more(total) {
            self.row("", rest);
        }
    }

    /// What insurance will do: `plan`, if it can.
    pub(crate) fn insurance(&mut self, recoverability: Recoverability, plan: &str) {
        match recoverability {
            Recoverability::NothingToLose => self.row("insurance", "nothing to save"),
            Recoverability::Insurable => self.row("insurance", plan),
            Recoverability::Unknown => {
                self.row("insurance", "not certain: the loss is not fully known")
            }
            Recoverability::Uninsurable => self.warn("insurance", "none: NOT recoverable"),
            Recoverability::OverBudget => {
                self.warn("insurance", "too large to copy within the budget: NOT recoverable");
            }
        }
    }
}

/// `destroy my-bucket`, or the action alone if nothing is named.
fn change_of(item: &Uninsured) -> String {
    format!("{} {}", item.action, item.name).trim_end().to_owned()
}

fn uninsured_section(item: &Uninsured) -> Section {
    let mut section = Section::new(format!("{} impact", item.service));
    section.row("change", change_of(item));
    section.warn("insurance", format!("nothing is copied: {}", item.reason));
    section
}

fn checkpoint_section(checkpoint: &Checkpoint) -> Section {
    let mut section = Section::new("checkpoint");
    section.row("before", &checkpoint.reason);
    section.list("covers", checkpoint.roots.iter().map(|root| root.display().to_string()));
    section.row("insurance", "save all there that is not rebuildable, and nothing elsewhere");
    section
}

/// The first few items in a line, and how many more there are.
fn some_of(mut items: Vec<String>, separator: &str) -> String {
    let rest = and_more(items.len());
    items.truncate(NAMED);
    items.extend(rest);
    items.join(separator)
}

/// `and 3 more`, if `total` things are too many to name them all.
fn and_more(total: usize) -> Option<String> {
    if total <= NAMED {
        return None;
    }
    Some(format!("and {} more", number((total - NAMED) as u64)))
}
