//! The way through for an agent, by its hook or by a shim.

use termaxa_audit::{Decision, Project, Record, Source};
use termaxa_harness::{Answer, Asking, Door, Event, Receipt, Visit, desktop};
use termaxa_parse::Action;
use termaxa_policy::{DecidedBy, Mode, Unrecognised};

use super::{Caller, Gate, Judgement, handover, message};
use crate::failure::Failure;
use crate::site::{Site, mode_override};

/// Has one event answered: by the supervisor if there should be one, and otherwise here.
pub(crate) fn consult(visit: &Visit) -> Answer {
    #[cfg(unix)]
    if let Some(socket) = crate::modes::supervisor_socket() {
        let is_past = visit.door != Door::Probe
            && matches!(visit.event, Event::After(..) | Event::SessionStart | Event::SessionEnd);
        return crate::modes::consult(&socket, visit).unwrap_or_else(|error| match is_past {
            true => warn(error.into()),
            false => Answer::Deny(format!("Nothing is allowed, because {error}.")),
        });
    }
    answer(&Site::at(&visit.cwd, visit.project_dir.as_deref()), visit)
}

/// Takes one event of an agent through the gate.
pub(crate) fn answer(site: &Site, visit: &Visit) -> Answer {
    let source = match &visit.door {
        Door::Unrecognised(detail) => return unrecognised(site, detail),
        // The doctor's probe is judged like a `check`, and leaves no trace.
        Door::Probe => Source::Check,
        Door::Shell => Source::Run,
        _ => Source::Hook,
    };
    let caller = Caller {
        source,
        agent: visit.actor.as_deref(),
        session: visit.session.as_deref(),
        call_id: visit.call_id.as_deref(),
        delivery: visit.delivery.as_deref(),
        transcript: visit.transcript.as_deref().filter(|_| site.agent_side.is_none()),
    };
    match &visit.event {
        Event::Before(call) if source == Source::Check => {
            Answer::Deny(Gate::new(site, call, caller).judge().outcome.reason)
        }
        _ if source == Source::Check => Answer::Silence,
        Event::Before(_)
            if source == Source::Run && site.state().is_ok_and(|it| handover::take(&it, visit)) =>
        {
            Answer::Allow("The hook has judged it.".to_owned())
        }
        Event::Before(call) => Gate::new(site, call, caller).before(visit),
        Event::After(call, receipt) => {
            Gate::new(site, call, caller).after(visit, *receipt).unwrap_or_else(warn)
        }
        Event::SessionStart => session(site, visit, Decision::Started).unwrap_or_else(warn),
        Event::SessionEnd => session(site, visit, Decision::Ended).unwrap_or_else(warn),
        _ => Answer::Silence,
    }
}

fn unrecognised(site: &Site, detail: &str) -> Answer {
    let mut record = Record::new(Source::Hook, Decision::Unrecognised, "", &site.cwd);
    (record.reason, record.agent_uid) = (detail.to_owned(), site.agent_uid());
    if let Ok(state) = site.state() {
        _ = state.log().append(record);
    }
    if site.policy.unrecognised() == Unrecognised::Deny || site.policy.fault().is_some() {
        return Answer::Deny(format!(
            "The payload is in no known dialect ({detail}). The user can run `termaxa doctor`."
        ));
    }
    Answer::Silence
}

fn warn(failure: Failure) -> Answer {
    Answer::Note { context: None, message: Some(failure.to_string()) }
}

