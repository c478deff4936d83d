//! A report as Markdown, in which nothing that an agent wrote is markup.

use std::fmt::{self, Display, Formatter};

use super::{Headline, Moment, Report, ReportRow, ReportSection};
use crate::text::shorten;
use crate::{Decision, printable};

/// The most bytes of one text that are shown.
const TEXT_BYTES: usize = 600;

impl Report {
    /// The report as Markdown, for a pull request or a ticket.
    pub fn markdown(&self) -> impl Display {
        fmt::from_fn(|f| self.write_markdown(f))
    }

    fn write_markdown(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let heading = format!("{} · {}", self.title(), self.subtitle());
        writeln!(f, "# Termaxa report\n\n{}\n", code(&heading))?;
        for fault in &self.integrity.faults {
            writeln!(f, "> **The chain is broken:** {fault}.\n")?;
        }
        for (title, headlines) in self.headlines() {
            write_headlines(f, title, &headlines)?;
        }
        for turn in self.turns() {
            writeln!(
                f,
                "## {} {}\n\n{}\n",
                turn.began.local(),
                code(&turn.title()),
                turn.summary()
            )?;
            for moment in turn.moments.iter().filter(|moment| moment.is_notable()) {
                write_moment(f, moment)?;
            }
            writeln!(f)?;
        }
        for section in self.sections() {
            write_section(f, &section)?;
        }
        Ok(())
    }
}

fn write_headlines(f: &mut Formatter<'_>, title: &str, headlines: &[Headline]) -> fmt::Result {
    writeln!(f, "## {title}\n")?;
    for headline in headlines {
        writeln!(f, "- **{}** {}", headline.how, code(&headline.what))?;
        write_fact(f, "note", &headline.note)?;
        write_fact(f, "way back", headline.way_back.as_deref().unwrap_or_default())?;
    }
    writeln!(f)
}

fn write_section(f: &mut Formatter<'_>, section: &ReportSection) -> fmt::Result {
    writeln!(f, "## {}\n", section.title)?;
    for ReportRow { label, count, note } in &section.rows {
        if section.quotes || !is_free_of_markup(label) {
            write!(f, "- {}: **{count}**", code(label))?;
        } else {
            write!(f, "- {label}: **{count}**")?;
        }
        if !note.is_empty() {
            write!(f, " ({note})")?;
        }
        writeln!(f)?;
    }
    writeln!(f)
}

fn is_free_of_markup(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, ' ' | ',' | '-'))
}

fn write_moment(f: &mut Formatter<'_>, moment: &Moment) -> fmt::Result {
    let record = &moment.record;
    writeln!(f, "- {} **{}** {}", record.at.time_of_day(), record.decision, code(&record.command))?;
    if record.decision != Decision::Allow {
        write_fact(f, "why", &record.reason)?;
    }
    write_fact(f, "outcome", &moment.outcome())?;
    for crossing in &record.tripwires {
        write_fact(f, "tripwire", &crossing.category)?;
    }
    for change in moment.changes() {
        write_fact(f, "change", &change)?;
    }
    if let Some(undo) = moment.undo() {
        write_fact(f, "undo", &undo)?;
    }
    Ok(())
}

/// Writes `text` as an item under its moment, unless it is empty.
fn write_fact(f: &mut Formatter<'_>, name: &str, text: &str) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    writeln!(f, "  - {name}: {}", code(text))
}

/// A code span on one line, fenced by more backticks than the text has in a row.
fn code(text: &str) -> String {
    let text = printable(&shorten(text, TEXT_BYTES)).into_owned();
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // A space keeps a backtick at either end of the text from joining the fence.
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
