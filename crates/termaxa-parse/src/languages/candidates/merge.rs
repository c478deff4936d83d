//! One plan from the readings of several shells.

use std::collections::HashMap;

use super::Fit;
use crate::{Act, Cause, Content, Effect, FileOp, Place, Plan, Via};

/// How many steps with the same words a step is compared with, so that merging stays linear.
const MAX_COMPARISONS: usize = 64;

/// Adds the steps of a shell's `reading` that `plan` does not have already.
pub(crate) fn add_reading(plan: &mut Plan, reading: Plan, fit: Fit) {
    if plan.steps.is_empty() {
        *plan = reading;
        return;
    }
    plan.sources.files.extend(reading.sources.files);
    let mut by_words: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, step) in plan.steps.iter().enumerate() {
        by_words.entry((step.words.clone(), step.directory.clone())).or_default().push(index);
    }
    // Where each step of the reading is in the plan, for the steps that it starts.
    let mut positions = Vec::new();
    for mut step in reading.steps {
        let alike = by_words.get(&(step.words.clone(), step.directory.clone()));
        let mut alike = alike.into_iter().flatten().copied().take(MAX_COMPARISONS);
        if let Some(same) = alike.find(|&index| plan.steps[index].effects == step.effects) {
            positions.push(same);
            continue;
        }
        for effect in &mut step.effects {
            if is_misfire(effect) || (fit == Fit::Foreign && !is_recognised(effect)) {
                effect.act = Act::Nothing;
            }
        }
        step.parent = step.parent.map(|(parent, via)| (positions[parent], via));
        positions.push(plan.steps.len());
        plan.steps.push(step);
    }
}

/// Whether an effect only shows that the command would fail in this shell. Where bash splits
/// `rm $both` into two paths, zsh has one that names no file, and where bash splits `git $args`
/// there is no such subcommand.
fn is_misfire(effect: &Effect) -> bool {
    match &effect.act {
        Act::File { op: FileOp::Delete | FileOp::Move, target } => {
            target.content == Some(Content::Missing)
        }
        Act::Unknown { cause: Cause::Program(name) } => name.contains(' '),
        _ => false,
    }
}

/// Whether an effect is worth keeping from a reading in a language that the text may not be in.
pub(crate) fn is_recognised(effect: &Effect) -> bool {
    match &effect.act {
        Act::Unknown { cause } => {
            matches!(cause, Cause::Limit(_)) || effect.via.contains(Via::Download)
        }
        Act::File { target, .. } => target.place != Place::Unresolved,
        _ => true,
    }
}
