//! Holding a session's transcript against the record, call by call.

use super::Log;
use crate::call::digest;
use crate::{Result, redact};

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
    unclaimed: Vec<Key>,
    claimed: Vec<Key>,
    /// Every event that the index names, be its line there or not.
    fired: Vec<Key>,
}

/// The digests of a call's id, which is 0 if it has none, and of its command as recorded.
#[derive(Clone, Copy, Debug)]
struct Key(u64, u64);

impl Key {
    fn matches(self, other: Self) -> bool {
        if self.0 == 0 || other.0 == 0 { self.1 == other.1 } else { self.0 == other.0 }
    }
}

impl Attendance {
    /// Gathers a session from the records of every project that it may have worked in.
    pub fn of(session: &str, logs: &[Log]) -> Result<Self> {
        let mut attendance = Self::default();
        for log in logs {
            let pointers = log.pointers(digest(session))?;
            if !pointers.is_empty() {
                attendance.fired.extend(pointers.iter().map(|seen| Key(seen.id, seen.command)));
                let records = log.session(session)?.entries.into_iter().map(|entry| entry.record);
                attendance.unclaimed.extend(records.filter(|record| record.is_verdict()).map(
                    |verdict| Key(verdict.call_id.map_or(0, digest), digest(verdict.command)),
                ));
            }
        }
        // Calls are claimed oldest first, which is cheapest from the end.
        attendance.unclaimed.reverse();
        Ok(attendance)
    }

    /// Accounts for one call. Where either side has no id for it, it is known by its command, and
    /// each verdict vouches for one call only.
    pub fn claim(&mut self, call_id: Option<&str>, command: &str) -> Presence {
        let call = Key(call_id.map_or(0, digest), digest(redact(command)));
        let is_in = |keys: &[Key]| keys.iter().any(|key| key.matches(call));
        if let Some(at) = self.unclaimed.iter().rposition(|verdict| verdict.matches(call)) {
            self.claimed.push(self.unclaimed.remove(at));
            Presence::Judged
        } else if call.0 != 0 && self.claimed.iter().any(|verdict| verdict.0 == call.0) {
            Presence::Judged // a subagent's call is in two transcripts
        } else if is_in(&self.fired) && !is_in(&self.claimed) {
            Presence::Unrecorded
        } else {
            Presence::NeverFired
        }
    }
}
