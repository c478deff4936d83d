//! From a plan to a verdict.
//!
//! Each effect is judged by itself, in three stages: the rules of every file in the policy, then
//! the rules that are compiled in, then the capabilities. [`matching`] finds one file's answer, and
//! [`objection`] puts an ask or a deny into words.

mod advice;
mod explicit;
mod folders;
mod hit;
mod matching;
mod objection;
mod options;
mod refspecs;
pub(crate) mod spellings;
mod text_rules;
pub(crate) mod visitor;

use hit::Hit;
use matching::Matcher;
use termaxa_parse::{Act, Action, Cause, Effect, Kind, Place, Plan, Via, World};

use crate::harm::place_of;
use crate::{Capability, DecidedBy, Policy, PolicyFile, Ruling, Verdict};

impl Policy {
    /// What the rules and the capabilities say about a plan, going by the paths that it names.
    pub fn judge(&self, plan: &Plan) -> Verdict {
        self.judge_with(plan, &Matcher::new(plan, None))
    }

    /// The same for a plan that was read in `world`. A rule about a path then also holds against
    /// deleting or moving a folder that has such a path in it.
    pub fn judge_in(&self, plan: &Plan, world: &dyn World) -> Verdict {
        self.judge_with(plan, &Matcher::new(plan, Some(world)))
    }

    fn judge_with(&self, plan: &Plan, matcher: &Matcher<'_>) -> Verdict {
        let mut rulings = Vec::new();
        let mut is_explicit_allow = self.is_accepted;
        for (step_index, step) in plan.steps.iter().enumerate() {
            let is_a_plain_look = is_explicit_allow && explicit::is_a_plain_look(plan, step_index);
            for (effect_index, effect) in step.effects.iter().enumerate() {
                let hit = self.decide(matcher, step_index, effect);
                is_explicit_allow =
                    is_explicit_allow && explicit::may_skip_prompt(hit, effect, is_a_plain_look);
                let objection = match hit.action {
                    Action::Allow => None,
                    _ => Some(Box::new(objection::raise(self, hit, plan, step, effect))),
                };
                rulings.push(Ruling {
                    step: step_index,
                    effect: effect_index,
                    action: hit.action,
                    decided_by: hit.by,
                    rule: hit.rule.cloned(),
                    objection,
                });
            }
        }
        Verdict { rulings, is_explicit_allow }
    }

