//! From a plan to a verdict: each effect goes past the compiled-in rules, then every layer of the policy.

mod matching;
mod readings;

use matching::{Hit, Matcher};
use termaxa_parse::{Act, Action, Cause, Effect, Kind, Place, Plan, Step, Via};

use crate::harm::{READS, place_of};
use crate::verdict::Objection;
use crate::{Capability, DecidedBy, Intent, Policy, Ruling, Verdict, advice};

/// The most of a step that a reason quotes.
const QUOTED_CHARS: usize = 120;

impl Policy {
    /// What the rules and the capabilities say about a plan.
    pub fn judge(&self, plan: &Plan) -> Verdict {
        let matcher = Matcher::new(plan);
        let mut verdict = Verdict { rulings: Vec::new(), vouched: self.is_recorded };
        for (at, step) in plan.steps.iter().enumerate() {
            let is_plain = is_plainly_written(step) && plan.only_inspects(at);
            for (index, effect) in step.effects.iter().enumerate() {
                let hit = self.by_capability(self.by_rules(&matcher, at, effect), effect);
                verdict.vouched &= hit.action == Action::Allow
                    && (hit.is_by_text() || is_plain && only_looks_inside(effect));
                let objection = (hit.action != Action::Allow)
                    .then(|| Box::new(self.object(hit, plan, step, effect)));
                let (action, decided_by, rule) = (hit.action, hit.by, hit.rule.cloned());
                verdict.rulings.push(Ruling {
                    at: (at, index),
                    action,
                    decided_by,
                    rule,
                    objection,
                });
            }
        }
        verdict
    }

