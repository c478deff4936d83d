//! What the gate remembers between calls: approvals and the circuit breaker.

use termaxa_audit::{Project, Source};
use termaxa_parse::Action;
use termaxa_policy::{DecidedBy, Facts, Verdict};

use super::{Gate, Judgement};

type Remembered<T = ()> = termaxa_audit::Result<T>;

impl Gate<'_> {
    /// What bears on an ask. State that cannot be read approves nothing, and leaves the ask standing.
    pub(super) fn recall(&self, verdict: &Verdict, facts: &mut Facts) {
        let Ok(Some(state)) = self.site.known_state() else { return };
        let unknown = verdict.only_unknown_programs().filter(|_| self.site.policy.asks_once());
        facts.programs_approved = unknown.is_some_and(|unknown| {
            let approved = state.approvals().programs().unwrap_or_default();
            unknown.iter().all(|name| approved.iter().any(|known| known.program == *name))
        });
        let breaker = &self.site.policy.settings().circuit_breaker;
        if let Some(intent) = verdict.intent().filter(|_| self.has_breaker()) {
            let resume_after = breaker.resume_after.map(|span| span.0);
            let pressure =
                state.breaker().pressure(intent.as_str(), &self.identity(), resume_after);
            facts.breaker_holds = pressure
                .is_ok_and(|known| known.trip.is_some() || known.attempts >= breaker.threshold);
        }
    }

    /// The breaker is for agents, at a hook or under `wrap`, and not for a person's `run`.
    fn has_breaker(&self) -> bool {
        self.site.policy.settings().circuit_breaker.enabled
            && (self.caller.source == Source::Hook || self.caller.session.is_some())
    }

    /// Whether the user has typed `termaxa approve` for this very call. That is then used up.
    pub(super) fn take_approval(&self, judgement: &Judgement) -> bool {
        let Ok(Some(state)) = self.site.known_state() else { return false };
        let could_be_asked =
            judgement.verdict.action() == Action::Ask || judgement.outcome.decision == Action::Ask;
        could_be_asked && state.approvals().consume(&self.identity()).unwrap_or(false)
    }

    /// Counts an attempt that has not run, and trips the breaker when there have been enough.
    pub(super) fn count_attempt(&self, state: &Project, judgement: &Judgement) -> Remembered {
        let settings = &self.site.policy.settings().circuit_breaker;
        let is_held = self.has_breaker() && judgement.outcome.action() != Action::Allow;
        let Some(intent) = judgement.verdict.intent().filter(|_| is_held) else { return Ok(()) };
        let (breaker, call) = (state.breaker(), self.identity());
        let pressure =
            breaker.pressure(intent.as_str(), &call, settings.resume_after.map(|span| span.0))?;
        if pressure.trip.is_some() {
            // Releasing a trip forgets its attempts, so there is nothing more to count.
            return Ok(());
        }
        if pressure.attempts >= settings.threshold
            || judgement.outcome.decided_by == DecidedBy::Breaker
        {
            breaker.trip(intent.as_str(), &call)?;
        }
        breaker.note_attempt(intent.as_str(), &call)
    }

    /// Notes the unknown programs of an ask, so that a person's yes need not be asked for again.
    pub(super) fn expect_approval(&self, state: &Project, judgement: &Judgement) -> Remembered {
        let unknown =
            judgement.verdict.only_unknown_programs().filter(|_| self.site.policy.asks_once());
        let Some(unknown) = unknown else { return Ok(()) };
        let programs: Vec<_> = unknown.into_iter().map(str::to_owned).collect();
        state.approvals().note_ask(&self.identity(), &programs)
    }

    /// A person has said yes, here and now.
    pub(super) fn keep_approval(&self, state: &Project, judgement: &Judgement) -> Remembered {
        self.expect_approval(state, judgement)?;
        state.approvals().confirm(&self.identity()).map(drop)
    }
}
