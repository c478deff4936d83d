//! From a verdict to an outcome: approvals, insurance, the breaker and the mode have their say.

use termaxa_parse::Action;

use crate::{
    BackupFailure, Coverage, DecidedBy, Facts, Insurability, Intent, Mode, Outcome, Policy, Ruling,
    Verdict,
};

const DELETES_GATE_FILES: &str =
    "This would delete the gate's own policy or hooks, which git does not track.";
const TAKES_THE_HOOK_AWAY: &str = "This takes the gate's hook out of the project, so later calls \
    would not be checked. Once the user has run `termaxa init` here, git can no longer do that.";
const BACKUP_FAILED: &str = "The backup failed, so what this changes could NOT be undone.";
const PAST_BUDGET: &str = "What this destroys is too large to back up, so it is NOT recoverable. \
    See `budget` in the policy.";
const HELD_BY_BREAKER: &str =
    "Stop, and tell the user. They can run `termaxa breaker resume --reason WHY`.";

impl Policy {
    /// Weighs a verdict against the facts of the moment.
    pub fn settle(&self, verdict: &Verdict, facts: &Facts) -> Outcome {
        let mut outcome = Outcome::of(verdict, self.mode(facts.mode));
        if facts.deletes_gate_files {
            self.weigh_loss_of_gate_files(&mut outcome);
        }
        // The order matters. Whoever approved a program has not agreed to a loss that cannot be
        // insured, so insurance may ask again. Whoever approved this very command has seen that too.
        let was_approved_before = facts.programs_approved || facts.edits_approved;
        if was_approved_before && outcome.decision == Action::Ask {
            outcome.approve();
        }
        if facts.takes_the_hook_away {
            self.hold(&mut outcome, DecidedBy::Context, TAKES_THE_HOOK_AWAY);
        }
        self.weigh_insurance(&mut outcome, &facts.insurability);
        if let Some(left_out) = &facts.left_out {
            self.weigh_incomplete_checkpoint(&mut outcome, left_out);
        }
        if facts.approved && (outcome.decision == Action::Ask || outcome.confirmable) {
            outcome.approve();
        }
        if facts.breaker_holds
            && let Some(intent) = verdict.intent()
        {
            outcome.hold_by_breaker(intent);
        }
        if outcome.mode == Mode::Observe {
            outcome.observe(&facts.insurability);
        }
        outcome.coverage = outcome.covered_by(&facts.insurability);
        outcome
    }

    /// A person who is asked is warned. Where a grant lets it pass, nobody would be, so it is refused.
    fn weigh_loss_of_gate_files(&self, outcome: &mut Outcome) {
        match outcome.decision {
            Action::Ask => outcome.reason = format!("{DELETES_GATE_FILES} {}", outcome.reason),
            Action::Allow if self.capabilities().is_some() => {
                outcome.overrule(Action::Deny, DecidedBy::Context, DELETES_GATE_FILES.to_owned());
                outcome.instead = Some("Name only the paths that should go.".to_owned());
            }
            Action::Allow | Action::Deny => {}
        }
    }

    /// A loss that cannot be insured never passes in silence.
    fn weigh_insurance(&self, outcome: &mut Outcome, insurability: &Insurability) {
        match insurability {
            Insurability::PastBudget => self.hold(outcome, DecidedBy::Insurance, PAST_BUDGET),
            Insurability::Failed { .. } if self.backup_failure() == BackupFailure::Ask => {
                self.hold(outcome, DecidedBy::Insurance, BACKUP_FAILED);
            }
            Insurability::Failed { cause, .. } if self.backup_failure() == BackupFailure::Deny => {
                // A deny keeps its own reason, unless a dialog could have lifted it.
                let is_final = outcome.decision == Action::Deny && !outcome.confirmable;
                if !is_final {
                    let reason = format!(
                        "The backup failed, and the policy says `backup_failure: deny`: {cause}"
                    );
                    outcome.overrule(Action::Deny, DecidedBy::Insurance, reason);
                }
            }
            _ => {}
        }
    }

