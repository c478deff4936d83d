//! What goes into settling a verdict, and what comes out.

use serde::Serialize;
use termaxa_parse::Action;

use crate::{Capability, DecidedBy, Mode};

/// What is true at the moment of a call, beyond its text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Facts {
    /// A mode that beats the policy's, from `TERMAXA_MODE`.
    pub mode: Option<Mode>,
    /// Whether the circuit breaker holds the verdict's intent.
    pub breaker_holds: bool,
    /// Whether a person has approved this very command.
    pub approved: bool,
    /// Whether its only asks are about unknown programs, each of which a person has approved before.
    pub programs_approved: bool,
    /// Whether its only asks are about edits in repositories where a person has approved one before.
    pub edits_approved: bool,
    /// Whether the gate's policy or hooks are among the files that git would choose to delete, as
    /// with `git clean`. The plan cannot know that, and a preview can.
    pub deletes_gate_files: bool,
    /// Whether git would take away the project's hook files, and nothing else gates the agent.
    pub takes_the_hook_away: bool,
    /// What insurance can do, or has done.
    pub insurability: Insurability,
    /// What opaque code could destroy for good, because its checkpoint leaves it out. This is `None`
    /// once the user has agreed to such checkpoints in the project.
    pub left_out: Option<String>,
}

/// What insurance can do for a call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Insurability {
    /// Nothing would be lost.
    #[default]
    NothingToLose,
    /// A copy is taken first.
    Insurable,
    /// What goes is known and could be copied, but it is past the budget.
    PastBudget,
    /// The copy was tried and failed, for this reason.
    Failed {
        /// What went wrong.
        cause: String,
        /// Whether it was of something that is known to be destroyed, and not only a checkpoint.
        destroys: bool,
    },
    /// What goes is known, and nothing could copy it.
    Never,
    /// What goes is not known.
    Unknown,
}

/// What stood behind a call that enforcement would have stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Coverage {
    /// It was stopped even so.
    Floor,
    /// A copy was taken first.
    Insured,
    /// It was understood, and nothing could be copied.
    KnownUninsured,
    /// The gate could not read what it changes.
    Unknown,
}

/// The gate's last word on a call.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What enforcement does, or would do. This is for the record: act on [`Outcome::action`].
    pub decision: Action,
    /// Whether the decision is carried out. In observe mode it mostly is not.
    pub enforced: bool,
    /// The mode in force.
    pub mode: Mode,
    /// What decided.
    pub decided_by: DecidedBy,
    /// The rule that decided, by name.
    pub rule: Option<String>,
    /// Why.
    pub reason: String,
    /// The safer way to the same end.
    pub instead: Option<String>,
    /// Whether a floor rule decided.
    pub floor: bool,
    /// Whether the agent may be told to skip its own prompt.
    pub explicit: bool,
    /// Whether the user may lift this deny in a desktop dialog.
    pub confirmable: bool,
    /// In capability mode, the class of what was refused.
    pub capability: Option<Capability>,
    /// What stood behind the call, if the decision is not an allow.
    pub coverage: Option<Coverage>,
}

impl Outcome {
    /// What really happens: the decision, or an allow where that is only observed.
    pub fn action(&self) -> Action {
        if self.enforced { self.decision } else { Action::Allow }
    }
}
