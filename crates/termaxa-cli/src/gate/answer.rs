//! From an agent's event to the gate's answer.

use termaxa_audit::{Decision, Record, Source, redact};
use termaxa_harness::{Answer, Caller, EntryPoint, Event, GateRequest, Receipt};
use termaxa_parse::Action;
use termaxa_policy::{DecidedBy, Mode, Unrecognised};

use super::{Gate, Judgement, insurance, message, notices, turns};
use crate::context::Context;
use crate::failure::Failure;

/// Takes one event from a hook or a shim through the gate.
pub fn answer(context: &Context, request: &GateRequest) -> Answer {
    let caller = &request.caller;
    if caller.is_dry_run() {
        return answer_probe(context, request);
    }
    // The next event tries again, and the policy in force is right until its file changes.
    _ = context.secure_accepted_policy();
    super::watcher::dismiss(context, request);
    let answer = match &request.event {
        Event::Before(call) => Ok(Gate::new(context, call, caller).before()),
        Event::After(call, receipt) => Gate::new(context, call, caller).after(*receipt),
        Event::Prompt { text } => take_prompt(context, caller, text.as_deref()),
        Event::Stop => turns::end_turn(context, caller),
        Event::SessionStart => start_session(context, caller),
        Event::SessionEnd => end_session(context, caller),
        Event::Unrecognised(detail) => Ok(answer_unrecognised(context, detail)),
        _ => Ok(Answer::Silence),
    };
    // Only an event with nothing left to refuse can fail, so the user is merely told.
    answer.unwrap_or_else(|failure| tell_user(failure.to_string()))
}

/// A probe is neither insured nor recorded, so it must never be a way to run something.
fn answer_probe(context: &Context, request: &GateRequest) -> Answer {
    let Event::Before(call) = &request.event else { return Answer::Silence };
    let judgement = Gate::new(context, call, &request.caller).judge();
    Answer::Deny(judgement.outcome.reason)
}

impl Gate<'_> {
    fn before(&self) -> Answer {
        if self.caller.entry_point == EntryPoint::Shim
            && let Ok(state) = self.context.state()
        {
            let hook_has_passed_it = self.take_handover(&state);
            if hook_has_passed_it {
                return Answer::Allow("The hook has judged it.".to_owned());
            }
        }
        let mut judgement = self.judge();
        self.seek_approval(&mut judgement);
        let admission = self.admit(&mut judgement, |_| None);
        judgement.warnings.extend(admission.record_warning);
        if self.awaits_a_yes(&judgement) {
            // With no watcher, the backup is still that of the moment of the ask.
            _ = self.start_watcher(&judgement);
        }

        match judgement.outcome.action() {
            Action::Allow => self.let_through(&judgement),
            Action::Ask => {
                let mut reason = match &admission.approval_code {
                    Some(code) => {
                        judgement.objection(self.context) + &message::how_to_approve(code)
                    }
                    None => judgement.question(self.context),
                };
                // In capability mode the reason is JSON, but then nothing is asked.
                for notice in notices::of_waiting_policy(self.context, self.caller) {
                    reason.push(' ');
                    reason.push_str(&notice);
                }
                Answer::Ask(reason)
            }
            Action::Deny => Answer::Deny(judgement.objection(self.context)),
        }
    }

    fn let_through(&self, judgement: &Judgement) -> Answer {
        let outcome = &judgement.outcome;
        // A message changes no prompt, so it is given in observe mode too.
        let mut messages = judgement.warnings.clone();
        messages.extend(notices::of_waiting_policy(self.context, self.caller));
        if !messages.is_empty() {
            return tell_user(messages.join("; "));
        }
        // An explicit allow skips the agent's own prompt. A shim has none, and takes an explicit
        // allow to mean that a hook is in charge of the call.
        let is_explicit = outcome.explicit && outcome.decided_by != DecidedBy::Approval;
        if self.caller.entry_point != EntryPoint::Hook {
            Answer::Silence
        } else if is_explicit {
            Answer::Allow(outcome.reason.clone())
        } else if self.is_auto_approved(judgement) {
            Answer::Allow("It is local work, and insured.".to_owned())
        } else {
            Answer::Silence
        }
    }

    /// Whether the policy's `auto_approve` covers the call. Observe mode changes no prompt.
    fn is_auto_approved(&self, judgement: &Judgement) -> bool {
        let Some(project) = self.context.root() else { return false };
        let is_insured = judgement.backup.as_ref().is_none_or(|backup| backup.missed == 0);
        judgement.outcome.mode == Mode::Enforce
            && judgement.verdict.action() == Action::Allow
            && is_insured
            && self.context.policy.auto_approves(&judgement.plan, project)
    }

    fn after(&self, receipt: Receipt) -> Result<Answer, Failure> {
        let warning = self.finish(receipt)?;
        let mut for_user = Vec::from_iter(warning.clone());
        for_user.extend(notices::of_waiting_policy(self.context, self.caller));

        let mut for_model = Vec::new();
        // Observe mode must not steer the agent, so there the user alone hears of a loss.
        if self.context.mode() == Mode::Enforce {
            for_model.extend(warning);
        }
        // A shim has no way to speak to the model, so news of an undo waits for a hook.
        if self.caller.entry_point == EntryPoint::Hook {
            for_model.extend(turns::take_notice(self.context, self.caller));
        }
        Ok(note(&for_model, &for_user))
    }
}

