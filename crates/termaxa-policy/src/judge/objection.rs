//! Puts an ask or a deny into words, for the agent and the user.

use termaxa_parse::{Act, Cause, Effect, Kind, Plan, Step};

use super::advice;
use super::hit::Hit;
use crate::verdict::Objection;
use crate::{Capability, DecidedBy, Intent, Policy};

/// The most of a step that a reason quotes.
const QUOTED_CHARS: usize = 120;

pub(super) fn raise(
    policy: &Policy,
    hit: Hit<'_>,
    plan: &Plan,
    step: &Step,
    effect: &Effect,
) -> Objection {
    let missing = if policy.capabilities().is_some() { Capability::of(effect) } else { None };
    let why = why(policy, hit, effect, missing);
    let unknown_program = match &effect.act {
        // Where a rule asks about a program, it means to ask every time.
        Act::Unknown { cause: Cause::Program(name), .. } if hit.rule.is_none() => {
            Some(step.invocation(name))
        }
        _ => None,
    };
    Objection {
        reason: format!("{why} ({})", what(plan, step, effect)),
        why,
        instead: safer_way(hit, effect).map(str::to_owned),
        intent: Intent::of(step, effect),
        unknown_program,
        missing,
    }
}

fn why(policy: &Policy, hit: Hit<'_>, effect: &Effect, missing: Option<Capability>) -> String {
    if let Some(fault) = policy.fault() {
        return format!("The policy is invalid, so only reads are allowed. {fault}");
    }
    if matches!(effect.act, Act::Gate { .. }) {
        return "Only the user operates the gate.".to_owned();
    }
    if hit.by == DecidedBy::Capability {
        return match missing {
            Some(needed) => format!("This needs the capability `{needed}`, which is not granted."),
            None => "No capability covers this.".to_owned(),
        };
    }
    let is_plain_unknown = matches!(effect.act, Act::Unknown { .. }) && hit.rule.is_none();
    if hit.by == DecidedBy::Context && !is_plain_unknown {
        return "What allows the command does not cover this destructive form of it.".to_owned();
    }
    match hit.rule {
        Some(rule) => rule.reason.clone().unwrap_or_else(|| format!("The rule `{rule}` matches.")),
        None => advice::why_without_rule(effect).to_owned(),
    }
}

/// Names the effect, and also its step where the command has several. Both are redacted.
fn what(plan: &Plan, step: &Step, effect: &Effect) -> String {
    let text = shorten(&plan.redact(&step.text));
    if effect.kind() == Kind::Nothing {
        return format!("`{text}`");
    }
    let subject = shorten(&plan.redact(&effect.subject()));
    let what = format!("{} {subject}", effect.kind()).trim_end().to_owned();
    let step_adds_nothing =
        plan.steps.len() == 1 || text.is_empty() || subject.trim_matches('`') == text;
    if step_adds_nothing { what } else { format!("{what}, in `{text}`") }
}

fn safer_way<'p>(hit: Hit<'p>, effect: &Effect) -> Option<&'p str> {
    // Under an invalid policy, the safer command would be refused too.
    if hit.by == DecidedBy::Policy {
        return None;
    }
    hit.rule.and_then(|rule| rule.instead.as_deref()).or_else(|| advice::safer_way(effect))
}

/// The start of the first line, with `…` if anything is left out.
fn shorten(text: &str) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    let kept: String = line.chars().take(QUOTED_CHARS).collect();
    if kept.len() < text.len() { kept + "…" } else { kept }
}