    /// Raises the decision to an ask, or to a deny where nobody is asked.
    fn hold(&self, outcome: &mut Outcome, decided_by: DecidedBy, reason: &str) {
        let decision = if self.ever_asks() { Action::Ask } else { Action::Deny };
        if decision > outcome.decision {
            outcome.overrule(decision, decided_by, reason.to_owned());
        }
    }

    /// Where nobody can answer the question, it is not put: refusing would stop every build for good.
    fn weigh_incomplete_checkpoint(&self, outcome: &mut Outcome, left_out: &str) {
        if !self.ever_asks() || outcome.mode == Mode::Observe {
            return;
        }
        let question = format!(
            "This runs code that could destroy what no checkpoint holds: {left_out}. A yes is kept \
             for this project. See `checkpoint` and `budget` in the policy."
        );
        match outcome.decision {
            Action::Allow => outcome.overrule(Action::Ask, DecidedBy::Insurance, question),
            Action::Ask => outcome.reason = format!("{} {question}", outcome.reason),
            Action::Deny => {}
        }
    }
}

impl Outcome {
    /// What the rules alone come to.
    fn of(verdict: &Verdict, mode: Mode) -> Self {
        let governing = verdict.governing();
        let decision = verdict.action();
        Self {
            decision,
            enforced: true,
            mode,
            decided_by: governing.map_or(DecidedBy::Default, |ruling| ruling.decided_by),
            rule: governing.and_then(Ruling::rule).map(ToString::to_string),
            reason: verdict.reason().to_owned(),
            instead: governing.and_then(Ruling::instead).map(str::to_owned),
            floor: governing.is_some_and(Ruling::is_floor),
            explicit: verdict.is_explicit_allow,
            confirmable: decision == Action::Deny && governing.is_some_and(Ruling::is_confirmable),
            capability: governing.and_then(|ruling| ruling.objection.as_ref()?.missing),
            coverage: None,
        }
    }

    /// Replaces the decision, and drops what belonged to the old one.
    fn overrule(&mut self, decision: Action, decided_by: DecidedBy, reason: String) {
        self.decision = decision;
        self.decided_by = decided_by;
        self.reason = reason;
        self.instead = None;
        self.explicit = false;
        self.confirmable = false;
    }

    fn approve(&mut self) {
        self.overrule(Action::Allow, DecidedBy::Approval, "The user has approved this.".to_owned());
    }

    fn hold_by_breaker(&mut self, intent: Intent) {
        if self.decision == Action::Allow {
            return;
        }
        if self.decision == Action::Ask {
            let reason = format!(
                "The circuit breaker holds {intent} after repeated attempts. {}",
                self.reason
            );
            self.overrule(Action::Deny, DecidedBy::Breaker, reason);
            self.rule = Some("circuit-breaker".to_owned());
        }
        // A rule's own advice would lead to a form that the breaker now refuses too.
        self.instead = Some(HELD_BY_BREAKER.to_owned());
    }

    /// Observe mode lets a call run because it is insured. So it still stops the floor, and a loss
    /// that is not insured and that nobody approved.
    fn observe(&mut self, insurability: &Insurability) {
        if self.floor {
            return;
        }
        if self.decided_by != DecidedBy::Approval
            && let Some(reason) = why_uninsured(insurability)
        {
            self.overrule(Action::Deny, DecidedBy::Insurance, reason);
            return;
        }
        self.enforced = false;
        self.explicit = false;
        self.confirmable = false;
    }

    fn covered_by(&self, insurability: &Insurability) -> Option<Coverage> {
        if self.decision == Action::Allow {
            return None;
        }
        if self.floor || (self.mode == Mode::Observe && self.enforced) {
            return Some(Coverage::Floor);
        }
        match insurability {
            Insurability::Insurable => Some(Coverage::Insured),
            Insurability::Unknown => Some(Coverage::Unknown),
            _ => Some(Coverage::KnownUninsured),
        }
    }
}

/// Why a loss that could have been backed up was not.
fn why_uninsured(insurability: &Insurability) -> Option<String> {
    match insurability {
        Insurability::PastBudget => Some(PAST_BUDGET.to_owned()),
        Insurability::Failed { cause, destroys: true } => {
            Some(format!("What this destroys could not be backed up: {cause}"))
        }
        _ => None,
    }
}
