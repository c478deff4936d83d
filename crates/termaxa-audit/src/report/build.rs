//! Adding entries up into a report, in bounded memory.

use std::collections::BTreeMap;

use super::{Moment, Observed, Report, Scope};
use crate::{Coverage, Decision, Log, Record, Result, Source};

/// The most moments that a timeline keeps: the latest ones.
const TIMELINE_LIMIT: usize = 2000;
/// The most distinct commands that are ranked. Past it, the rarer half is dropped.
const RANKING_LIMIT: usize = 10_000;
const TOP: usize = 10;

impl Log {
    /// A report of `scope`, with the totals of the last `days` UTC days.
    pub fn report(&self, scope: Scope<'_>, days: u32) -> Result<Report> {
        let excerpt = match scope {
            Scope::Session(session) => Some(self.session(session)?),
            Scope::Latest => Some(self.latest_session()?).filter(|found| !found.entries.is_empty()),
            Scope::Recent | Scope::All => None,
        };
        let (mut builder, rollup) = (Builder::default(), self.last_days(days)?);
        let integrity = if let Some(excerpt) = excerpt {
            builder.report.session =
                excerpt.entries.first().and_then(|first| first.record.session.clone());
            excerpt.entries.into_iter().for_each(|entry| builder.add(entry.record));
            excerpt.integrity
        } else {
            self.scan(|entry| {
                if scope != Scope::Recent || entry.record.at.day() >= rollup.day {
                    builder.add(entry.record);
                }
            })?
        };
        Ok(Report { integrity, days, rollup, ..builder.finish() })
    }
}

#[derive(Default)]
struct Builder {
    report: Report,
    denied: BTreeMap<String, u64>,
    asked: BTreeMap<String, u64>,
}

impl Builder {
    fn add(&mut self, record: Record) {
        let report = &mut self.report;
        report.period = Some((report.period.map_or(record.at, |(first, _)| first), record.at));
        report.totals.count(&record);
        report.restores += u64::from(record.decision == Decision::Restored);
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
            _ => self.push(Moment { ran: record.exit_code.is_some(), record }),
        }
    }

    fn add_verdict(&mut self, record: &Record) {
        let report = &mut self.report;
        report.previews += u64::from(record.preview.is_some());
        record.intent.iter().for_each(|intent| count(&mut report.intents, intent));
        record.actor.iter().for_each(|agent| count(&mut report.agents, agent));
        record.session.iter().for_each(|session| count(&mut report.sessions, session));

        let is_enforced = record.enforced != Some(false);
        match record.decision {
            Decision::Deny => rank(&mut self.denied, &record.command),
            Decision::Ask => {
                rank(&mut self.asked, record.matched_rule.as_ref().unwrap_or(&record.reason));
                *match record.approved {
                    _ if !is_enforced => &mut report.asks.unenforced,
                    Some(true) => &mut report.asks.approved,
                    Some(false) => &mut report.asks.declined,
                    None => &mut report.asks.unanswered,
                } += 1;
            }
            _ => {}
        }
        if !is_enforced || record.mode.as_deref() == Some("observe") {
            report.observed.get_or_insert_default().count(record, is_enforced);
        }
    }

    fn add_post(&mut self, post: Record) {
        let Report { timeline, asks, .. } = &mut self.report;
        let Some(moment) = timeline.iter_mut().rfind(|moment| moment.is_ended_by(&post)) else {
            return self.push(Moment { record: post, ran: true });
        };
        let before = &mut moment.record;
        if before.decision == Decision::Ask
            && before.approved.is_none()
            && before.enforced != Some(false)
        {
            before.approved = Some(true);
            asks.unanswered -= 1;
            asks.approved += 1;
        }
        moment.ran = true;
        before.exit_code = post.exit_code.or(before.exit_code);
        before.backup = before.backup.take().or(post.backup);
        before.more_changes = post.more_changes.or(before.more_changes);
        before.changes.extend(post.changes);
    }

    fn push(&mut self, moment: Moment) {
        if self.report.timeline.len() == TIMELINE_LIMIT {
            self.report.timeline.pop_front();
            self.report.earlier += 1;
        }
        self.report.timeline.push_back(moment);
    }

    fn finish(self) -> Report {
        Report { top_denied: top(self.denied, TOP), top_asked: top(self.asked, TOP), ..self.report }
    }
}

impl Moment {
    fn is_ended_by(&self, post: &Record) -> bool {
        let before = &self.record;
        before.is_verdict()
            && before.session == post.session
            && match (&before.call_id, &post.call_id) {
                (Some(ours), Some(theirs)) if ours != theirs => false,
                (Some(_), Some(_)) if !self.ran => true,
                _ => before.command == post.command,
            }
    }
}

impl Observed {
    fn count(&mut self, record: &Record, is_enforced: bool) {
        match record.decision {
            Decision::Allow => return,
            _ if is_enforced => return self.held += 1,
            Decision::Ask => self.would_ask += 1,
            _ => self.would_deny += 1,
        }
        match record.coverage {
            Some(Coverage::Insured) => self.insured += 1,
            Some(Coverage::KnownUninsured) => self.known_uninsured += 1,
            _ => self.unknown += 1,
        }
        self.ran_with_no_copy = self.known_uninsured + self.unknown;
    }
}

fn count(counts: &mut BTreeMap<String, u64>, key: &str) {
    *counts.entry(key.into()).or_default() += 1;
}

fn rank(counts: &mut BTreeMap<String, u64>, text: &str) {
    if counts.len() >= RANKING_LIMIT {
        *counts = top(std::mem::take(counts), RANKING_LIMIT / 2).into_iter().collect();
    }
    count(counts, &crate::text::shorten(text, 400));
}

fn top(counts: BTreeMap<String, u64>, limit: usize) -> Vec<(String, u64)> {
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    ranked.truncate(limit);
    ranked
}