    fn decide(&self, matcher: &Matcher<'_>, step: usize, effect: &Effect) -> Hit<'_> {
        if self.fault.is_some() {
            return allow_only_reads(effect);
        }
        let hit = self.by_files(matcher, step, effect);
        let hit = self.with_built_in_rules(hit, effect);
        let hit = self.with_capabilities(hit, effect);
        self.with_overlays(hit, matcher, step, effect)
    }

    /// Overlays come last, so that no grant lifts their asks.
    fn with_overlays<'p>(
        &'p self,
        mut hit: Hit<'p>,
        matcher: &Matcher<'_>,
        step: usize,
        effect: &Effect,
    ) -> Hit<'p> {
        for file in &self.overlays {
            let mut theirs = matcher.decide(file, step, effect);
            // A short list of rules says nothing of the rest, but a whole preset does.
            let objects = match theirs.rule {
                Some(rule) => rule.action != Action::Allow,
                None => file.extends.is_some() && default_applies(file, effect),
            };
            if !objects {
                continue;
            }
            if theirs.action == Action::Ask && self.capabilities().is_some() {
                theirs.action = Action::Deny;
            }
            hit = hit.or_worse(theirs);
        }
        hit
    }

    fn by_files(&self, matcher: &Matcher<'_>, step: usize, effect: &Effect) -> Hit<'_> {
        let mut hit = matcher.decide(&self.main, step, effect);
        // A policy of text patterns says nothing about file tools, and its default would stop each one.
        if hit.rule.is_none()
            && hit.action != Action::Allow
            && effect.via.contains(Via::FileTool)
            && let Some(starter) = self.starter_for_file_tools()
        {
            hit = matcher.decide(starter, step, effect);
        }
        let users = self.user.as_ref().map(|user| matcher.decide(user, step, effect));
        if let Some(users) = users {
            hit = with_users_answer(hit, &self.main, users);
        }
        let user_allows = users.is_some_and(|it| it.rule.is_some() && it.action == Action::Allow);
        for file in &self.untrusted {
            let theirs = matcher.decide(file, step, effect);
            let is_lifted = user_allows && file.extends.is_some() && is_presets_ask(theirs, file);
            if !is_lifted && (theirs.rule.is_some() || default_applies(file, effect)) {
                hit = hit.or_worse(theirs);
            }
        }
        hit
    }

    /// The rules that no policy can change.
    fn with_built_in_rules<'p>(&self, hit: Hit<'p>, effect: &Effect) -> Hit<'p> {
        let at_least_ask =
            Hit::without_rule(self.main.default.max(Action::Ask), DecidedBy::Context);
        match &effect.act {
            Act::Gate { restores: false, .. } => {
                Hit::without_rule(Action::Deny, DecidedBy::BuiltIn)
            }
            Act::Gate { .. } | Act::Unknown { cause: Cause::Limit(_), .. } => {
                hit.or_worse(at_least_ask)
            }
            // A rule may allow what cannot be parsed, but `default: allow` does not.
            Act::Unknown { cause: Cause::Syntax(_), .. } if hit.rule.is_none() => {
                hit.or_worse(at_least_ask)
            }
            _ => hit,
        }
    }

    /// In capability mode there is nobody to ask: a deny stands, and the grants decide the rest.
    fn with_capabilities<'p>(&self, hit: Hit<'p>, effect: &Effect) -> Hit<'p> {
        let Some(granted) = self.capabilities() else { return hit };
        let is_granted = Capability::of(effect).is_some_and(|needed| granted.contains(needed));
        // Another file may switch capability mode on, but only the main one's grants lift an ask.
        let is_main_grant = self.main.permissions.granted().is_some();
        let is_past_a_limit = matches!(effect.act, Act::Unknown { cause: Cause::Limit(_), .. });
        match hit.action {
            Action::Deny => hit,
            Action::Allow if is_granted => hit,
            Action::Ask if is_granted && is_main_grant && !is_past_a_limit => {
                Hit::without_rule(Action::Allow, DecidedBy::Capability)
            }
            _ => Hit::without_rule(Action::Deny, DecidedBy::Capability),
        }
    }
}

/// Under an invalid policy, an agent can still read enough to tell the user what is wrong.
fn allow_only_reads(effect: &Effect) -> Hit<'static> {
    let only_reads = matches!(effect.kind(), Kind::Nothing | Kind::Read)
        && place_of(effect) != Some(Place::Credentials);
    let action = if only_reads { Action::Allow } else { Action::Deny };
    Hit::without_rule(action, DecidedBy::Policy)
}

/// Combines the project's answer with that of the user's own policy, whose default has no say.
fn with_users_answer<'p>(project: Hit<'p>, main: &PolicyFile, user: Hit<'p>) -> Hit<'p> {
    let Some(rule) = user.rule else { return project };
    match user.action {
        Action::Allow if project.rule.is_none() || is_presets_ask(project, main) => user,
        // An allow that does not cover this form of the command has nothing to add.
        Action::Ask if rule.action == Action::Allow && project.rule.is_some() => project,
        // A `match` rule is about this very command, so it is more specific than the user's ask.
        Action::Ask if project.is_by_text() => project,
        _ => project.or_worse(user),
    }
}

/// Whether an ask comes from a preset or a default, and not from a rule that somebody wrote for the project.
fn is_presets_ask(hit: Hit<'_>, file: &PolicyFile) -> bool {
    hit.action == Action::Ask && hit.rule.is_none_or(|rule| file.is_from_preset(rule))
}

/// Whether an untrusted file's default counts where none of its rules matches. It may not have been
/// written with file tools in mind, and in capability mode its grants take the default's place.
fn default_applies(file: &PolicyFile, effect: &Effect) -> bool {
    !effect.via.contains(Via::FileTool) && file.permissions.granted().is_none()
}
