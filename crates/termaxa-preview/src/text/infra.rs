//! Terraform's plans in words.

use super::{Section, some_of};
use crate::{ApplyImpact, InfraPlan};

pub(super) fn section(apply: &ApplyImpact) -> Section {
    let mut section = Section::new(format!("{} impact", apply.program));
    section.row("directory", &apply.directory);
    if let Some(plan) = &apply.plan {
        section.row("plan", counts(plan));
        section.list("destroys", plan.destroyed.iter().cloned());
        section.list("replaces", plan.replaced.iter().cloned());
    }
    if let Some(reason) = &apply.unplanned {
        section.warn("plan", format!("not read: {reason}"));
    }
    let insurance = match &apply.state {
        Some(state) => format!("save {state}; that restores the state, NOT the resources"),
        None => "nothing is copied: there is no local state file".to_owned(),
    };
    section.warn("insurance", insurance);
    section
}

pub(super) fn summary(apply: &ApplyImpact) -> Option<String> {
    let plan = apply.plan.as_ref()?;
    let mut summary = format!("{} apply: {}", apply.program, counts(plan));
    let lost: Vec<String> = plan.destroyed.iter().chain(&plan.replaced).cloned().collect();
    if !lost.is_empty() {
        summary += &format!(" ({})", some_of(lost, ", "));
    }
    Some(summary)
}

/// As Terraform counts: a replacement is both added and destroyed.
fn counts(plan: &InfraPlan) -> String {
    let added = plan.created.len() + plan.replaced.len();
    let destroyed = plan.destroyed.len() + plan.replaced.len();
    format!("{added} to add, {} to change, {destroyed} to destroy", plan.updated.len())
}
