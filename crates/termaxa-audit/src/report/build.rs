//! Adding entries up into a report, in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;

use super::{Asks, Moment, Observed, Report, ReportScope};
use crate::text::shorten;
use crate::{Decision, Log, Record, RecordedCoverage, RecordedMode, Result, Source};

/// The most moments that a timeline keeps: the latest ones.
const TIMELINE_LIMIT: usize = 2000;
/// The most distinct commands that are ranked. Past it, the rarer half is dropped.
const RANKING_LIMIT: usize = 10_000;
/// How many of those a report shows, and how many bytes of each.
const RANKING_SHOWN: usize = 10;
const RANKED_TEXT_BYTES: usize = 400;

impl Log {
    /// A report of `scope`, with the totals of the last `days` UTC days.
    pub fn report(&self, scope: ReportScope<'_>, days: u32) -> Result<Report> {
        let excerpt = match scope {
            ReportScope::Session(session) => Some(self.session(session)?),
            ReportScope::Latest => self.latest_session()?,
            ReportScope::Recent | ReportScope::All => None,
        };
        let rollup = self.last_days(days)?;
        let mut builder = Builder::default();
        let integrity = match excerpt {
            Some(excerpt) => {
                if let Some(first) = excerpt.entries.first() {
                    builder.report.session.clone_from(&first.record.session);
                }
                for entry in excerpt.entries {
                    builder.add(entry.record);
                }
                excerpt.integrity
            }
            None => self.scan(|entry| {
                if scope != ReportScope::Recent || entry.record.at.day() >= rollup.day {
                    builder.add(entry.record);
                }
            })?,
        };
        Ok(Report { integrity, days, rollup, ..builder.finish() })
    }
}

#[derive(Default)]
struct Builder {
    report: Report,
    denied: Ranking,
    asked: Ranking,
}

impl Builder {
    fn add(&mut self, record: Record) {
        let report = &mut self.report;
        let first = report.period.map_or(record.at, |(first, _)| first);
        report.period = Some((first, record.at));
        report.totals.count(&record);
        if record.decision == Decision::Restored {
            report.restores += 1;
        }
        *report.sources.entry(record.source).or_default() += 1;
        for crossing in &record.tripwires {
            count(&mut report.tripwires, &crossing.category);
        }
        if record.is_verdict() {
            self.add_verdict(&record);
        }
        match record.source {
            Source::Check => {}
            Source::Post => self.add_post(record),
            _ => {
                let ran = record.exit_code.is_some();
                self.add_moment(Moment::new(record, ran));
            }
        }
    }

    fn add_verdict(&mut self, record: &Record) {
        let report = &mut self.report;
        if record.preview.is_some() {
            report.previews += 1;
        }
        if let Some(intent) = &record.intent {
            count(&mut report.intents, intent);
        }
        if let Some(agent) = &record.actor {
            count(&mut report.agents, agent);
        }
        if let Some(session) = &record.session {
            count(&mut report.sessions, session);
        }
        match record.decision {
            Decision::Deny => self.denied.count(&record.command),
            Decision::Ask => {
                self.asked.count(record.matched_rule.as_ref().unwrap_or(&record.reason));
                report.asks.count(record);
            }
            _ => {}
        }
        if record.is_unenforced() || record.mode == Some(RecordedMode::Observe) {
            report.observed.get_or_insert_default().count(record);
        }
    }

    fn add_post(&mut self, post: Record) {
        let Report { timeline, asks, .. } = &mut self.report;
        let Some(moment) = timeline.iter_mut().rfind(|moment| moment.is_ended_by(&post)) else {
            self.add_moment(Moment::new(post, true));
            return;
        };
        // An agent does not say what the user answered, but a call that has run was approved.
        let before = &mut moment.record;
        if before.decision == Decision::Ask && before.approved.is_none() && !before.is_unenforced()
        {
            before.approved = Some(true);
            asks.unanswered -= 1;
            asks.approved += 1;
        }
        moment.join(post);
    }

    fn add_moment(&mut self, moment: Moment) {
        if self.report.timeline.len() == TIMELINE_LIMIT {
            self.report.timeline.pop_front();
            self.report.earlier += 1;
        }
        self.report.timeline.push_back(moment);
    }

    fn finish(self) -> Report {
        Report {
            top_denied: self.denied.top(RANKING_SHOWN),
            top_asked: self.asked.top(RANKING_SHOWN),
            ..self.report
        }
    }
}

impl Asks {
    fn count(&mut self, ask: &Record) {
        if ask.is_unenforced() {
            self.unenforced += 1;
            return;
        }
        match ask.approved {
            Some(true) => self.approved += 1,
            Some(false) => self.declined += 1,
            None => self.unanswered += 1,
        }
    }
}

impl Observed {
    fn count(&mut self, verdict: &Record) {
        if verdict.decision == Decision::Allow {
            return;
        }
        if !verdict.is_unenforced() {
            self.held += 1;
            return;
        }
        if verdict.decision == Decision::Ask {
            self.would_ask += 1;
        } else {
            self.would_deny += 1;
        }
        match verdict.coverage {
            Some(RecordedCoverage::Insured) => self.insured += 1,
            Some(RecordedCoverage::KnownUninsured) => self.known_uninsured += 1,
            _ => self.unknown += 1,
        }
        self.ran_with_no_copy = self.known_uninsured + self.unknown;
    }
}

/// How often each text came up.
#[derive(Default)]
struct Ranking {
    counts: BTreeMap<String, u64>,
}

impl Ranking {
    fn count(&mut self, text: &str) {
        if self.counts.len() >= RANKING_LIMIT {
            self.counts = mem::take(self).top(RANKING_LIMIT / 2).into_iter().collect();
        }
        count(&mut self.counts, &shorten(text, RANKED_TEXT_BYTES));
    }

    /// The `limit` commonest texts, the commonest first.
    fn top(self, limit: usize) -> Vec<(String, u64)> {
        let mut ranked: Vec<_> = self.counts.into_iter().collect();
        ranked.sort_by_key(|(_, count)| Reverse(*count));
        ranked.truncate(limit);
        ranked
    }
}

fn count(counts: &mut BTreeMap<String, u64>, key: &str) {
    *counts.entry(key.into()).or_default() += 1;
}
