//! Tells the store where each session stands, so that the project is checkpointed around every turn.
//!
//! Nothing here can hold a call or a prompt. A turn's checkpoint is a second net beneath each call's
//! own backup, and that backup is what decides whether the call may pass.

use std::time::Instant;

use termaxa_audit::redact;
use termaxa_harness::{Answer, Caller};
use termaxa_insure::{BackupId, CallStart, Ending, Prompt, Store};
use termaxa_parse::{Act, Action, Call, Database, Effect, Manner, Step};
use termaxa_policy::beyond_a_pull;

use super::insurance::CHECKPOINT_DEADLINE;
use super::{Gate, Judgement};
use crate::context::Context;
use crate::failure::Failure;

/// How much of a prompt is kept.
const PROMPT_CHARS: usize = 120;

impl Gate<'_> {
    /// Notes that the call is about to run, and returns its turn.
    pub(super) fn join_turn(&self) -> Option<BackupId> {
        // Outside every project there is nothing to checkpoint.
        let root = self.context.root()?;
        let session = self.session()?;
        let store = self.open_store().ok()?;
        let start = CallStart {
            session,
            turn: self.caller.turn.as_deref(),
            is_subagent: self.caller.is_subagent,
            call: &self.call_key(),
            agent: self.caller.agent.as_deref(),
            folder: &self.context.cwd,
            runs_a_program: matches!(self.call, Call::Shell { .. } | Call::Mcp { .. }),
        };
        let budget = self.budget(CHECKPOINT_DEADLINE);
        store.note_call(&start, || self.context.linked_to(root, &budget), &budget).ok().flatten()
    }

    /// Notes what the call does that no restore can take back, for its turn and the ripcord to list.
    pub(super) fn note_irreversible(&self, judgement: &Judgement) {
        let key = self.call_key();
        let asked =
            if judgement.outcome.action() == Action::Ask { Some(key.as_str()) } else { None };
        let is_dumped = judgement.backup.is_some() && judgement.dumps_every_database();
        let steps = judgement.plan.steps.iter();
        let effects = steps.flat_map(|step| step.effects.iter().map(move |effect| (step, effect)));
        for (step, effect) in effects.filter(|(_, effect)| beyond_a_pull(effect)) {
            let Some((session, store)) = session_and_store(self.context, self.caller) else {
                return;
            };
            let what = first_words(&judgement.plan.redact(&in_plain_words(step, effect)));
            // An undo loads the call's dump, and a pull does not.
            if is_dumped && is_in_a_dumped_database(effect) {
                _ = store.note_beyond_a_pull(session, &what);
            } else {
                _ = store.note_irreversible(session, &what, asked);
            }
        }
    }

    /// Notes the call's end, from which the turn tells its changes from the user's.
    pub(super) fn leave_turn(&self, store: &Store, ending: Ending) {
        if let Some(session) = self.session() {
            _ = store.note_end_of_call(session, &self.call_key(), ending);
        }
    }
}

/// A prompt ends the turn before it, and is the first chance to tell the agent of an undo.
pub(super) fn begin_turn(
    context: &Context,
    caller: &Caller,
    words: Option<&str>,
) -> Result<Answer, Failure> {
    let Some((session, store)) = session_and_store(context, caller) else {
        return Ok(Answer::Silence);
    };
    let prompt = Prompt { session, turn: caller.turn.as_deref(), words };
    store.note_prompt(&prompt, &context.budget(Instant::now() + CHECKPOINT_DEADLINE))?;
    if !caller.hears_at_prompt {
        return Ok(Answer::Silence);
    }
    Ok(match take_notice(context, caller) {
        Some(notice) => Answer::Note { context: Some(notice), message: None },
        None => Answer::Silence,
    })
}

pub(super) fn end_turn(context: &Context, caller: &Caller) -> Result<Answer, Failure> {
    if let Some((session, store)) = session_and_store(context, caller) {
        store.note_stop(session, &context.budget(Instant::now() + CHECKPOINT_DEADLINE))?;
    }
    Ok(Answer::Silence)
}

/// What the user has taken back since the agent was last told. It is kept for the main agent,
/// and for an event whose reply reaches the model.
pub(super) fn take_notice(context: &Context, caller: &Caller) -> Option<String> {
    if caller.is_subagent || caller.drops_notes {
        return None;
    }
    let (session, store) = session_and_store(context, caller)?;
    Some(redact(&store.take_notice(session).ok()??).to_string())
}

/// Even outside every project there is a store, since the session's calls may go on to one.
fn session_and_store<'a>(context: &Context, caller: &'a Caller) -> Option<(&'a str, Store)> {
    Some((caller.session.as_deref()?, context.store(&context.state().ok()?).ok()?))
}

/// The text is redacted before it is cut, since half a secret is no longer recognised.
pub(super) fn first_words(text: &str) -> String {
    let redacted = redact(text);
    let line = redacted.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().take(PROMPT_CHARS).collect()
}

/// A push, a statement and a tool have names that a person knows. For the rest, the command says it best.
fn in_plain_words(step: &Step, effect: &Effect) -> String {
    match &effect.act {
        Act::Git(_) => format!("{} {}", effect.kind(), effect.subject()),
        Act::Sql(_) => effect.subject(),
        Act::Mcp { name, .. } => format!("what the tool {name} did"),
        _ => format!("what `{}` did outside the project", step.text),
    }
}

fn is_in_a_dumped_database(effect: &Effect) -> bool {
    match &effect.act {
        Act::Sql(statement) => !matches!(statement.database, Database::Other { .. }),
        _ => effect.manner.contains(Manner::Dumped),
    }
}
