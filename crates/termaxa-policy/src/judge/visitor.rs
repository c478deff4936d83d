//! A project's denies, for a call that reaches into it from elsewhere.

use std::path::Path;

use termaxa_parse::{Action, Effect, Kind, Location, Manner, Plan, Step};

use crate::harm::target_of;
use crate::{DecidedBy, Policy, Verdict};

impl Policy {
    /// What this policy refuses of the effects that fall in `folder`, its project. It has no say in
    /// the rest of the plan, and its asks are for those who work there.
    ///
    /// Read `plan` with `folder` as the project, so that places mean what its rules take them to.
    pub fn judge_visit(&self, plan: &Plan, folder: &Path) -> Verdict {
        let mut verdict = self.judge(plan);
        verdict.is_explicit_allow = false;
        verdict.rulings.retain(|ruling| {
            // Grants say what an agent that starts there may do, and protect nothing in particular.
            let is_a_deny =
                ruling.action == Action::Deny && ruling.decided_by != DecidedBy::Capability;
            is_a_deny
                && ruling.subject(plan).is_some_and(|(step, effect)| falls_in(folder, step, effect))
        });
        verdict
    }
}

/// Where an effect happens: at its path, or else in the directory of its step.
pub fn site_of<'p>(step: &'p Step, effect: &'p Effect) -> Option<&'p Path> {
    let Some(target) = target_of(effect) else { return step.works_in().known().map(Path::new) };
    match &target.location {
        Location::Exact(path) | Location::Within(path) => Some(path),
        _ => None,
    }
}

/// Whether an effect also destroys all that lies below its site.
pub fn takes_a_tree(effect: &Effect) -> bool {
    effect.kind() == Kind::Delete && effect.manner.contains(Manner::Recursive)
}

fn falls_in(folder: &Path, step: &Step, effect: &Effect) -> bool {
    let Some(site) = site_of(step, effect) else { return false };
    site.starts_with(folder) || (takes_a_tree(effect) && folder.starts_with(site))
}
