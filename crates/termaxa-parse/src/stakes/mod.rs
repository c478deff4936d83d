//! Marks the effects of a finished plan that look like a loss or a publication, and put nothing at stake.
//!
//! `rm` of a committed file is [`Manner::Lossless`], and a push of a feature branch is
//! [`Manner::Routine`]. Both rest on what the world holds now, so neither is given where an earlier
//! step of the same command may have changed that. Whatever is in doubt stays unmarked.

mod earlier;
mod forge;
mod git_line;
mod push;
mod removal;

use earlier::Earlier;

use crate::{Act, Effect, GitOp, Kind, Manner, Place, Plan, Via, World};

/// Each weighing may list a folder or walk commits, so a plan with more such effects gets none.
const MOST_WEIGHED: usize = 256;

pub(crate) fn mark(plan: &mut Plan, world: &dyn World) {
    let count = plan.effects().filter(|effect| is_weighed(effect)).count();
    if count == 0 || count > MOST_WEIGHED {
        return;
    }
    let mut earlier = Earlier::default();
    // A substitution is listed after the step that holds it, and runs before that step.
    for index in 0..plan.steps.len() {
        if plan.steps[index].effects.iter().any(|effect| effect.via.contains(Via::Substitution)) {
            earlier.add(plan, index, world);
        }
    }
    for index in 0..plan.steps.len() {
        earlier.add_inputs_of(&plan.steps[index]);
        for position in 0..plan.steps[index].effects.len() {
            let effect = &plan.steps[index].effects[position];
            if let Some(manner) = manner_of(plan, index, effect, &earlier, world) {
                plan.steps[index].effects[position].manner |= manner;
            }
        }
        earlier.add(plan, index, world);
    }
}

fn is_weighed(effect: &Effect) -> bool {
    match effect.target() {
        Some(target) => {
            effect.kind() == Kind::Delete && matches!(target.place, Place::Project | Place::Secret)
        }
        None => matches!(effect.kind(), Kind::GitDiscard | Kind::Push | Kind::RemoteChange),
    }
}

fn manner_of(
    plan: &Plan,
    index: usize,
    effect: &Effect,
    earlier: &Earlier,
    world: &dyn World,
) -> Option<Manner> {
    // The world says nothing of another host or a container.
    if !is_weighed(effect) || effect.via.contains(Via::Remote) {
        return None;
    }
    let step = &plan.steps[index];
    match &effect.act {
        Act::File { target, .. }
            if removal::loses_nothing(plan, index, effect, target, earlier, world) =>
        {
            Some(Manner::Lossless)
        }
        Act::Git(change) => match &change.op {
            GitOp::Discard { .. } | GitOp::Clean { .. }
                if removal::discards_nothing(step, change, earlier, world) =>
            {
                Some(Manner::Lossless)
            }
            GitOp::Push(push) if push::is_routine(step, effect, change, push, earlier, world) => {
                Some(Manner::Routine)
            }
            _ => None,
        },
        Act::Resource { .. } if forge::is_routine(step, earlier, world) => Some(Manner::Routine),
        _ => None,
    }
}
