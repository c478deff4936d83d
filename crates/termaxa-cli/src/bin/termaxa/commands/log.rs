//! `termaxa log`

use std::thread;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use termaxa_audit::{Decision, Log, LogEntry, Record, Source};
use termaxa_cli::Context;

use crate::agents::show_news_of_namesake;
use crate::exit::Exit;
use crate::figures::report_chain;
use crate::out::{BAD, DIM, GOOD, WARN, is_stdout_closed, note, one_line, printable, say};
use crate::sessions::Sessions;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// The column at which commands start, after the time, the decision and the source.
const COMMAND_COLUMN: usize = 39;

/// Show this project's record, oldest first. Exits 1 if its chain is broken
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa log -n 50 --decision deny
  termaxa log --follow
  termaxa log --verify")]
pub(crate) struct Args {
    /// How many entries
    #[arg(short, long, default_value_t = 20)]
    n: usize,
    /// Keep printing entries as they come
    #[arg(short, long)]
    follow: bool,
    /// Only entries with this decision
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Decision::NAMES))]
    decision: Option<String>,
    /// Only entries from this part of the gate
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Source::NAMES))]
    source: Option<String>,
    /// Only entries of this agent session. The start of its id will do
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only calls that crossed a tripwire
    #[arg(long)]
    tripwires: bool,
    /// Print each entry as it is stored: one JSON object a line
    #[arg(long)]
    json: bool,
    /// Check the whole chain, and print no entries
    #[arg(long, conflicts_with_all = ["n", "follow", "decision", "source", "session", "tripwires"])]
    verify: bool,
}

impl Args {
    pub(crate) fn run(mut self) -> Exit {
        let context = Context::here()?;
        // To follow a record that has not begun, create the state that it will be in.
        let log = if self.follow { context.state()?.log() } else { context.log()? };
        if self.verify {
            return self.verify(&log);
        }
        // An unknown session just has no entries. With --follow, it may be about to begin.
        let mut unknown_session = None;
        if let Some(prefix) = &self.session {
            match Sessions::in_record(&log, prefix)?.find(prefix) {
                Ok(id) => self.session = Some(id),
                Err(failure) => unknown_session = Some(failure),
            }
        }
        let excerpt = log.tail(self.n, |record| self.wants(record))?;
        for entry in &excerpt.entries {
            self.show(entry);
        }
        if let Some(failure) = unknown_session {
            note!("{WARN}note:{WARN:#} {failure}");
        } else if excerpt.entries.is_empty() && self.n > 0 && !self.json && !self.follow {
            note!(
                "No such entries in this project's record. `termaxa doctor` shows whether agents are gated."
            );
            show_news_of_namesake(&context);
        }
        let status = report_chain(&excerpt.integrity, &log);
        if self.follow {
            let mut follower = log.follow(&excerpt);
            while !is_stdout_closed() {
                thread::sleep(POLL_INTERVAL);
                for entry in follower.poll()? {
                    if self.wants(&entry.record) {
                        self.show(&entry);
                    }
                }
            }
        }
        Ok(status)
    }

    fn wants(&self, record: &Record) -> bool {
        if self.tripwires && record.tripwires.is_empty() {
            return false;
        }
        if self.session.is_some() && self.session != record.session {
            return false;
        }
        passes(self.decision.as_deref(), record.decision.name())
            && passes(self.source.as_deref(), record.source.name())
    }

    fn show(&self, entry: &LogEntry) {
        if self.json {
            say!("{}", printable(&entry.json));
            return;
        }
        let Record { at, decision, source, command, .. } = &entry.record;
        let style = match decision {
            Decision::Allow => GOOD,
            Decision::Ask | Decision::Unrecognised | Decision::Changed => WARN,
            Decision::Deny | Decision::Tripped => BAD,
            _ => DIM,
        };
        say!(
            "{DIM}{}{DIM:#}  {style}{decision:<8}{style:#} {source:<8} {}",
            at.local(),
            one_line(command)
        );
        for line in detail_lines(&entry.record) {
            say!("{:COMMAND_COLUMN$}{DIM}{}{DIM:#}", "", one_line(&line));
        }
    }

    fn verify(&self, log: &Log) -> Exit {
        let integrity = log.verify()?;
        if self.json {
            say!("{}", serde_json::to_string(&integrity)?);
        } else if integrity.is_intact() {
            say!(
                "{GOOD}✓{GOOD:#} nothing was edited or removed: the hash chain is intact. Entries: {}",
                integrity.entries
            );
        }
        if integrity.torn > 0 && !self.json {
            say!("  Half-written lines, left by a crash or a full disk: {}", integrity.torn);
        }
        Ok(report_chain(&integrity, log))
    }
}

/// Whether `name` passes a filter that the user may have given.
fn passes(filter: Option<&str>, name: &str) -> bool {
    filter.is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))
}

/// What is worth saying under an entry's command.
fn detail_lines(record: &Record) -> Vec<String> {
    let mut lines = Vec::new();
    if record.decision != Decision::Allow && !record.reason.is_empty() {
        lines.push(record.reason.clone());
    }
    let facts = short_facts(record);
    if !facts.is_empty() {
        lines.push(facts.join(" · "));
    }
    for crossing in &record.tripwires {
        lines.push(format!("tripwire {}: {}", crossing.category, crossing.subjects.join(", ")));
    }
    lines
}

fn short_facts(record: &Record) -> Vec<String> {
    let mut facts = Vec::new();
    if record.enforced == Some(false) {
        facts.push("observed, not enforced".to_owned());
    }
    match record.approved {
        Some(true) => facts.push("approved".to_owned()),
        Some(false) => facts.push("declined".to_owned()),
        None => {}
    }
    if let Some(user) = &record.by {
        facts.push(format!("by {user}"));
    }
    if let Some(code) = record.exit_code
        && code != 0
    {
        facts.push(format!("exit {code}"));
    }
    if let Some((first, others)) = record.changes.split_first() {
        match others.len() as u64 + record.more_changes.unwrap_or(0) {
            0 => facts.push(first.to_string()),
            more => facts.push(format!("{first} and {more} more")),
        }
    }
    if let Some(backup) = &record.backup {
        facts.push(format!("backup {backup}"));
    }
    facts
}
