//! Holding a session's transcript against the record, call by call.

use super::Log;
use super::index::CallKey;
use crate::call::digest;
use crate::{Result, for_storage};

/// What the gate knows of a call that a transcript shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Its verdict is in the record.
    Judged,
    /// The hook fired, but the record has no verdict.
    Unrecorded,
    /// Nothing shows that the hook fired.
    NeverFired,
}

/// The calls that the gate saw in one session.
#[derive(Clone, Debug, Default)]
pub struct Attendance {
    /// The verdicts that no call has been matched with yet, the newest first.
    unclaimed: Vec<CallKey>,
    claimed: Vec<CallKey>,
    /// Every event that the index names, whether its line is in the record or not.
    fired: Vec<CallKey>,
}

impl Attendance {
    /// Gathers a session from the records of every project that it may have worked in.
    pub fn of(session: &str, logs: &[Log]) -> Result<Self> {
        let mut attendance = Self::default();
        for log in logs {
            let index = log.read_index(digest(session))?;
            if index.is_empty() {
                continue;
            }
            attendance.fired.extend(index.iter().map(|entry| entry.call));
            for entry in log.session(session)?.entries {
                if entry.record.is_verdict() {
                    attendance.unclaimed.push(CallKey::of(&entry.record));
                }
            }
        }
        // Calls are claimed oldest first, and removing is cheapest at the end.
        attendance.unclaimed.reverse();
        Ok(attendance)
    }

    /// Accounts for one call. Where either side has no id for it, it is known by its command, and
    /// each verdict vouches for one call only.
    pub fn claim(&mut self, call_id: Option<&str>, command: &str) -> Presence {
        let call = CallKey { id: call_id.map(digest), command: digest(for_storage(command)) };
        if let Some(index) = self.unclaimed.iter().rposition(|verdict| is_same_call(*verdict, call))
        {
            self.claimed.push(self.unclaimed.remove(index));
            return Presence::Judged;
        }
        // A subagent's call is in two transcripts, and has one verdict.
        if call.id.is_some() && self.claimed.iter().any(|verdict| verdict.id == call.id) {
            return Presence::Judged;
        }
        let has_fired = self.fired.iter().any(|event| is_same_call(*event, call));
        // That event may have been an earlier run of the same command, which has its verdict.
        let is_accounted_for = self.claimed.iter().any(|verdict| is_same_call(*verdict, call));
        if has_fired && !is_accounted_for { Presence::Unrecorded } else { Presence::NeverFired }
    }
}

fn is_same_call(a: CallKey, b: CallKey) -> bool {
    match (a.id, b.id) {
        (Some(a), Some(b)) => a == b,
        _ => a.command == b.command,
    }
}
