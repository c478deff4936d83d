//! Which rule of one file decides one effect.
//!
//! The first rule that matches wins, with two exceptions that keep a broad allow from doing more
//! than its author meant. A floor, or a deny that guards paths, holds even below a `match` rule. And
//! an allow by wildcard does not cover a destructive form that it does not name.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::Arc;

use termaxa_parse::{Action, Anchors, Effect, Kind, Manner, Plan, Signal, Step, Via, World};

use super::folders::Folders;
use super::hit::Hit;
use super::refspecs;
use super::spellings::{self, Spellings};
use super::text_rules::{self, Candidate};
use crate::harm::destroys;
use crate::{DecidedBy, PolicyFile, Rule};

/// The branches from which a policy of text patterns lets no push pass without an ask.
const PROTECTED_BRANCHES: [&str; 4] = ["main", "master", "production", "release"];

/// A plan that is being judged.
pub(super) struct Matcher<'a> {
    plan: &'a Plan,
    /// Those of each step. Most policies have no `match` rule, so they are worked out on demand.
    spellings: OnceCell<Vec<Spellings>>,
    /// `None` if there are no files to look at.
    folders: Option<Folders<'a>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(plan: &'a Plan, world: Option<&'a dyn World>) -> Self {
        let folders = world.map(|world| Folders::new(world, &plan.anchors));
        Self { plan, spellings: OnceCell::new(), folders }
    }

    /// One file's answer for an effect of the step at index `step`.
    pub(super) fn decide<'p>(&self, file: &'p PolicyFile, step: usize, effect: &Effect) -> Hit<'p> {
        let rules = &file.rules;
        let anchors = &self.plan.anchors;
        let by_effect = first_by_effect(rules, &self.plan.steps[step], effect, anchors);
        let mut candidates = self.text_candidates(rules, step, effect);
        let by_text = self.severest_by_text(&candidates, step, effect);
        let mut hit = match [by_effect, by_text].into_iter().flatten().min() {
            Some(first) => Hit::of(&rules[first]),
            None => Hit::without_rule(self.default_for(file, step, effect), DecidedBy::Default),
        };

        let effect_rule = by_effect.map(|index| &rules[index]);
        if let Some(rule) = effect_rule
            && rule.holds_below_text()
        {
            hit = hit.or_worse(Hit::of(rule));
        }
        // In the short form, the floor is out of sight, so nobody can have meant to get above it.
        if file.extends.is_some() {
            let preset_rules = &rules[file.own_rules().len()..];
            if let Some(index) =
                first_by_effect(preset_rules, &self.plan.steps[step], effect, anchors)
                && preset_rules[index].is_floor()
            {
                hit = hit.or_worse(Hit::of(&preset_rules[index]));
            }
        }
        for index in self.against_side_effects(file, &self.plan.steps[step], effect) {
            let is_below_text = by_text.is_some_and(|text_rule| text_rule < index);
            if !is_below_text || rules[index].holds_below_text() {
                // On a tie the user's own rule must decide, since a preset's ask can be lifted.
                let objection = Hit::of(&rules[index]);
                let is_first = by_effect.is_none_or(|first| index < first) && !is_below_text;
                let goes_first = is_first && !rules[index].confirm;
                hit = if goes_first { objection.or_worse(hit) } else { hit.or_worse(objection) };
            }
        }
        if hit.action == Action::Allow && self.is_more_than_was_meant(file, hit, effect) {
            hit = Hit { action: Action::Ask, by: DecidedBy::Context, rule: hit.rule };
            if let Some(rule) = effect_rule {
                hit = hit.or_worse(Hit::of(rule));
            }
        }

        // The option that was left out may be `--force`, so such a match never softens the answer.
        candidates.retain(|candidate| by_effect.is_none_or(|first| candidate.index < first));
        if let Some(index) = self.severest_without_options(&candidates, step, effect) {
            let objection = Hit::of(&rules[index]);
            let can_be_lifted = rules[index].confirm;
            hit = if can_be_lifted { hit.or_worse(objection) } else { objection.or_worse(hit) };
        }
        hit
    }

    /// The indices of the rules that object to what goes with an effect: the contents of a folder,
    /// and what a `git rm` removes.
    fn against_side_effects(
        &self,
        file: &PolicyFile,
        step: &Step,
        effect: &Effect,
    ) -> BTreeSet<usize> {
        let mut indices = self.against_contents(&file.rules, step, effect);
        if effect.kind() == Kind::GitLocal {
            indices.extend(against_restorable_deletes(file, step, &self.plan.anchors));
            for delete in &step.restorable_deletes {
                indices.extend(self.against_contents(&file.rules, step, delete));
            }
        }
        indices
    }

    /// The indices of the rules that guard a path inside the folder that an effect is on.
    fn against_contents(
        &self,
        rules: &[Arc<Rule>],
        step: &Step,
        effect: &Effect,
    ) -> BTreeSet<usize> {
        let mut indices = BTreeSet::new();
        let Some(folders) = &self.folders else { return indices };
        for (index, rule) in rules.iter().enumerate() {
            let Some(pattern) = rule.path_guarded_from(step, effect) else { continue };
            // As for the path itself, an earlier rule comes first, unless this is a deny by path alone.
            let first = first_by_effect(rules, step, effect, &self.plan.anchors);
            let overtakes = rule.action == Action::Deny && !rule.selects_effects();
            let has_a_say = overtakes || first.is_none_or(|first| index < first);
            if has_a_say && first != Some(index) && folders.reaches_a_match(effect, pattern) {
                indices.insert(index);
            }
        }
        indices
    }

    fn spellings(&self) -> &[Spellings] {
        self.spellings.get_or_init(|| spellings::of_plan(self.plan))
    }

    /// A step such as `env` or `X=1` needs no rule of its own, since what it starts is judged.
    fn default_for(&self, file: &PolicyFile, step: usize, effect: &Effect) -> Action {
        if effect.kind() == Kind::Nothing && self.spellings()[step].is_scaffolding {
            Action::Allow
        } else {
            file.default
        }
    }

    /// The `match` rules whose other selectors hold. A file tool has no text.
    fn text_candidates<'p>(
        &self,
        rules: &'p [Arc<Rule>],
        step: usize,
        effect: &Effect,
    ) -> Vec<Candidate<'p>> {
        if effect.via.contains(Via::FileTool) {
            return Vec::new();
        }
        text_rules::candidates(rules, &self.plan.steps[step], effect)
    }

    /// The index of a step, and of the steps that start it.
    fn lineage(&self, step: usize) -> impl Iterator<Item = usize> {
        successors(Some(step), |&index| self.plan.steps[index].parent.map(|(parent, _)| parent))
    }

    /// The index of the `match` rule that decides, going by the step and the steps that start it.
    fn severest_by_text(
        &self,
        candidates: &[Candidate<'_>],
        step: usize,
        effect: &Effect,
    ) -> Option<usize> {
        if candidates.is_empty() {
            return None;
        }
        let mut found = Vec::new();
        for index in self.lineage(step) {
            found.extend(text_rules::matching(candidates, &self.spellings()[index], effect));
        }
        text_rules::severest(found)
    }

    /// The same among the asks and denies that match only once options are left out.
    fn severest_without_options(
        &self,
        candidates: &[Candidate<'_>],
        step: usize,
        effect: &Effect,
    ) -> Option<usize> {
        if candidates.is_empty() {
            return None;
        }
        let mut found = Vec::new();
        for index in self.lineage(step) {
            let step = &self.plan.steps[index];
            let spellings = &self.spellings()[index];
            found
                .extend(text_rules::objecting_without_options(candidates, step, spellings, effect));
        }
        text_rules::severest(found)
    }

    /// Whether an allow has caught a destructive form of a command that its author did not name.
    fn is_more_than_was_meant(&self, file: &PolicyFile, allow: Hit<'_>, effect: &Effect) -> bool {
        let pattern = allow.rule.and_then(|rule| rule.text.as_deref());
        if pattern.is_some_and(|it| it.contains('*') && refspecs::overreaches(it, effect)) {
            return true;
        }
        // A policy of text patterns has no other rule to stop these, so none of its allows covers them.
        if file.is_textual() {
            let is_protected_push = effect.kind() == Kind::Push && self.is_on_protected_branch();
            return is_drastic(effect) || is_protected_push;
        }
        let Some(rule) = allow.rule else { return false };
        let Some(pattern) = &rule.text else { return false };
        !rule.selects_effects()
            && pattern.contains('*')
            && is_drastic(effect)
            && !self.names_the_danger(pattern)
    }

    fn is_on_protected_branch(&self) -> bool {
        self.plan.signals.iter().any(|signal| match signal {
            Signal::Branch(name) => PROTECTED_BRANCHES.contains(&name.as_str()),
            _ => false,
        })
    }

    /// Whether a pattern spells out a destructive flag or a production target of the plan.
    fn names_the_danger(&self, pattern: &str) -> bool {
        let pattern = pattern.to_lowercase();
        self.plan.signals.iter().any(|signal| match signal {
            Signal::DestructiveFlag(word) | Signal::Production(word) => {
                pattern.contains(&word.to_lowercase())
            }
            _ => false,
        })
    }
}

/// Whether an effect changes production, or destroys by force or destroys more than a file.
fn is_drastic(effect: &Effect) -> bool {
    let is_plain_file_loss =
        effect.target().is_some() && effect.manner.is_disjoint(Manner::Forced | Manner::Sweeping);
    let is_a_loss = destroys(effect) && !effect.manner.contains(Manner::Lossless);
    effect.manner.contains(Manner::Production) || (is_a_loss && !is_plain_file_loss)
}

/// The indices of the rules that object to what a `git rm` removes.
fn against_restorable_deletes(
    file: &PolicyFile,
    step: &Step,
    anchors: &Anchors,
) -> BTreeSet<usize> {
    let mut indices = BTreeSet::new();
    for delete in &step.restorable_deletes {
        indices.extend(first_by_effect(&file.rules, step, delete, anchors));
    }
    indices.retain(|&index| match file.rules[index].action {
        Action::Allow => false,
        // An older copy of the starter asks about every delete, and never meant `git rm` by that.
        Action::Ask => !PolicyFile::is_in_some_preset(&file.rules[index]),
        Action::Deny => true,
    });
    indices
}

/// The index of the first rule that matches with no look at the text.
///
/// Rules that select only by `match_path` are not ordered: among them the severest wins, and a deny
/// among them also beats an earlier rule of any other kind.
fn first_by_effect(
    rules: &[Arc<Rule>],
    step: &Step,
    effect: &Effect,
    anchors: &Anchors,
) -> Option<usize> {
    let first = rules.iter().position(|rule| rule.matches_without_text(step, effect, anchors))?;
    let mut winner = first;
    for (index, rule) in rules.iter().enumerate().skip(first + 1) {
        if rule.selects_effects() || rule.action <= rules[winner].action {
            continue;
        }
        let may_overtake = rule.action == Action::Deny || !rules[first].selects_effects();
        if may_overtake && rule.matches_without_text(step, effect, anchors) {
            winner = index;
        }
    }
    Some(winner)
}
