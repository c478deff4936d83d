//! One line of the record.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use termaxa_parse::Redactor;

use crate::call::CallIdentity;
use crate::clock::Timestamp;
use crate::labels::{Decision, RecordedCoverage, RecordedMode, Source};
use crate::text::{STORED_BYTES, for_storage, shorten};

/// The most items of any one list that are kept.
const LIST_LIMIT: usize = 100;

/// Something that the gate decided or saw. Give it plain text: the append redacts.
///
/// The words that other crates own, such as effects and intents, are strings here. Those lists
/// change between releases, and an old line must still be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// When.
    #[serde(rename = "ts_ms")]
    pub at: Timestamp,
    /// Which part of the gate wrote it.
    pub source: Source,
    /// The command, or a file tool's call as text.
    pub command: String,
    /// The verdict. In observe mode, what enforcement would have done.
    pub decision: Decision,
    /// Why.
    pub reason: String,
    /// Context that was shown beside the verdict.
    pub signals: Vec<String>,
    /// Whether the verdict is harsher than the matching rule's.
    pub escalated: bool,
    /// The working directory.
    pub cwd: String,
    /// The rule that decided.
    pub matched_rule: Option<String>,
    /// A person's answer, where the gate heard it.
    pub approved: Option<bool>,
    /// The command's exit status, where the gate saw it.
    pub exit_code: Option<i32>,
    /// The agent's session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The agent's id for the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// The agent, such as `claude-code`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    /// The user id that a supervisor answered. The rest of the record is that account's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_uid: Option<u32>,
    /// The user who approved, released or accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The kinds of the call's effects, each once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    /// Its destructive intent, such as `file-delete`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    /// What decided: `default`, `rule`, `context`, `breaker`, `policy` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<String>,
    /// The mode. `None` means enforce.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<RecordedMode>,
    /// `false` for an ask or a deny that observe mode let run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforced: Option<bool>,
    /// Whether a floor rule denied it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub floor: bool,
    /// What stood between it and a loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<RecordedCoverage>,
    /// The preview's summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    /// The backup taken first. For a restore, the backup of what it overwrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<String>,
    /// The backup that a restore put back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<String>,
    /// What a post event found changed, or a restore changed back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// How many more changes there were than the record keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_changes: Option<u64>,
    /// The tripwires that the call crossed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tripwires: Vec<Crossing>,
    /// Its effects in full, once the session has crossed a tripwire of their category.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub detail: Vec<String>,
    /// Knows the secrets of the scripts that the command runs, which its other texts may quote.
    #[serde(skip)]
    pub redactor: Redactor,
    /// Serves only to recognise a second arrival of the same event, and is not written.
    #[serde(skip)]
    delivery: Option<u64>,
}

/// One thing that a command changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// Such as `created`, `modified` or `deleted`.
    pub how: String,
    /// A path, a ref or a table.
    pub what: String,
}

impl Change {
    /// `what` was changed in the way `how`.
    pub fn new(how: impl ToString, what: impl ToString) -> Self {
        Self { how: how.to_string(), what: what.to_string() }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.how.as_str() {
            // A change to a repository or a database has a verb of its own.
            "changed" => f.write_str(&self.what),
            how => write!(f, "{how} {}", self.what),
        }
    }
}

/// The journal entry of a tripwire. The call and the session are those of its [`Record`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossing {
    /// Which tripwire.
    pub category: String,
    /// The paths, hosts or commands that crossed it.
    pub subjects: Vec<String>,
    /// The agent's transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// How many bytes of the transcript had been written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript_offset: Option<u64>,
}

impl Crossing {
    /// A crossing, at the present end of the agent's transcript if it has one.
    pub fn new(category: impl ToString, subjects: Vec<String>, transcript: Option<&Path>) -> Self {
        let metadata = transcript.and_then(|path| path.metadata().ok());
        Self {
            category: category.to_string(),
            subjects,
            transcript: transcript.map(|path| path.to_string_lossy().into()),
            transcript_offset: metadata.map(|metadata| metadata.len()),
        }
    }
}

impl Record {
    /// A record of the present moment, with nothing optional filled in.
    pub fn new(source: Source, decision: Decision, command: &str, cwd: &Path) -> Self {
        Self::of(&CallIdentity::new(command, cwd), source, decision)
    }

