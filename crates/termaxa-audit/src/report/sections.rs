//! A report's figures as titled rows, which the terminal, Markdown and HTML all show.

use std::collections::BTreeMap;

use super::{Asks, Observed, Report};
use crate::{VerdictCounts, printable};

/// A titled group of figures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportSection {
    /// What they are about.
    pub title: String,
    /// The figures. Never empty.
    pub rows: Vec<ReportRow>,
    /// Whether the labels are commands or other long text from the record.
    pub quotes: bool,
}

/// One figure. Its texts hold no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportRow {
    /// What is counted.
    pub label: String,
    /// How many.
    pub count: u64,
    /// A breakdown or an explanation. May be empty.
    pub note: String,
}

impl ReportRow {
    fn new(label: &str, count: u64) -> Self {
        Self { label: printable(label).into(), count, note: String::new() }
    }

    fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl ReportSection {
    fn new(title: impl Into<String>, rows: Vec<ReportRow>) -> Self {
        Self { title: title.into(), rows, quotes: false }
    }

    fn of_counts(title: &str, counts: &BTreeMap<impl ToString, u64>) -> Self {
        let rows = counts.iter().map(|(label, count)| ReportRow::new(&label.to_string(), *count));
        Self::new(title, rows.collect())
    }

    fn of_ranking(title: &str, ranked: &[(String, u64)]) -> Self {
        let rows = ranked.iter().map(|(text, count)| ReportRow::new(text, *count));
        Self { title: title.into(), rows: rows.collect(), quotes: true }
    }
}

impl Report {
    /// What it covers, such as `Session s1`.
    pub fn title(&self) -> String {
        match (&self.session, self.sessions.len()) {
            (Some(session), _) => format!("Session {}", printable(session)),
            (None, 0 | 1) => "All commands".into(),
            (None, sessions) => format!("{sessions} sessions"),
        }
    }

    /// When, and by which agents.
    pub fn subtitle(&self) -> String {
        let mut parts = Vec::new();
        if let Some((first, last)) = self.period {
            parts.push(format!("{} to {}", first.local(), last.local()));
        }
        parts.extend(self.agents.keys().map(|agent| printable(agent).into_owned()));
        parts.join(" · ")
    }

    /// The figures of `termaxa report`.
    pub fn sections(&self) -> Vec<ReportSection> {
        let mut intents = ReportSection::of_counts("Destructive intents", &self.intents);
        intents.rows.push(ReportRow::new("breaker trips", self.totals.trips));

        let mut sections = vec![self.summary(), intents];
        if let Some(observed) = &self.observed {
            sections.push(observed_section(observed));
        }
        sections.push(ReportSection::of_counts("Tripwires crossed", &self.tripwires));
        sections.push(self.rollup_section());
        sections.push(ReportSection::of_ranking("Most denied", &self.top_denied));
        without_empty(sections)
    }

    /// The figures of `termaxa stats`.
    pub fn statistics(&self) -> Vec<ReportSection> {
        let mut totals = self.summary();
        totals.rows.push(ReportRow::new("Breaker trips", self.totals.trips));
        totals.rows.push(ReportRow::new("Sessions", self.sessions.len() as u64));
        without_empty(vec![
            totals,
            ReportSection::of_counts("Commands by agent", &self.agents),
            ReportSection::of_counts("Entries by source", &self.sources),
            ReportSection::of_ranking("Most denied", &self.top_denied),
            ReportSection::of_ranking("Most asked, by rule", &self.top_asked),
        ])
    }

    fn summary(&self) -> ReportSection {
        let Asks { approved, declined, unanswered, unenforced } = self.asks;
        let mut answers =
            format!("approved {approved} · declined {declined} · unanswered {unanswered}");
        if unenforced > 0 {
            answers += &format!(" · not enforced {unenforced}");
        }
        let mut rows = vec![
            commands_row(&self.totals),
            ReportRow::new("Asks", self.totals.ask).with_note(answers),
            ReportRow::new("Previews", self.previews),
            ReportRow::new("Backups", self.totals.backups),
        ];
        // A restore is the user's and belongs to no session, so a session's count would always be 0.
        if self.session.is_none() {
            rows.push(ReportRow::new("Restores", self.restores));
        }
        ReportSection::new("Summary", rows)
    }

    fn rollup_section(&self) -> ReportSection {
        let title = match self.days {
            1 => "Today, all sessions".into(),
            days => format!("Last {days} days, all sessions"),
        };
        let rows = vec![
            commands_row(&self.rollup),
            ReportRow::new("Backups", self.rollup.backups),
            ReportRow::new("Breaker trips", self.rollup.trips),
        ];
        ReportSection::new(title, rows)
    }
}

fn commands_row(tally: &VerdictCounts) -> ReportRow {
    let VerdictCounts { allow, ask, deny, .. } = tally;
    ReportRow::new("Commands", tally.commands())
        .with_note(format!("allow {allow} · ask {ask} · deny {deny}"))
}

fn observed_section(observed: &Observed) -> ReportSection {
    let Observed { would_ask, would_deny, .. } = observed;
    let rows = vec![
        ReportRow::new("let through", would_ask + would_deny)
            .with_note(format!("enforcement would have asked {would_ask} and denied {would_deny}")),
        ReportRow::new("insured", observed.insured).with_note("a copy was taken first"),
        ReportRow::new("known, uninsured", observed.known_uninsured)
            .with_note("understood, but no copy was taken"),
        ReportRow::new("consequence unknown", observed.unknown)
            .with_note("the gate could not read what they change"),
        ReportRow::new("held by the floor", observed.held).with_note("denied even in observe mode"),
        ReportRow::new("ran with no copy", observed.ran_with_no_copy),
    ];
    ReportSection::new("Observed, not enforced", rows)
}

fn without_empty(mut sections: Vec<ReportSection>) -> Vec<ReportSection> {
    sections.retain(|section| !section.rows.is_empty());
    sections
}
