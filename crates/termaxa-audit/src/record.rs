//! One line of the record.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::redact::Scrubber;
use crate::{Call, Timestamp};

/// The most items of any one list that are kept.
const LIST_LIMIT: usize = 100;

/// An enum that is stored and shown under the same names.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every name that the record uses for one.
            pub const NAMES: &[&str] = &[$($text),*];

            /// Its name in the record.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named! {
    /// Which part of the gate wrote a record.
    Source {
        /// An agent's call, before it ran.
        Hook = "hook",
        /// `termaxa run`, or a shell under `termaxa wrap`.
        Run = "run",
        /// `termaxa check`. Nothing ran.
        Check = "check",
        /// An agent's call, after it ran.
        Post = "post",
        /// The circuit breaker.
        Breaker = "breaker",
        /// An approval, given or taken back.
        Approval = "approval",
        /// A rollback, an undo or a ripcord pull.
        Restore = "restore",
        /// The start or end of an agent's session.
        Session = "session",
        /// The policy file.
        Policy = "policy",
    }
}

named! {
    /// What was decided, or what happened.
    Decision {
        /// The call may run.
        Allow = "allow",
        /// A person must approve the call.
        Ask = "ask",
        /// The call must not run.
        Deny = "deny",
        /// The call has run.
        Executed = "executed",
        /// The breaker began to hold an intent.
        Tripped = "tripped",
        /// The breaker released an intent.
        Resumed = "resumed",
        /// The user approved a command or a program.
        Approved = "approved",
        /// The user took an approval back.
        Revoked = "revoked",
        /// A backup was put back.
        Restored = "restored",
        /// A payload was in no known dialect.
        Unrecognised = "unrecognised",
        /// A session began.
        Started = "started",
        /// A session ended.
        Ended = "ended",
        /// The policy changed during an agent's command.
        Changed = "changed",
        /// The user vouched for the policy.
        Accepted = "accepted",
    }
}

named! {
    /// What stood between a call and a loss.
    Coverage {
        /// It was denied even in observe mode.
        Floor = "floor",
        /// A copy was taken first.
        Insured = "insured",
        /// It was understood, and nothing could be copied.
        KnownUninsured = "known-uninsured",
        /// The gate could not read what it changes.
        Unknown = "unknown",
    }
}

/// Something that the gate decided or saw. Give it plain text: the append redacts.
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
    /// Its destructive intent, one of [`INTENTS`](crate::INTENTS).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    /// What decided: `default`, `rule`, `context`, `breaker`, `policy` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<String>,
    /// `observe` or `enforce`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// `false` for an ask or a deny that observe mode let run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforced: Option<bool>,
    /// Whether a floor rule denied it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub floor: bool,
    /// What stood between it and a loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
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
        Self {
            category: category.to_string(),
            subjects,
            transcript: transcript.map(|path| path.to_string_lossy().into()),
            transcript_offset: transcript.and_then(|path| Some(path.metadata().ok()?.len())),
        }
    }
}

impl Record {
    /// A record of the present moment, with nothing optional filled in.
    pub fn new(source: Source, decision: Decision, command: &str, cwd: &Path) -> Self {
        Self::of(&Call::new(command, cwd), source, decision)
    }

    /// Like [`new`](Self::new), with the call's session and id.
    pub fn of(call: &Call<'_>, source: Source, decision: Decision) -> Self {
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
            delivery: call.delivery,
        }
    }

    /// Whether this is the verdict on a command that someone meant to run: not a `check`.
    pub fn is_verdict(&self) -> bool {
        matches!(self.source, Source::Hook | Source::Run)
            && matches!(self.decision, Decision::Allow | Decision::Ask | Decision::Deny)
    }

    pub(crate) fn call(&self) -> Call<'_> {
        Call { delivery: self.delivery, ..Call::new(&self.command, self.cwd.as_ref()) }
            .in_session(self.session.as_deref())
            .with_id(self.call_id.as_deref())
    }

    /// The record as it may be written: no secrets, and of bounded size.
    pub(crate) fn scrubbed(mut self) -> Self {
        // No `..` here: a new field must not compile until it is scrubbed or known to be no text.
        #[rustfmt::skip]
        let Self {
            at: _, source: _, decision: _, escalated: _, approved: _, exit_code: _, enforced: _,
            floor: _, coverage: _, delivery: _, agent_uid: _, more_changes,
            command, reason, signals, preview, detail, changes, tripwires,
            cwd, matched_rule, session, call_id, actor, by, effects, intent, decided_by, mode,
            backup, restored,
        } = &mut self;

        if changes.len() > LIST_LIMIT {
            *more_changes.get_or_insert(0) += changes.drain(LIST_LIMIT..).len() as u64;
        }
        tripwires.truncate(LIST_LIMIT);
        let (mut lists, mut labels) = (vec![signals, detail, effects], vec![cwd]);
        for Crossing { category, subjects, transcript, transcript_offset: _ } in tripwires {
            lists.push(subjects);
            labels.extend(transcript.iter_mut().chain([category]));
        }
        let optional =
            [matched_rule, session, call_id, actor, by, intent, decided_by, mode, backup, restored];
        let plain = Scrubber::default();
        labels.into_iter().chain(optional.into_iter().flatten()).for_each(|text| plain.scrub(text));

        let scrubber = Scrubber::learning_from(command);
        let listed = lists.into_iter().flat_map(|list| {
            list.truncate(LIST_LIMIT);
            list
        });
        let changed = changes.iter_mut().flat_map(|Change { how, what }| [how, what]);
        listed.chain(changed).chain(preview).chain([reason]).for_each(|text| scrubber.scrub(text));
        self
    }
}
