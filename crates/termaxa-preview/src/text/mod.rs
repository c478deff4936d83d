//! An impact in words.

mod database;
mod git;
mod paths;

use serde::Serialize;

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
        sections.extend(self.sql.iter().map(database::sql_section));
        sections.extend(self.applies.iter().map(database::apply_section));
        sections.extend(self.uninsured.iter().map(uninsured));
        let worth_showing = |checkpoint: &&Checkpoint| checkpoint.opaque || sections.is_empty();
        let checkpoint = self.checkpoint.as_ref().filter(worth_showing).map(checkpoint);
        sections.extend(checkpoint);
        sections
    }

    /// The same in one line, for an agent and the record. `None` if nothing is known to be lost.
    pub fn summary(&self) -> Option<String> {
        let mut losses = paths::summaries(&self.paths);
        losses.extend(self.git.iter().map(git::summary));
        losses.extend(self.sql.iter().map(database::sql_summary));
        losses.extend(self.applies.iter().filter_map(database::apply_summary));
        let lost =
            self.uninsured.iter().filter(|item| item.recoverability > Recoverability::Unknown);
        losses.extend(lost.map(|item| format!("{} with no copy taken", subject(item))));
        if self.recoverability() == Recoverability::OverBudget {
            losses.truncate(NAMED - 1);
            losses.push("too large to copy, NOT recoverable".to_owned());
        }
        (!losses.is_empty()).then(|| some_of(losses, "; "))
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
        let more = items.len().saturating_sub(NAMED);
        for (index, item) in items.take(NAMED).enumerate() {
            self.row(if index == 0 { label } else { "" }, item);
        }
        if more > 0 {
            self.row("", format!("and {} more", number(more as u64)));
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

fn subject(item: &Uninsured) -> String {
    format!("{}: {} {}", item.service, item.action, item.name).trim_end().to_owned()
}

fn uninsured(item: &Uninsured) -> Section {
    let mut section = Section::new(format!("{} impact", item.service));
    section.row("change", format!("{} {}", item.action, item.name).trim_end());
    section.warn("insurance", format!("nothing is copied: {}", item.reason));
    section
}

fn checkpoint(checkpoint: &Checkpoint) -> Section {
    let mut section = Section::new("checkpoint");
    section.row("before", &checkpoint.reason);
    section.list("covers", checkpoint.roots.iter().map(|root| root.display().to_string()));
    section.row("insurance", "save all there that is not rebuildable, and nothing elsewhere");
    section
}

/// The first few items in a line, and how many more there are.
fn some_of(mut items: Vec<String>, separator: &str) -> String {
    let more = items.len().saturating_sub(NAMED);
    items.truncate(NAMED);
    items.extend((more > 0).then(|| format!("and {} more", number(more as u64))));
    items.join(separator)
}

/// `12,345`.
pub(crate) fn number(value: u64) -> String {
    match value {
        0..1_000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1_000), value % 1_000),
    }
}

/// `1 file`, `2 directories`.
pub fn counted(value: u64, noun: &str) -> String {
    match (value, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", number(value)),
        (_, None) => format!("{} {noun}s", number(value)),
    }
}

/// `512 B`, `3.4 MB`.
pub fn size(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} B"),
    }
}