    fn by_rules(&self, matcher: &Matcher<'_>, at: usize, effect: &Effect) -> Hit<'_> {
        if self.fault.is_some() {
            let only_looks = (Kind::Nothing | Kind::Read).contains(effect.kind())
                && place_of(effect) != Some(Place::Credentials);
            return Hit::without_rule(
                if only_looks { Action::Allow } else { Action::Deny },
                DecidedBy::Policy,
            );
        }
        let mut hit = matcher.decide(&self.main, at, effect);
        // A policy of text patterns says nothing about file tools, which must not nag for that.
        if hit.rule.is_none()
            && hit.action != Action::Allow
            && effect.via.contains(Via::FileTool)
            && let Some(starter) = self.starter_for_tools()
        {
            hit = matcher.decide(starter, at, effect);
        }
        if let Some(own) = self
            .user
            .as_ref()
            .map(|user| matcher.decide(user, at, effect))
            .filter(|own| own.rule.is_some())
        {
            hit = match own.action {
                Action::Allow if hit.rule.is_none() => own,
                Action::Ask if hit.is_by_text() => hit,
                _ => hit.or_worse(own),
            };
        }
        for stranger in &self.strangers {
            let theirs = matcher.decide(stranger, at, effect);
            let leaves_it_open =
                effect.via.contains(Via::FileTool) || stranger.permissions.granted().is_some();
            hit = if theirs.rule.is_none() && leaves_it_open { hit } else { hit.or_worse(theirs) };
        }
        let at_least = |action| hit.or_worse(Hit::without_rule(action, DecidedBy::Context));
        let ask = self.main.default.max(Action::Ask);
        match &effect.act {
            Act::Gate { restores: false, .. } => {
                Hit::without_rule(Action::Deny, DecidedBy::BuiltIn)
            }
            Act::Gate { .. } | Act::Unknown { cause: Cause::Limit(_), .. } => at_least(ask),
            Act::Unknown { cause: Cause::Syntax(_), .. } if hit.rule.is_none() => at_least(ask),
            _ => hit,
        }
    }

    /// In capability mode a deny stands, and the grants decide the rest.
    fn by_capability<'p>(&self, hit: Hit<'p>, effect: &Effect) -> Hit<'p> {
        let Some(granted) = self.capabilities().filter(|_| hit.action != Action::Deny) else {
            return hit;
        };
        let is_granted = Capability::of(effect).is_some_and(|needed| granted.contains(needed));
        let is_past_a_limit = matches!(effect.act, Act::Unknown { cause: Cause::Limit(_), .. });
        // A stranger's grants lift no ask.
        let may_lift = self.main.permissions.granted().is_some() && !is_past_a_limit;
        match hit.action {
            Action::Allow if is_granted => hit,
            _ if is_granted && may_lift => Hit::without_rule(Action::Allow, DecidedBy::Capability),
            _ => Hit::without_rule(Action::Deny, DecidedBy::Capability),
        }
    }

    fn object(&self, hit: Hit<'_>, plan: &Plan, step: &Step, effect: &Effect) -> Objection {
        let missing = Capability::of(effect).filter(|_| self.capabilities().is_some());
        let why = match (hit.by, &effect.act, hit.rule) {
            (DecidedBy::Policy, ..) => {
                format!(
                    "The policy is invalid, so only reads are allowed. {}",
                    self.fault.as_deref().unwrap_or_default()
                )
            }
            (_, Act::Gate { .. }, _) => "Only the user operates the gate.".to_owned(),
            (_, Act::Unknown { .. }, None) if hit.by != DecidedBy::Capability => {
                advice::for_default(effect).to_owned()
            }
            (DecidedBy::Capability, ..) => match missing {
                Some(capability) => {
                    format!("This needs the capability `{capability}`, which is not granted.")
                }
                None => "No capability covers this.".to_owned(),
            },
            (DecidedBy::Context, ..) => {
                "What allows the command does not cover this destructive form of it.".to_owned()
            }
            (.., Some(rule)) => {
                rule.reason.clone().unwrap_or_else(|| format!("The rule `{rule}` matches."))
            }
            (.., None) => advice::for_default(effect).to_owned(),
        };
        let what = match effect.kind() {
            Kind::Nothing => format!("`{}`", shorten(&step.text)),
            kind => {
                let (subject, text) = (shorten(&effect.subject()), shorten(&step.text));
                let what = format!("{kind} {subject}");
                if plan.steps.len() == 1 || text.is_empty() || subject.trim_matches('`') == text {
                    what
                } else {
                    format!("{}, in `{text}`", what.trim_end())
                }
            }
        };
        let instead =
            hit.rule.and_then(|rule| rule.instead.as_deref()).or_else(|| advice::safer_way(effect));
        let unknown_program = match &effect.act {
            Act::Unknown { cause: Cause::Program(name), .. } if hit.rule.is_none() => {
                Some(with_subcommand(name, step))
            }
            _ => None,
        };
        Objection {
            reason: format!("{why} ({})", what.trim_end()),
            instead: instead.filter(|_| hit.by != DecidedBy::Policy).map(str::to_owned),
            intent: Intent::of(step, effect),
            unknown_program,
            missing,
        }
    }
}

/// Whether an effect only reads, and stays inside the project.
fn only_looks_inside(effect: &Effect) -> bool {
    let is_inside = matches!(place_of(effect), None | Some(Place::Project | Place::WholeProject));
    (READS - Kind::Network - Kind::RemoteRead - Kind::SqlRead).contains(effect.kind())
        && is_inside
        && (effect.via - Via::Wrapper).is_empty()
}

/// Whether every word of a step is known, and its program goes by its usual name.
fn is_plainly_written(step: &Step) -> bool {
    step.words.iter().all(|word| word.known().is_some())
        && step.words.first().is_none_or(|program| program.known() == step.program.as_deref())
}

/// What an approval of an unknown program covers: the program and its subcommand, if it has one.
fn with_subcommand(name: &str, step: &Step) -> String {
    let is_word = |text: &&str| text.chars().all(|c| c.is_ascii_lowercase() || "-_:".contains(c));
    let mut operands = step.words.iter().skip(1).map(|word| word.known().unwrap_or("?"));
    match operands.find(|text| !text.starts_with('-')).filter(is_word) {
        Some(subcommand) if !name.contains(' ') => format!("{name} {subcommand}"),
        _ => name.to_owned(),
    }
}

fn shorten(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    let kept: String = line.chars().take(QUOTED_CHARS).collect();
    if kept.len() < text.trim().len() { kept + "…" } else { kept }
}
