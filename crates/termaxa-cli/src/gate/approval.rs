//! The second stage: a person may lift a hold. Their yes to an unknown program is remembered.

use std::time::{Duration, Instant};

use termaxa_audit::{Project, printable};
use termaxa_harness::{Asking, desktop};
use termaxa_parse::Action;
use termaxa_policy::Verdict;

use super::uninsured::INCOMPLETE_CHECKPOINTS;
use super::{Gate, Judgement};
use crate::failure::Failure;

/// A dialog closes early enough to leave time for the backup after a yes.
const DIALOG_DEADLINE: Duration = Duration::from_secs(35);

/// What a person has said to one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    /// Nothing: there was no hold, or nobody to ask.
    None,
    /// They lifted an agent's hold, with a code or in a dialog. The outcome has become an allow.
    Lifted,
    /// They said yes at the terminal. The outcome stays, so the record shows question and answer.
    Confirmed,
    /// They said no at the terminal.
    Declined,
    /// They said yes at the terminal, but the targets changed meanwhile. That counts as a no.
    Outdated,
}

impl Gate<'_> {
    /// For an agent's call that is held: spends a code that the user has approved, or else opens a
    /// desktop dialog if the policy asks for one.
    pub(super) fn seek_approval(&self, judgement: &mut Judgement) {
        if judgement.outcome.action() == Action::Allow {
            return;
        }
        let mut is_approved = self.spend_code(judgement);
        if !is_approved && self.should_open_dialog(judgement) {
            is_approved = self.ask_in_dialog(judgement);
        }
        if is_approved {
            judgement.approval = Approval::Lifted;
            judgement.facts.approved = true;
            self.resettle(judgement);
        }
    }

    /// For a person's own command that is held: spends a code that they have approved, or else
    /// calls `ask`, which returns `None` if there is nobody to ask.
    pub fn ask_person(&mut self, judgement: &mut Judgement, ask: impl FnOnce() -> Option<bool>) {
        if !judgement.can_be_confirmed() {
            return;
        }
        let has_code = self.spend_code(judgement);
        let answer = if has_code { Some(true) } else { ask() };
        // The time that the person took must not come out of the backup's.
        self.started = Instant::now();
        judgement.approval = match answer {
            None => Approval::None,
            Some(false) => Approval::Declined,
            Some(true) if self.targets_have_changed(judgement) => Approval::Outdated,
            Some(true) => Approval::Confirmed,
        };
    }

    fn targets_have_changed(&self, earlier: &Judgement) -> bool {
        let now = self.judge();
        let paths_now = now.impact.as_ref().map(|impact| &impact.paths);
        let paths_earlier = earlier.impact.as_ref().map(|impact| &impact.paths);
        paths_now != paths_earlier
    }

    /// Uses up the user's `termaxa approve` of this very call. Returns whether there was one.
    pub(super) fn spend_code(&self, judgement: &Judgement) -> bool {
        // An ask that the breaker has turned into a deny can still be approved.
        let is_an_ask =
            judgement.verdict.action() == Action::Ask || judgement.outcome.decision == Action::Ask;
        if !is_an_ask {
            return false;
        }
        let Ok(Some(state)) = self.context.known_state() else { return false };
        state.approvals().consume(&self.identity()).unwrap_or(false)
    }

    fn should_open_dialog(&self, judgement: &Judgement) -> bool {
        let outcome = &judgement.outcome;
        let is_unseen_ask = outcome.decision == Action::Ask && !self.caller.can_ask();
        outcome.confirmable || (is_unseen_ask && self.context.policy.settings().dialog)
    }

    fn ask_in_dialog(&self, judgement: &Judgement) -> bool {
        let agent = printable(self.caller.agent.as_deref().unwrap_or("An agent"));
        let command = printable(&judgement.plan.redact(&self.text)).into_owned();
        let objection = judgement.objection(self.context);
        let question = format!("{agent} wants to run:\n\n{command}\n\n{objection}");
        desktop::confirm(&question, self.started + DIALOG_DEADLINE)
    }

    /// Whether the verdict asks only about unknown programs that a person has approved before.
    pub(super) fn are_programs_approved(&self, state: &Project, verdict: &Verdict) -> bool {
        let Some(programs) = self.programs_to_ask_once(verdict) else { return false };
        let approved = state.approvals().programs().unwrap_or_default();
        programs.iter().all(|name| approved.iter().any(|known| known.program == *name))
    }

    /// Remembers a yes, or prepares for one that may come. Returns the code by which the user can
    /// approve an ask that the caller cannot show.
    pub(super) fn remember_approval(
        &self,
        state: &Project,
        judgement: &Judgement,
    ) -> Result<Option<String>, Failure> {
        let approvals = state.approvals();
        match (judgement.approval, judgement.outcome.action(), self.caller.asking) {
            (Approval::Confirmed, _, _) | (Approval::Lifted, Action::Allow, _) => {
                self.note_what_is_asked(state, judgement)?;
                self.confirm_what_was_asked(state)?;
            }
            // The agent asks. If the call then runs, `finish` takes that for a yes.
            (Approval::None, Action::Ask, Asking::Person | Asking::Anyone) => {
                self.note_what_is_asked(state, judgement)?;
            }
            (Approval::None, Action::Ask, Asking::Impossible) => {
                let code = approvals.issue(&self.identity(), &judgement.outcome.reason)?;
                return Ok(Some(code));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Keeps a person's yes to this call, for later calls of the same harmless kind.
    pub(super) fn confirm_what_was_asked(&self, state: &Project) -> Result<(), Failure> {
        state.approvals().confirm(&self.identity())?;
        self.confirm_neighbours(state)
    }

    /// Notes what a yes to this call would settle for later ones.
    fn note_what_is_asked(&self, state: &Project, judgement: &Judgement) -> Result<(), Failure> {
        let mut names = Vec::new();
        // Only a person's yes approves a program or a repository.
        let person_answers =
            self.caller.asking == Asking::Person || judgement.approval != Approval::None;
        if person_answers {
            self.note_neighbours(state, judgement)?;
            names = self.programs_to_ask_once(&judgement.verdict).unwrap_or_default();
        }
        if judgement.facts.left_out.is_some() {
            names.push(INCOMPLETE_CHECKPOINTS);
        }
        if !names.is_empty() {
            let names: Vec<_> = names.into_iter().map(str::to_owned).collect();
            state.approvals().note_ask(&self.identity(), &names)?;
        }
        Ok(())
    }

    fn programs_to_ask_once<'v>(&self, verdict: &'v Verdict) -> Option<Vec<&'v str>> {
        if !self.context.policy.asks_once() {
            return None;
        }
        verdict.only_unknown_programs()
    }
}

impl Judgement {
    /// Whether the call is refused in a way that nobody can lift.
    pub(super) fn is_finally_refused(&self) -> bool {
        self.outcome.action() == Action::Deny && !self.outcome.confirmable
    }

    /// Whether the call is held in a way that a person's yes can lift.
    pub(super) fn can_be_confirmed(&self) -> bool {
        self.outcome.action() == Action::Ask || self.outcome.confirmable
    }
}
