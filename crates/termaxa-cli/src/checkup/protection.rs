//! Says in a few lines what is protected in a project, and what is not.

use termaxa_harness::Agent;
use termaxa_harness::wiring::Finding;
use termaxa_policy::Mode;

use crate::context::Context;

/// What holds in the project, given the agents that are `gated` there.
pub fn protection(context: &Context, gated: &[Agent]) -> Vec<Finding> {
    if gated.is_empty() {
        return vec![Finding::note("nothing is protected here until an agent is gated")];
    }
    let names: Vec<_> = gated.iter().map(Agent::to_string).collect();
    let what = match (context.root(), context.checkout()) {
        (None, _) => "the files that a call names",
        (Some(_), None) => "this project's files and local databases",
        (Some(_), Some(_)) => "this project's files, git state and local databases",
    };
    let how = match context.mode() {
        Mode::Observe => "backed up before a change; only disasters are stopped",
        _ => "backed up before a change; a loss is asked about or refused",
    };
    let mut findings = vec![
        Finding::ok(format!("protected from {}: {what} are {how}", names.join(", "))),
        Finding::note(
            "not protected: what you or any other agent runs; remote systems, which have no backup; \
             and what a build or an unknown program does outside the project",
        ),
    ];
    let excluded = &context.policy.settings().checkpoint.exclude;
    if !excluded.is_empty() {
        findings.push(Finding::note(format!("left out of checkpoints: {}", excluded.join(", "))));
    }
    findings
}
