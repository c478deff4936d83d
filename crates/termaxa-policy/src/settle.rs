//! From a verdict to an outcome: approvals, the breaker, insurance and the mode have their say.

use serde::Serialize;
use termaxa_parse::Action;

use crate::{BackupFailure, Capability, DecidedBy, Mode, Policy, Verdict};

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
    /// Whether the gate's policy or hooks are among the files that git would choose to delete.
    pub disarms: bool,
    /// What insurance can do, or has done.
    pub insurability: Insurability,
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
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What enforcement does, or would do.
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
    /// What really happens.
    pub fn action(&self) -> Action {
        if self.enforced { self.decision } else { Action::Allow }
    }

    fn overrule(&mut self, decision: Action, decided_by: DecidedBy, reason: String) {
        (self.decision, self.decided_by, self.reason) = (decision, decided_by, reason);
        (self.explicit, self.confirmable, self.instead) = (false, false, None);
    }

    fn approve(&mut self) {
        self.overrule(Action::Allow, DecidedBy::Approval, "The user has approved this.".to_owned());
    }
}

impl Policy {
    /// Weighs a verdict against the facts of the moment.
    pub fn settle(&self, verdict: &Verdict, facts: &Facts) -> Outcome {
        let governing = verdict.governing();
        let mut outcome = Outcome {
            decision: verdict.action(),
            enforced: true,
            mode: self.mode(facts.mode),
            decided_by: governing.map_or(DecidedBy::Default, |ruling| ruling.decided_by),
            rule: governing.and_then(|ruling| ruling.rule()).map(ToString::to_string),
            reason: verdict.reason().to_owned(),
            instead: governing.and_then(|ruling| ruling.instead()).map(str::to_owned),
            floor: governing.is_some_and(|ruling| ruling.is_floor()),
            explicit: verdict.vouched,
            confirmable: governing
                .is_some_and(|ruling| ruling.action == Action::Deny && ruling.is_confirmable()),
            capability: governing.and_then(|ruling| ruling.objection.as_ref()?.missing),
            coverage: None,
        };
        if facts.disarms && outcome.decision == Action::Ask {
            outcome.reason = format!("{DISARMS} {}", outcome.reason);
        } else if facts.disarms
            && outcome.decision == Action::Allow
            && self.capabilities().is_some()
        {
            outcome.overrule(Action::Deny, DecidedBy::Context, DISARMS.to_owned());
            outcome.instead = Some("Name only the paths that should go.".to_owned());
        }
        // Whoever approved a program has not agreed to a loss that cannot be insured.
        if facts.programs_approved && outcome.decision == Action::Ask {
            outcome.approve();
        }
        self.weigh_insurance(&mut outcome, &facts.insurability);
        if facts.approved && (outcome.decision == Action::Ask || outcome.confirmable) {
            outcome.approve();
        }
        if let Some(intent) =
            verdict.intent().filter(|_| facts.breaker_holds && outcome.decision == Action::Ask)
        {
            let reason = format!(
                "The circuit breaker holds {intent} after repeated attempts. {}",
                outcome.reason
            );
            outcome.overrule(Action::Deny, DecidedBy::Breaker, reason);
            outcome.rule = Some("circuit-breaker".to_owned());
            outcome.instead =
                Some("Stop, and tell the user. They can run `termaxa breaker resume`.".to_owned());
        }
        if outcome.mode == Mode::Observe {
            observe(&mut outcome, &facts.insurability);
        }
        outcome.coverage =
            (outcome.decision != Action::Allow).then(|| coverage(&outcome, &facts.insurability));
        outcome
    }

    /// A loss that cannot be insured never passes in silence.
    fn weigh_insurance(&self, outcome: &mut Outcome, insurability: &Insurability) {
        let nobody_to_ask = self.capabilities().is_some() || self.main.default == Action::Deny;
        let hold = if nobody_to_ask { Action::Deny } else { Action::Ask };
        let (decision, reason) = match insurability {
            Insurability::PastBudget => (hold, PAST_BUDGET.to_owned()),
            Insurability::Failed { cause, .. } if self.backup_failure() == BackupFailure::Deny => (
                Action::Deny,
                format!("The backup failed, and the policy says `backup_failure: deny`: {cause}"),
            ),
            _ => return,
        };
        let is_past_confirming =
            outcome.confirmable && matches!(insurability, Insurability::Failed { .. });
        if decision > outcome.decision || is_past_confirming {
            outcome.overrule(decision, DecidedBy::Insurance, reason);
        }
    }
}

const DISARMS: &str = "This would delete the gate's own policy or hooks, which git does not track.";
const PAST_BUDGET: &str = "What this destroys is too large to back up, so it is NOT recoverable. See `budget` in the policy.";

fn observe(outcome: &mut Outcome, insurability: &Insurability) {
    let uninsured = match insurability {
        Insurability::PastBudget => Some(PAST_BUDGET.to_owned()),
        Insurability::Failed { cause, destroys: true } => {
            Some(format!("What this destroys could not be backed up: {cause}"))
        }
        _ => None,
    };
    match uninsured {
        _ if outcome.floor => {}
        Some(reason) if outcome.decided_by != DecidedBy::Approval => {
            outcome.overrule(Action::Deny, DecidedBy::Insurance, reason)
        }
        _ => (outcome.enforced, outcome.explicit, outcome.confirmable) = (false, false, false),
    }
}

fn coverage(outcome: &Outcome, insurability: &Insurability) -> Coverage {
    match insurability {
        _ if outcome.floor || outcome.mode == Mode::Observe && outcome.enforced => Coverage::Floor,
        Insurability::Insurable => Coverage::Insured,
        Insurability::Unknown => Coverage::Unknown,
        _ => Coverage::KnownUninsured,
    }
}
