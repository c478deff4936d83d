//! A report's figures as titled rows, which the terminal, Markdown and HTML all show.

use std::collections::BTreeMap;

use super::{Asks, Observed, Report};
use crate::{Tally, printable};

/// A titled group of figures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// What they are about.
    pub title: String,
    /// The figures. Never empty.
    pub rows: Vec<Row>,
    /// Whether the labels are commands or other long text from the record.
    pub quotes: bool,
}

/// One figure. Its texts hold no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// What is counted.
    pub label: String,
    /// How many.
    pub count: u64,
    /// A breakdown or an explanation. May be empty.
    pub note: String,
}

fn row(label: &str, count: u64, note: impl Into<String>) -> Row {
    Row { label: printable(label).into(), count, note: note.into() }
}

fn section(title: impl Into<String>, rows: impl IntoIterator<Item = Row>) -> Section {
    Section { title: title.into(), rows: rows.into_iter().collect(), quotes: false }
}

fn counted<K: ToString>(counts: &BTreeMap<K, u64>) -> impl Iterator<Item = Row> {
    counts.iter().map(|(label, count)| row(&label.to_string(), *count, ""))
}

fn ranking(title: &str, ranked: &[(String, u64)]) -> Section {
    Section {
        quotes: true,
        ..section(title, ranked.iter().map(|(text, count)| row(text, *count, "")))
    }
}

fn commands(tally: &Tally) -> Row {
    let Tally { allow, ask, deny, .. } = tally;
    row("Commands", tally.commands(), format!("allow {allow} · ask {ask} · deny {deny}"))
}

fn observed(seen: &Observed) -> Section {
    let Observed { would_ask, would_deny, .. } = seen;
    let would = format!("enforcement would have asked {would_ask} and denied {would_deny}");
    let rows = [
        row("let through", would_ask + would_deny, would),
        row("insured", seen.insured, "a copy was taken first"),
        row("known, uninsured", seen.known_uninsured, "understood, but no copy was taken"),
        row("consequence unknown", seen.unknown, "the gate could not read what they change"),
        row("held by the floor", seen.held, "denied even in observe mode"),
        row("ran with no copy", seen.ran_with_no_copy, ""),
    ];
    section("Observed, not enforced", rows)
}

fn filled(sections: impl IntoIterator<Item = Section>) -> Vec<Section> {
    sections.into_iter().filter(|section| !section.rows.is_empty()).collect()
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
        let period = self.period.map(|(first, last)| format!("{first} to {last}"));
        let agents = self.agents.keys().map(|agent| printable(agent).into_owned());
        period.into_iter().chain(agents).collect::<Vec<_>>().join(" · ")
    }

    /// The figures of `termaxa report`.
    pub fn sections(&self) -> Vec<Section> {
        let trips = |tally: &Tally| row("breaker trips", tally.trips, "");
        let recent = [
            commands(&self.rollup),
            row("Backups", self.rollup.backups, ""),
            row("Breaker trips", self.rollup.trips, ""),
        ];
        let days = match self.days {
            1 => "Today, all sessions".into(),
            days => format!("Last {days} days, all sessions"),
        };
        let intents =
            section("Destructive intents", counted(&self.intents).chain([trips(&self.totals)]));
        filled(
            [self.summary(), intents].into_iter().chain(self.observed.iter().map(observed)).chain(
                [
                    section("Tripwires crossed", counted(&self.tripwires)),
                    section(days, recent),
                    ranking("Most denied", &self.top_denied),
                ],
            ),
        )
    }

    /// The figures of `termaxa stats`.
    pub fn statistics(&self) -> Vec<Section> {
        let mut totals = self.summary();
        totals.rows.push(row("Breaker trips", self.totals.trips, ""));
        totals.rows.push(row("Sessions", self.sessions.len() as u64, ""));
        filled([
            totals,
            section("Commands by agent", counted(&self.agents)),
            section("Entries by source", counted(&self.sources)),
            ranking("Most denied", &self.top_denied),
            ranking("Most asked, by rule", &self.top_asked),
        ])
    }

    fn summary(&self) -> Section {
        let Asks { approved, declined, unanswered, unenforced } = self.asks;
        let mut answers =
            format!("approved {approved} · declined {declined} · unanswered {unanswered}");
        if unenforced > 0 {
            answers += &format!(" · not enforced {unenforced}");
        }
        let rows = [
            commands(&self.totals),
            row("Asks", self.totals.ask, answers),
            row("Previews", self.previews, ""),
            row("Backups", self.totals.backups, ""),
            row("Restores", self.restores, ""),
        ];
        section("Summary", rows)
    }
}
