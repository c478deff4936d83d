//! Adding a replay up, in bounded memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use termaxa_parse::{Action, Call, redact};

use super::moves::Moves;
use super::suggest::{Remedies, Suggestion};
use super::verdict::CallVerdict;
use crate::Agent;
use crate::agents::transcript::{Session, Sighting, Unread};

/// The most causes that are told apart. Further ones are counted together.
const CAUSE_LIMIT: usize = 5000;
/// The most unread things that are named. All are counted.
const NAMED_LIMIT: usize = 1000;
/// The most characters that are kept of a command or a cause.
const EXAMPLE_CHARS: usize = 300;

/// How many calls got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// All of them.
    pub calls: u64,
    /// Those allowed.
    pub allow: u64,
    /// Those asked about.
    pub ask: u64,
    /// Those denied.
    pub deny: u64,
}

impl Counts {
    /// `part` as a percentage of the calls.
    pub fn percent(&self, part: u64) -> f64 {
        100.0 * part as f64 / self.calls.max(1) as f64
    }

    fn add(&mut self, action: Action) {
        self.calls += 1;
        match action {
            Action::Allow => self.allow += 1,
            Action::Ask => self.ask += 1,
            Action::Deny => self.deny += 1,
        }
    }
}

/// A call, fit to be shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// Its beginning, redacted.
    pub command: String,
    /// Its transcript.
    pub file: String,
    /// Its line there.
    pub line: u64,
}

impl Example {
    /// The example of `sighting`.
    pub fn of(sighting: &Sighting) -> Self {
        let command = beginning(redact(&sighting.call.to_string()));
        Self { command, file: sighting.session.file.to_string_lossy().into(), line: sighting.line }
    }
}

/// As much of a command as is kept.
pub(super) fn beginning(mut command: String) -> String {
    if let Some((end, _)) = command.char_indices().nth(EXAMPLE_CHARS) {
        command.replace_range(end.., "…");
    }
    command
}

/// The calls that were interrupted for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CauseCount {
    /// An ask or a deny.
    pub decision: Action,
    /// The effect that decided, and its program.
    pub cause: String,
    /// The rule that decided the first of them, unless the default did.
    pub rule: Option<String>,
    /// How many.
    pub count: u64,
    /// The first of them.
    pub example: Example,
}

/// The results of a replay.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The shell commands.
    #[serde(flatten)]
    pub shell: Counts,
    /// The calls of file, fetch and MCP tools.
    pub tools: Counts,
    /// How many sessions had a call.
    pub sessions: u64,
    /// Shell commands by agent.
    pub agents: BTreeMap<&'static str, u64>,
    #[serde(serialize_with = "serialize_ranked")]
    causes: BTreeMap<(Action, String), CauseCount>,
    /// The verdicts that differ from the baseline's.
    #[serde(flatten)]
    pub moves: Moves,
    /// How many lines and files could not be read.
    pub unreadable: u64,
    /// The first of those.
    pub unread: Vec<Unread>,
    #[serde(skip)]
    remedies: Remedies,
    /// The session of the latest call.
    #[serde(skip)]
    session: Option<Arc<Session>>,
    /// The files of which something could not be read, and that gave no call either.
    #[serde(skip)]
    pub(super) unread_files: BTreeSet<String>,
}

impl Summary {
    /// Counts a call.
    pub fn add(&mut self, sighting: &Sighting, mut verdict: CallVerdict) {
        let action = verdict.action;
        self.count_session(&sighting.session);
        if matches!(sighting.call, Call::Shell { .. }) {
            self.shell.add(action);
            let agent = sighting.session.agent.map_or("list", Agent::id);
            *self.agents.entry(agent).or_default() += 1;
        } else {
            self.tools.add(action);
        }
        if let Some((shift, step)) = verdict.moved.take() {
            self.moves.add(sighting, shift, step);
        }
        if action != Action::Allow {
            self.count_cause(sighting, &verdict);
            self.remedies.add(verdict.remedy);
        }
    }

    /// Calls arrive in order, so a session is new if it is not that of the call before.
    fn count_session(&mut self, session: &Arc<Session>) {
        let is_same = self
            .session
            .as_ref()
            .is_some_and(|latest| latest.id == session.id && latest.file == session.file);
        if !is_same {
            self.sessions += 1;
            self.unread_files.remove(&*session.file.to_string_lossy());
            self.session = Some(Arc::clone(session));
        }
    }

    fn count_cause(&mut self, sighting: &Sighting, verdict: &CallVerdict) {
        let text = verdict.cause.chars().take(EXAMPLE_CHARS).collect();
        let mut key = (verdict.action, text);
        if self.causes.len() >= CAUSE_LIMIT && !self.causes.contains_key(&key) {
            key = (verdict.action, "other causes".into());
        }
        let cause = self.causes.entry(key).or_insert_with_key(|(_, text)| CauseCount {
            decision: verdict.action,
            cause: text.clone(),
            rule: verdict.rule.clone(),
            count: 0,
            example: Example::of(sighting),
        });
        cause.count += 1;
    }

    /// Counts something that could not be read.
    pub fn add_unread(&mut self, unread: Unread) {
        self.unreadable += 1;
        let has_given_calls =
            self.session.as_ref().is_some_and(|latest| latest.file.as_os_str() == &*unread.file);
        if unread.line.is_none() || !has_given_calls {
            self.unread_files.insert(unread.file.clone());
        }
        if self.unread.len() < NAMED_LIMIT {
            self.unread.push(unread);
        }
    }

    /// The causes of asks and denies, the commonest first.
    pub fn causes(&self) -> Vec<&CauseCount> {
        ranked(&self.causes)
    }

    /// Up to `limit` rules that would remove the most asks, and that admit no destructive effect.
    pub fn suggestions(&self, limit: usize) -> Vec<Suggestion> {
        self.remedies.best(limit)
    }
}

fn ranked(causes: &BTreeMap<(Action, String), CauseCount>) -> Vec<&CauseCount> {
    let mut causes: Vec<_> = causes.values().collect();
    causes.sort_by_key(|cause| Reverse(cause.count));
    causes
}

fn serialize_ranked<S: Serializer>(
    causes: &BTreeMap<(Action, String), CauseCount>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    ranked(causes).serialize(serializer)
}
