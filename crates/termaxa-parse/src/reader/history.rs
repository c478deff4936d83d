//! What has been read so far, for the programs whose meaning depends on it.

use super::Reader;
use crate::{Act, Effect, Step, Word};

/// How far back a program looks, which keeps a long script linear.
const RECENT: usize = 64;

impl Reader<'_> {
    /// The last few steps, newest first.
    pub(crate) fn recent_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().rev().take(RECENT)
    }

    pub(crate) fn steps_read(&self) -> usize {
        self.steps.len()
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

    /// Reads, and then passes each effect of the new steps to `keep`, with its step's directory.
    /// That may change the effect, or drop it by giving `false`.
    pub(crate) fn revising(
        &mut self,
        read: impl FnOnce(&mut Self),
        mut keep: impl FnMut(&Word, &mut Effect) -> bool,
    ) {
        let first = self.steps.len();
        read(self);
        for step in &mut self.steps[first..] {
            let Some(via) = step.effects.first().map(|effect| effect.via) else { continue };
            step.effects.retain_mut(|effect| keep(&step.directory, effect));
            if step.effects.is_empty() {
                step.effects.push(Effect { act: Act::Nothing, manner: self.scope.manner, via });
            }
        }
    }
}
