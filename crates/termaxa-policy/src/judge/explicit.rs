//! When an allow may be explicit.
//!
//! Some agents skip their own prompt on an explicit allow, which turns "the gate has no objection"
//! into "the user approves". So it is kept for what the user's own `match` rule names, and for plain
//! looks at the project.

use termaxa_parse::{Action, Effect, Kind, Place, Plan, Step, Via};

use super::hit::Hit;
use crate::harm::place_of;

pub(super) fn may_skip_prompt(hit: Hit<'_>, effect: &Effect, is_a_plain_look: bool) -> bool {
    if hit.action != Action::Allow {
        return false;
    }
    if hit.is_by_text() {
        return true;
    }
    only_reads_the_project(effect) && is_a_plain_look
}

/// Whether a step only looks, in words that are all understood. This reads every argument, so it
/// is worked out once for the step and not for each of its effects.
pub(super) fn is_a_plain_look(plan: &Plan, step: usize) -> bool {
    is_plainly_written(&plan.steps[step]) && plan.only_inspects(step)
}

fn only_reads_the_project(effect: &Effect) -> bool {
    matches!(effect.kind(), Kind::Nothing | Kind::Read)
        && matches!(place_of(effect), None | Some(Place::Project | Place::WholeProject))
        && (effect.via - Via::Wrapper).is_empty()
}

/// Whether every word of a step is known, and its program goes by its usual name.
fn is_plainly_written(step: &Step) -> bool {
    step.words.iter().all(|word| word.known().is_some())
        && step.words.first().is_none_or(|program| program.known() == step.program.as_deref())
}
