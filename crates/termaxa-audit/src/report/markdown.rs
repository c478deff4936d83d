//! A report as Markdown, in which nothing that an agent wrote is markup.

use std::fmt::{self, Display, Formatter};

use super::{Moment, Report, Row};
use crate::text::shorten;
use crate::{Decision, printable};

impl Report {
    /// The report as Markdown, for a pull request or a ticket.
    pub fn markdown(&self) -> impl Display {
        fmt::from_fn(|f| self.write_markdown(f))
    }

    fn write_markdown(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# Termaxa report\n\n{}\n",
            code(&format!("{} · {}", self.title(), self.subtitle()))
        )?;
        for fault in &self.integrity.faults {
            writeln!(f, "> **The chain is broken:** {fault}.\n")?;
        }
        for section in self.sections() {
            writeln!(f, "## {}\n", section.title)?;
            for Row { label, count, note } in &section.rows {
                let is_plain = label
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b" ,-".contains(&byte));
                let label = if section.quotes || !is_plain { code(label) } else { label.clone() };
                let note = if note.is_empty() { String::new() } else { format!(" ({note})") };
                writeln!(f, "- {label}: **{count}**{note}")?;
            }
            writeln!(f)?;
        }
        let mut notable = self.timeline.iter().filter(|moment| moment.is_notable()).peekable();
        if notable.peek().is_some() {
            writeln!(f, "## What was stopped, asked or changed\n")?;
        }
        notable.try_for_each(|moment| write_moment(f, moment))
    }
}

fn write_moment(f: &mut Formatter<'_>, moment: &Moment) -> fmt::Result {
    let record = &moment.record;
    writeln!(f, "- {} **{}** {}", record.at, record.decision, code(&record.command))?;
    let crossings = record.tripwires.iter().map(|crossing| ("tripwire", crossing.category.clone()));
    let why = if record.decision == Decision::Allow { "" } else { &record.reason };
    let facts = [("why", why.to_owned()), ("outcome", moment.outcome())]
        .into_iter()
        .chain(crossings)
        .chain(moment.changes().map(|change| ("change", change)))
        .chain(moment.undo().map(|undo| ("undo", undo)));
    facts
        .filter(|(_, text)| !text.is_empty())
        .try_for_each(|(name, text)| writeln!(f, "  - {name}: {}", code(&text)))
}

/// A code span on one line, fenced by more backticks than the text has in a row.
fn code(text: &str) -> String {
    let text = printable(&shorten(text, 600)).into_owned();
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
