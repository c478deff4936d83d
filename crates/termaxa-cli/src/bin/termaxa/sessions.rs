//! Finds the session that `--session` names. The start of its id will do.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use termaxa_audit::{Log, Timestamp};
use termaxa_cli::Failure;

use crate::likeness::{OFFERED, sort_by_likeness};

/// The sessions that a subcommand can choose from, each with its latest sign of life.
#[derive(Default)]
pub(crate) struct Sessions(BTreeMap<String, Seen>);

struct Seen {
    at: Timestamp,
    /// What else helps a person to know the session. It may be empty.
    detail: String,
}

impl Sessions {
    /// The sessions of a record among which to look for `prefix`.
    pub(crate) fn in_record(log: &Log, prefix: &str) -> Result<Self, Failure> {
        let mut sessions = Self::default();
        // A whole id is found through the index, with no pass over the record.
        if let Some(entry) = log.session(prefix)?.entries.last() {
            sessions.add(prefix, entry.record.at, "");
            return Ok(sessions);
        }
        log.scan(|entry| {
            if let Some(id) = &entry.record.session {
                sessions.add(id, entry.record.at, "");
            }
        })?;
        Ok(sessions)
    }

    pub(crate) fn add(&mut self, id: &str, at: Timestamp, detail: &str) {
        if self.0.get(id).is_none_or(|seen| seen.at <= at) {
            self.0.insert(id.to_owned(), Seen { at, detail: detail.to_owned() });
        }
    }

    /// The id that is `prefix`, or else the only one that starts with it. The failure offers the nearest.
    pub(crate) fn find(&self, prefix: &str) -> Result<String, Failure> {
        if self.0.contains_key(prefix) {
            return Ok(prefix.to_owned());
        }
        // An empty prefix is more likely a variable that is not set than a choice.
        let mut matches = Vec::new();
        if !prefix.is_empty() {
            matches.extend(self.0.iter().filter(|(id, _)| id.starts_with(prefix)));
        }
        match matches.len() {
            0 => {
                let cause = format!("no session here starts with `{prefix}`");
                Err(Failure::usage(cause, offer(self.0.iter().collect(), prefix)))
            }
            1 => Ok(matches[0].0.clone()),
            count => {
                let cause = format!("{count} sessions start with `{prefix}`");
                Err(Failure::usage(cause, offer(matches, prefix)))
            }
        }
    }
}

/// Lists the sessions that are most like `prefix`. Of those that are equally so, the latest is first.
fn offer(mut sessions: Vec<(&String, &Seen)>, prefix: &str) -> String {
    if sessions.is_empty() {
        return "There is none to choose from yet.".to_owned();
    }
    sessions.sort_by_key(|(_, seen)| Reverse(seen.at));
    sort_by_likeness(&mut sessions, prefix, |(id, _)| (*id).clone());
    let mut text = "The nearest are:".to_owned();
    for (id, seen) in sessions.into_iter().take(OFFERED) {
        text += format!("\n  {id}  {}  {}", seen.at.local(), seen.detail).trim_end();
    }
    text
}
