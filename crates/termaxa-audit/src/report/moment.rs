//! One item of a report's timeline.

use serde::Serialize;

use crate::{Change, Decision, Record, Source};

/// How a call was held that is not known to have run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    Denied,
    Declined,
    Unanswered,
}

impl Refusal {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Denied => "denied",
            Self::Declined => "declined",
            Self::Unanswered => "unanswered",
        }
    }
}

/// An entry of the record, joined with its post event.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Moment {
    /// The entry, with the changes and the exit status that its post event found.
    #[serde(flatten)]
    pub record: Record,
    /// Whether the command is known to have run.
    pub ran: bool,
    /// Whether its backup is known to be still there.
    #[serde(skip)]
    pub(super) has_backup: bool,
}

impl Moment {
    pub(super) fn new(record: Record, ran: bool) -> Self {
        Self { record, ran, has_backup: false }
    }

    /// The command that undoes it, if it was not stopped and its backup is still there.
    pub fn undo(&self) -> Option<String> {
        let backup = self.record.backup.as_ref()?;
        // An ask with no answer may have run, where the agent reports no ends.
        let was_stopped = matches!(self.refusal(), Some(Refusal::Denied | Refusal::Declined));
        if !self.has_backup || was_stopped {
            return None;
        }
        Some(format!("termaxa rollback {backup}"))
    }

    /// Whether it is a command or a tool's call, and not something that a person did to the gate.
    pub(super) fn is_call(&self) -> bool {
        let is_unpaired_end =
            self.record.source == Source::Post && self.record.decision == Decision::Executed;
        self.record.is_verdict() || is_unpaired_end
    }

    /// How it was held, if it was and is not known to have run.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        let record = &self.record;
        if record.is_unenforced() {
            return None;
        }
        match (record.decision, record.approved) {
            (Decision::Deny, _) => Some(Refusal::Denied),
            (Decision::Ask, Some(false)) => Some(Refusal::Declined),
            (Decision::Ask, None) => Some(Refusal::Unanswered),
            _ => None,
        }
    }

    /// What it changed, one line each.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        let listed = self.record.changes.iter().map(Change::to_string);
        listed.chain(self.record.more_changes.map(|more| format!("and {more} more")))
    }

    /// What came of the verdict, in a few words. Empty if there is nothing to add.
    pub(super) fn outcome(&self) -> String {
        let mut parts = Vec::new();
        if let Some(answer) = self.answer() {
            parts.push(answer.to_owned());
        }
        if let Some(code) = self.record.exit_code
            && code != 0
        {
            parts.push(format!("exit {code}"));
        }
        if let Some(user) = &self.record.by {
            parts.push(format!("by {user}"));
        }
        parts.join(", ")
    }

    fn answer(&self) -> Option<&'static str> {
        let record = &self.record;
        match (record.decision, record.approved) {
            (Decision::Ask | Decision::Deny, _) if record.is_unenforced() => Some("not enforced"),
            (Decision::Ask, Some(true)) => Some("approved"),
            (Decision::Ask, _) => self.refusal().map(Refusal::label),
            _ => None,
        }
    }

    /// Whether there is more to say than that it was allowed.
    pub(super) fn is_notable(&self) -> bool {
        let record = &self.record;
        record.decision != Decision::Allow
            || !record.changes.is_empty()
            || !record.tripwires.is_empty()
    }

    /// Whether `post` is the event that came after this call.
    pub(super) fn is_ended_by(&self, post: &Record) -> bool {
        let before = &self.record;
        if !before.is_verdict() || before.session != post.session {
            return false;
        }
        match (&before.call_id, &post.call_id) {
            (Some(ours), Some(theirs)) if ours != theirs => false,
            // The id is enough for a first post event, since the agent may have rewritten the command.
            (Some(_), Some(_)) if !self.ran => true,
            _ => before.command == post.command,
        }
    }

    /// Takes in what the event after the call found.
    pub(super) fn join(&mut self, post: Record) {
        self.ran = true;
        let record = &mut self.record;
        record.exit_code = post.exit_code.or(record.exit_code);
        record.backup = record.backup.take().or(post.backup);
        record.more_changes = post.more_changes.or(record.more_changes);
        record.changes.extend(post.changes);
    }
}
