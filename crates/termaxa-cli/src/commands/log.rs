//! `termaxa log`

use std::time::Duration;

use clap::builder::PossibleValuesParser;
use termaxa_audit::{Decision, Entry, Log, Record, Source};

use crate::failure::Exit;
use crate::figures::{chain_status, log_of, one_line};
use crate::out::{BAD, DIM, GOOD, WARN, is_stdout_closed, note, printable, say};
use crate::site::Site;

const POLL: Duration = Duration::from_millis(200);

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
    /// Only entries of this agent session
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
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        // A follower has to know where the first entry will go.
        let log = if self.follow { site.state()?.log() } else { log_of(&site)? };
        if self.verify {
            return self.verify(&log);
        }
        let excerpt = log.tail(self.n, |record| self.wants(record))?;
        excerpt.entries.iter().for_each(|entry| self.show(entry));
        if excerpt.entries.is_empty() && self.n > 0 && !self.json && !self.follow {
            note!(
                "No such entries in this project's record. `termaxa doctor` shows whether agents are gated."
            );
        }
        let status = chain_status(&excerpt.integrity, &log);
        let mut follower = log.follow(&excerpt);
        while self.follow && !is_stdout_closed() {
            std::thread::sleep(POLL);
            let entries = follower.poll()?;
            entries
                .iter()
                .filter(|entry| self.wants(&entry.record))
                .for_each(|entry| self.show(entry));
        }
        Ok(status)
    }

    fn wants(&self, record: &Record) -> bool {
        let is = |wanted: &Option<String>, name: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))
        };
        is(&self.decision, record.decision.name())
            && is(&self.source, record.source.name())
            && (self.session.is_none() || self.session == record.session)
            && !(self.tripwires && record.tripwires.is_empty())
    }

    fn show(&self, Entry { record, json, .. }: &Entry) {
        if self.json {
            return say!("{}", printable(json));
        }
        let Record { at, decision, source, .. } = record;
        let style = match decision {
            Decision::Allow => GOOD,
            Decision::Ask | Decision::Unrecognised | Decision::Changed => WARN,
            Decision::Deny | Decision::Tripped => BAD,
            _ => DIM,
        };
        let command = one_line(&record.command);
        say!("{DIM}{at}{DIM:#} {style}{decision:<8}{style:#} {source:<8} {command}");
        for line in particulars(record) {
            say!("{:39}{DIM}{}{DIM:#}", "", one_line(&line));
        }
    }

    fn verify(&self, log: &Log) -> Exit {
        let integrity = log.verify()?;
        if self.json {
            say!("{}", serde_json::to_string(&integrity)?);
        } else if integrity.is_intact() {
            say!("{GOOD}✓{GOOD:#} the chain is intact. Entries: {}", integrity.entries);
        }
        if integrity.torn > 0 && !self.json {
            say!("  Half-written lines, left by a crash or a full disk: {}", integrity.torn);
        }
        Ok(chain_status(&integrity, log))
    }
}

/// What is worth saying under an entry's command.
fn particulars(record: &Record) -> impl Iterator<Item = String> {
    let changes = record.changes.len() as u64 + record.more_changes.unwrap_or(0);
    let facts = [
        (record.enforced == Some(false)).then(|| "observed, not enforced".to_owned()),
        record.approved.map(|approved| if approved { "approved" } else { "declined" }.to_owned()),
        record.by.as_ref().map(|user| format!("by {user}")),
        record.exit_code.filter(|&code| code != 0).map(|code| format!("exit {code}")),
        record.changes.first().map(|first| match changes - 1 {
            0 => format!("{} {}", first.how, first.what),
            more => format!("{} {} and {more} more", first.how, first.what),
        }),
        record.backup.as_ref().map(|backup| format!("backup {backup}")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let reason = (record.decision != Decision::Allow).then(|| record.reason.clone());
    let crossings = record.tripwires.iter().map(|crossing| {
        format!("tripwire {}: {}", crossing.category, crossing.subjects.join(", "))
    });
    reason.into_iter().chain([facts]).chain(crossings).filter(|line| !line.is_empty())
}
