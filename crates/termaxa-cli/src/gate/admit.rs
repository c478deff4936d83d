//! The third stage, and the last before a call runs: watch it, insure it and record it.

use termaxa_audit::Project;
use termaxa_harness::EntryPoint;
use termaxa_parse::Action;

use super::tripwires::Watched;
use super::{Approval, Gate, Judgement};
use crate::failure::Failure;

/// What came of recording a call.
#[derive(Debug, Default)]
pub struct Admission {
    /// For an ask that nobody could be shown, the code to give `termaxa approve`.
    pub approval_code: Option<String>,
    /// What to tell the user if the record could not be kept. The outcome stands even so.
    pub record_warning: Option<String>,
}

impl Gate<'_> {
    /// Whether the call may run once the gate has answered, and so needs its backup now.
    pub fn may_run(&self, judgement: &Judgement) -> bool {
        if judgement.approval == Approval::Confirmed && judgement.can_be_confirmed() {
            return true;
        }
        match judgement.outcome.action() {
            Action::Allow => true,
            // The gate will not hear the answer to an agent's own question.
            Action::Ask => self.caller.can_ask(),
            Action::Deny => false,
        }
    }

    /// Takes the backup if the call may run, and records the call either way. A backup that fails
    /// can change the outcome, so ask [`Self::may_run`] afterwards. `ask` is then called to put the
    /// question at a terminal, and returns `None` if there is none.
    pub fn admit(
        &self,
        judgement: &mut Judgement,
        ask: impl FnOnce(&Judgement) -> Option<bool>,
    ) -> Admission {
        let state = self.context.state();
        // Tripwires come first, so that a ripcord point is set before this call's backup.
        let watched = match &state {
            Ok(state) => self.watch_tripwires(state, judgement),
            Err(_) => Watched::default(),
        };
        if self.may_run(judgement) {
            self.insure_or_hold(judgement, ask);
        }
        // A backup that failed may have stopped the call.
        if self.may_run(judgement) {
            self.note_irreversible(judgement);
        }
        match state.and_then(|state| self.remember(&state, judgement, watched)) {
            Ok(approval_code) => Admission { approval_code, record_warning: None },
            Err(failure) => Admission {
                approval_code: None,
                record_warning: Some(format!("the gate could not keep its record: {failure}")),
            },
        }
    }

    fn insure_or_hold(
        &self,
        judgement: &mut Judgement,
        ask: impl FnOnce(&Judgement) -> Option<bool>,
    ) {
        let was_allowed = judgement.outcome.action() == Action::Allow;
        let turn = self.join_turn();
        self.insure(judgement, turn);
        self.ask_again_if_uninsured(judgement, ask);
        if !self.may_run(judgement) {
            self.abandon_backup(judgement);
        } else if was_allowed && self.awaits_a_yes(judgement) {
            self.mark_backup_as_asked(judgement);
        }
    }

    /// Whether the agent will hold the call until somebody answers.
    pub(super) fn awaits_a_yes(&self, judgement: &Judgement) -> bool {
        judgement.outcome.action() == Action::Ask && self.caller.can_ask()
    }

    /// Writes down all that later calls need to know of this one. Returns its approval code, if any.
    fn remember(
        &self,
        state: &Project,
        judgement: &Judgement,
        watched: Watched,
    ) -> Result<Option<String>, Failure> {
        if self.caller.entry_point == EntryPoint::Hook && self.may_run(judgement) {
            self.leave_handover(state);
        }
        let mut record = self.record_of(judgement);
        record.tripwires = watched.crossings;
        record.detail = watched.effects;
        self.publish(state, record, judgement.outcome.decision)?;
        self.count_attempt(state, judgement)?;
        self.note_remotes_before(state, judgement)?;
        if self.may_run(judgement) {
            self.note_departure(judgement)?;
            self.point_to_backup(state, judgement)?;
        }
        self.remember_approval(state, judgement)
    }
}