    /// Like [`new`](Self::new), with the call's session and id.
    pub fn of(call: &CallIdentity<'_>, source: Source, decision: Decision) -> Self {
        Self {
            at: Timestamp::now(),
            source,
            command: call.command.into(),
            decision,
            reason: String::new(),
            signals: Vec::new(),
            escalated: false,
            cwd: call.cwd.to_string_lossy().into(),
            matched_rule: None,
            approved: None,
            exit_code: None,
            session: call.session.map(Into::into),
            call_id: call.id.map(Into::into),
            actor: None,
            agent_uid: None,
            by: None,
            effects: Vec::new(),
            intent: None,
            decided_by: None,
            mode: None,
            enforced: None,
            floor: false,
            coverage: None,
            preview: None,
            backup: None,
            restored: None,
            changes: Vec::new(),
            more_changes: None,
            tripwires: Vec::new(),
            detail: Vec::new(),
            redactor: Redactor::default(),
            delivery: call.delivery,
        }
    }

    /// Whether this is the verdict on a command that someone meant to run: not a `check`.
    pub(crate) fn is_verdict(&self) -> bool {
        matches!(self.source, Source::Hook | Source::Run)
            && matches!(self.decision, Decision::Allow | Decision::Ask | Decision::Deny)
    }

    /// Whether it is an ask or a deny that observe mode let run.
    pub(crate) fn is_unenforced(&self) -> bool {
        self.enforced == Some(false)
    }

    pub(crate) fn call(&self) -> CallIdentity<'_> {
        let mut call = CallIdentity::new(&self.command, Path::new(&self.cwd))
            .in_session(self.session.as_deref())
            .with_id(self.call_id.as_deref());
        call.delivery = self.delivery;
        call
    }

    /// The record as it may be written: with no secrets, and of bounded size.
    pub(crate) fn redacted(mut self) -> Self {
        self.truncate_lists();

        // There is no `..` here, so a new field does not compile until it is sorted into a group.
        #[rustfmt::skip]
        let Self {
            // These hold no text.
            at: _, source: _, decision: _, escalated: _, approved: _, exit_code: _, enforced: _,
            floor: _, coverage: _, delivery: _, agent_uid: _, more_changes: _, mode: _,
            // These may quote the command.
            command, reason, preview, signals, detail, effects, changes, tripwires,
            // These name things.
            cwd, matched_rule, session, call_id, actor, by, intent, decided_by, backup,
            restored,
            // This is not written.
            redactor,
        } = &mut self;

        let mut quoting = vec![reason];
        quoting.extend(preview);
        quoting.extend(signals);
        quoting.extend(detail);
        quoting.extend(effects);
        for Change { how, what } in changes {
            quoting.extend([how, what]);
        }
        let mut naming = vec![cwd];
        let optional =
            [matched_rule, session, call_id, actor, by, intent, decided_by, backup, restored];
        naming.extend(optional.into_iter().flatten());
        for Crossing { category, subjects, transcript, transcript_offset: _ } in tripwires {
            quoting.extend(subjects);
            naming.push(category);
            naming.extend(transcript);
        }

        // A secret of the command's is masked wherever it is quoted, even with nothing around it
        // to give it away. A name that happens to equal one is kept, because entries are looked up
        // by their names.
        redactor.learn(command);
        for text in quoting {
            *text = shorten(&redactor.redact(text), STORED_BYTES).into_owned();
        }
        for text in naming {
            *text = for_storage(text);
        }
        // The command goes by its own text alone, so that it reads the same before and after it runs.
        *command = for_storage(command);
        self
    }

    fn truncate_lists(&mut self) {
        if self.changes.len() > LIST_LIMIT {
            let left_out = (self.changes.len() - LIST_LIMIT) as u64;
            self.more_changes = Some(self.more_changes.unwrap_or(0) + left_out);
        }
        self.changes.truncate(LIST_LIMIT);
        self.signals.truncate(LIST_LIMIT);
        self.detail.truncate(LIST_LIMIT);
        self.effects.truncate(LIST_LIMIT);
        self.tripwires.truncate(LIST_LIMIT);
        for crossing in &mut self.tripwires {
            crossing.subjects.truncate(LIST_LIMIT);
        }
    }
}
