//! The circuit breaker, which refuses an agent that keeps trying to destroy.

use termaxa_audit::{Attempt, Pressure, Project};
use termaxa_harness::EntryPoint;
use termaxa_parse::{Action, Plan};
use termaxa_policy::{DecidedBy, Verdict};

use super::record::decision_of;
use super::{Gate, Judgement};
use crate::failure::Failure;

impl Gate<'_> {
    /// Whether the breaker has tripped on what this call is after, or would trip now.
    pub(super) fn breaker_holds(&self, state: &Project, plan: &Plan, verdict: &Verdict) -> bool {
        let Some(attempt) = self.counted_attempt(plan, verdict) else { return false };
        let Ok(pressure) = self.pressure(state, &attempt) else { return false };
        pressure.trip.is_some() || self.has_reached_threshold(&pressure)
    }

    /// Counts a call that was held, and trips the breaker when there have been enough.
    pub(super) fn count_attempt(
        &self,
        state: &Project,
        judgement: &Judgement,
    ) -> Result<(), Failure> {
        if judgement.outcome.action() == Action::Allow {
            return Ok(());
        }
        let Some(attempt) = self.counted_attempt(&judgement.plan, &judgement.verdict) else {
            return Ok(());
        };
        let pressure = self.pressure(state, &attempt)?;
        if pressure.trip.is_some() {
            // Releasing a trip forgets its attempts, so there is nothing more to count.
            return Ok(());
        }
        let breaker = state.breaker();
        let was_refused_by_breaker = judgement.outcome.decided_by == DecidedBy::Breaker;
        if was_refused_by_breaker || self.has_reached_threshold(&pressure) {
            breaker.trip(&attempt)?;
        }
        Ok(breaker.note_attempt(&attempt, decision_of(judgement.outcome.action()))?)
    }

    /// Takes back the attempt of a call that has run after all.
    pub(super) fn forgive_attempt(&self, state: &Project) -> Result<(), Failure> {
        if self.caller.entry_point != EntryPoint::Terminal {
            state.breaker().note_executed(&self.identity())?;
        }
        Ok(())
    }

    /// What the call is after, if the breaker counts it. It counts agents, at a hook or in a session
    /// of `wrap`, and never a person's `run`.
    fn counted_attempt(&self, plan: &Plan, verdict: &Verdict) -> Option<Attempt<'_>> {
        let is_an_agent = self.caller.entry_point == EntryPoint::Hook || self.session().is_some();
        if !is_an_agent || !self.context.policy.settings().circuit_breaker.enabled {
            return None;
        }
        let attempt = Attempt::new(verdict.intent()?.as_str(), self.identity());
        Some(attempt.on(&verdict.attempted_paths(plan)))
    }

    fn pressure(&self, state: &Project, attempt: &Attempt<'_>) -> termaxa_audit::Result<Pressure> {
        state.breaker().pressure(attempt, self.context.breaker_resume_after())
    }

    fn has_reached_threshold(&self, pressure: &Pressure) -> bool {
        pressure.attempts >= self.context.policy.settings().circuit_breaker.threshold
    }
}
