//! What has been read so far, for the programs whose meaning depends on it.

use super::Reader;
use crate::{Act, Cause, Effect, Step};

/// How far back a program looks, which keeps a long script linear.
const RECENT: usize = 64;

impl Reader<'_> {
    /// The last few steps, newest first.
    pub(crate) fn recent_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().rev().take(RECENT)
    }

    /// What all steps have been found to do, newest first.
    pub(crate) fn all_effects(&self) -> impl Iterator<Item = &Effect> {
        self.steps.iter().rev().flat_map(|step| &step.effects)
    }

    /// The current step, and then each that led to it.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Step> {
        let current = self.current.map(|index| &self.steps[index]);
        std::iter::successors(current, |step| Some(&self.steps[step.parent?.0]))
    }

    pub(crate) fn steps_read(&self) -> usize {
        self.steps.len()
    }

    /// What the current step has been found to do.
    pub(crate) fn effects_so_far(&self) -> &[Effect] {
        self.current.map_or(&[], |index| &self.steps[index].effects)
    }

    /// Reads the current step in one more way. Of its effects, the new ones that `counts` are kept.
    pub(crate) fn read_alternative(
        &mut self,
        read: impl FnOnce(&mut Self),
        counts: impl Fn(&Effect) -> bool,
    ) {
        let Some(index) = self.current else { return };
        let stdout = self.stdout.clone();
        let known = self.steps[index].effects.len();
        self.revising(|reader| reader.scoped(read), |effect| counts(effect));
        self.stdout = stdout;

        let effects = &mut self.steps[index].effects;
        let added = effects.split_off(known);
        let comparisons = added.len() * effects.len();
        for effect in added {
            let is_limit = matches!(effect.act, Act::Unknown { cause: Cause::Limit(_) });
            if is_limit || (counts(&effect) && !effects[..known].contains(&effect)) {
                effects.push(effect);
            }
        }
        self.spend(comparisons);
    }

    /// Whether the current step was started by the same command in the same directory.
    pub(crate) fn is_recursing(&self) -> bool {
        let Some(index) = self.current else { return false };
        let current = &self.steps[index];
        let mut step = current;
        while let Some((parent, _)) = step.parent {
            step = &self.steps[parent];
            if step.words == current.words && step.directory == current.directory {
                return true;
            }
        }
        false
    }

    /// Reads, and then passes each effect of the new steps to `keep`.
    /// That may change the effect, or drop it by giving `false`.
    pub(crate) fn revising(
        &mut self,
        read: impl FnOnce(&mut Self),
        mut keep: impl FnMut(&mut Effect) -> bool,
    ) {
        let first = self.steps.len();
        read(self);
        for step in &mut self.steps[first..] {
            let Some(via) = step.effects.first().map(|effect| effect.via) else { continue };
            step.effects.retain_mut(&mut keep);
            if step.effects.is_empty() {
                step.effects.push(Effect { act: Act::Nothing, manner: self.scope.manner, via });
            }
        }
    }
}