fn start_session(context: &Context, caller: &Caller) -> Result<Answer, Failure> {
    context.state()?.log().append(session_record(context, caller, Decision::Started))?;
    let mut for_model = Vec::new();
    if context.mode() == Mode::Enforce {
        for_model.extend(message::capabilities(&context.policy));
    }
    let mut for_user = notices::of_waiting_policy(context, caller);
    if let Some(fault) = context.policy.fault() {
        for_user.push(format!("The policy is invalid, so only reads are allowed. {fault}"));
    } else {
        for_user.extend(notices::of_unjoined_team(context));
    }
    Ok(note(&for_model, &for_user))
}

fn take_prompt(context: &Context, caller: &Caller, text: Option<&str>) -> Result<Answer, Failure> {
    let words = text.map(turns::first_words);
    if let Some(words) = &words {
        let mut record = session_record(context, caller, Decision::Prompted);
        record.command.clone_from(words);
        context.state()?.log().append(record)?;
    }
    turns::begin_turn(context, caller, words.as_deref())
}

fn end_session(context: &Context, caller: &Caller) -> Result<Answer, Failure> {
    let state = context.state()?;
    state.log().append(session_record(context, caller, Decision::Ended))?;
    turns::end_turn(context, caller)?;
    insurance::end_session(context, &state, caller)?;
    Ok(Answer::Silence)
}

fn session_record(context: &Context, caller: &Caller, decision: Decision) -> Record {
    let mut record = Record::new(Source::Session, decision, "", &context.cwd);
    record.session = caller.session.clone();
    record.actor = caller.agent.clone();
    record.agent_uid = context.agent_uid();
    record
}

/// By default the call passes: refusing would turn every update of an agent into an outage.
fn answer_unrecognised(context: &Context, detail: &str) -> Answer {
    if let Ok(state) = context.state() {
        let mut record = Record::new(Source::Hook, Decision::Unrecognised, "", &context.cwd);
        record.reason = detail.to_owned();
        record.agent_uid = context.agent_uid();
        _ = state.log().append(record);
    }
    let policy = &context.policy;
    if policy.unrecognised() == Unrecognised::Deny || policy.fault().is_some() {
        return Answer::Deny(format!(
            "The payload is in no known dialect ({}). The user can run `termaxa doctor`.",
            redact(detail)
        ));
    }
    Answer::Silence
}

fn tell_user(message: String) -> Answer {
    Answer::Note { context: None, message: Some(redact(&message)) }
}

/// The sentences for each of the two, or silence if there are none.
fn note(for_model: &[String], for_user: &[String]) -> Answer {
    if for_model.is_empty() && for_user.is_empty() {
        return Answer::Silence;
    }
    Answer::Note { context: joined(for_model), message: joined(for_user) }
}

fn joined(sentences: &[String]) -> Option<String> {
    if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
}