impl Gate<'_> {
    fn before(&self, visit: &Visit) -> Answer {
        let mut judgement = self.judge();
        let is_approved_now = self.is_approved_now(visit, &judgement);
        if is_approved_now {
            judgement.facts.approved = true;
            self.resettle(&mut judgement);
        }
        let may_run = |judgement: &Judgement| match judgement.outcome.action() {
            Action::Ask => visit.can_ask(),
            action => action == Action::Allow,
        };

        let state = self.site.state();
        let watched =
            state.as_ref().ok().map(|state| self.watch(state, &judgement, may_run(&judgement)));
        if may_run(&judgement) {
            self.insure(&mut judgement);
        }
        if let (Ok(state), Door::Hook, true) = (&state, &visit.door, may_run(&judgement)) {
            handover::leave(state, visit);
        }
        let mut record = self.record_of(&judgement);
        (record.tripwires, record.detail) = watched.unwrap_or_default();
        let code = state
            .and_then(|state| self.remember(&state, visit, &judgement, record, is_approved_now));
        let code = code.unwrap_or_else(|failure| {
            judgement.warnings.push(format!("the gate could not keep its record: {failure}"));
            None
        });
        self.put_in_words(&judgement, code)
    }

    /// Whether a person has lifted the hold on this one call, with a code or in a dialog.
    fn is_approved_now(&self, visit: &Visit, judgement: &Judgement) -> bool {
        let outcome = &judgement.outcome;
        let stands_in = self.site.policy.settings().dialog
            && outcome.decision == Action::Ask
            && !visit.can_ask();
        let question = || {
            let command = termaxa_audit::printable(&self.text);
            format!(
                "{} wants to run:\n\n{command}\n\n{}",
                termaxa_audit::printable(self.caller.agent.unwrap_or("An agent")),
                message::objection(&self.site.policy, judgement)
            )
        };
        outcome.action() != Action::Allow
            && (self.take_approval(judgement)
                || (outcome.confirmable || stands_in)
                    && desktop::confirm(&question(), self.started + DIALOG_DEADLINE))
    }

    /// Records the call and what follows from it. Returns the code of an ask that the agent cannot show.
    fn remember(
        &self,
        state: &Project,
        visit: &Visit,
        judgement: &Judgement,
        record: Record,
        is_approved_now: bool,
    ) -> Result<Option<String>, Failure> {
        self.publish(state, record, judgement.outcome.decision)?;
        self.count_attempt(state, judgement)?;
        match (judgement.outcome.action(), visit.asking) {
            (Action::Allow, _) if is_approved_now => self.keep_approval(state, judgement)?,
            (Action::Ask, Asking::Person) => self.expect_approval(state, judgement)?,
            (Action::Ask, Asking::Impossible) => {
                return Ok(Some(
                    state.approvals().issue(&self.identity(), &judgement.outcome.reason)?,
                ));
            }
            _ => {}
        }
        Ok(None)
    }

    fn put_in_words(&self, judgement: &Judgement, code: Option<String>) -> Answer {
        let objection = || message::objection(&self.site.policy, judgement);
        let outcome = &judgement.outcome;
        match outcome.action() {
            Action::Deny => Answer::Deny(objection()),
            Action::Ask => Answer::Ask(
                objection() + &code.as_deref().map(message::how_to_approve).unwrap_or_default(),
            ),
            Action::Allow if !judgement.warnings.is_empty() && outcome.mode == Mode::Enforce => {
                Answer::Note { context: None, message: Some(judgement.warnings.join("; ")) }
            }
            Action::Allow if self.caller.source == Source::Run => Answer::Silence,
            Action::Allow if outcome.explicit && outcome.decided_by != DecidedBy::Approval => {
                Answer::Allow(outcome.reason.clone())
            }
            Action::Allow => Answer::Silence,
        }
    }

    fn after(&self, visit: &Visit, receipt: Receipt) -> Result<Answer, Failure> {
        let state = self.site.state()?;
        if visit.door == Door::Hook {
            handover::take(&state, visit);
        }
        let mut record = self.blank_record(Source::Post, Decision::Executed);
        record.exit_code = receipt.exit_code;
        let mut ending = termaxa_insure::Ending::default();
        (ending.background, ending.ran_for) = (receipt.background, receipt.ran_for);
        let news = self.finish(&state, &mut record, ending);
        state.log().append(record)?;
        state.breaker().note_executed(&self.identity())?;
        if visit.asking == Asking::Person {
            state.approvals().confirm(&self.identity())?;
        }
        Ok(match news? {
            Some(news) if self.site.policy.mode(mode_override()) == Mode::Enforce => {
                Answer::Note { context: Some(news.clone()), message: Some(news) }
            }
            _ => Answer::Silence,
        })
    }
}

/// Leaves time to take the backup after a yes.
const DIALOG_DEADLINE: std::time::Duration = std::time::Duration::from_secs(35);

fn session(site: &Site, visit: &Visit, decision: Decision) -> Result<Answer, Failure> {
    let state = site.state()?;
    let mut record = Record::new(Source::Session, decision, "", &site.cwd);
    (record.session, record.actor) = (visit.session.clone(), visit.actor.clone());
    record.agent_uid = site.agent_uid();
    state.log().append(record)?;
    if decision == Decision::Ended {
        site.store(&state)?.end_session(visit.session.as_deref().unwrap_or_default())?;
        return Ok(Answer::Silence);
    }
    let is_enforced = site.policy.mode(mode_override()) == Mode::Enforce;
    let context = message::capabilities(&site.policy).filter(|_| is_enforced);
    let message = site
        .policy
        .fault()
        .map(|fault| format!("The policy is invalid, so only reads are allowed. {fault}"));
    Ok(if context.is_some() || message.is_some() {
        Answer::Note { context, message }
    } else {
        Answer::Silence
    })
}
