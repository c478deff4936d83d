//! What `termaxa doctor` looks at. Nothing here writes, and a section that fails hides no other.

mod machine;
mod overview;
mod policy;
mod protection;
mod record;
#[cfg(unix)]
mod supervisor;

pub use overview::{ProjectHealth, Standing, overview};
pub use protection::protection;
use serde::Serialize;
use termaxa_harness::wiring::{Finding, Level};
use termaxa_harness::{Agent, Caller, EntryPoint};

use crate::context::Context;
use crate::failure::Failure;

const PROGRAM: &str = "Program";

/// All that was found in one project.
pub struct Checkup {
    /// The findings, by subject.
    pub sections: Vec<Section>,
    /// The agents whose hooks fire there.
    pub gated: Vec<Agent>,
}

/// The findings on one subject.
#[derive(Serialize)]
pub struct Section {
    /// Its heading.
    pub name: &'static str,
    /// What was found, good and bad.
    pub findings: Vec<Finding>,
}

impl Section {
    /// A check that could not be made becomes a finding itself.
    fn new(name: &'static str, findings: Result<Vec<Finding>, Failure>) -> Self {
        let findings = findings.unwrap_or_else(|failure| {
            let fix = "mend that, then run `termaxa doctor` again";
            vec![Finding::problem(failure.to_string(), fix)]
        });
        Self { name, findings }
    }
}

/// Makes every check. If agents are `named`, those must be wired and the others are passed over.
pub fn run(context: &Context, named: Option<&[Agent]>) -> Checkup {
    let mut gated = Vec::new();
    let agents = Section::new("Agents", check_agents(context, named, &mut gated));
    let mut sections = Vec::new();
    #[cfg(unix)]
    if let Some(socket) = crate::supervision::socket() {
        sections.push(Section::new("Supervisor", Ok(supervisor::check(&socket, context))));
        // An account that never accepted the policy has neither it nor the record: the operator has.
        if context.trusted.is_none() {
            sections.push(agents);
            return Checkup { sections, gated };
        }
    }
    sections.extend([
        Section::new(PROGRAM, machine::check_program(context)),
        Section::new("Policy", Ok(policy::check(context))),
        agents,
        Section::new("Record", record::check(context)),
        Section::new("Tools", Ok(machine::check_tools())),
        Section::new("Protection", Ok(protection(context, &gated))),
    ]);
    Checkup { sections, gated }
}

/// Adds each agent whose hook fires to `gated`.
fn check_agents(
    context: &Context,
    named: Option<&[Agent]>,
    gated: &mut Vec<Agent>,
) -> Result<Vec<Finding>, Failure> {
    let wiring = context.wiring()?;
    let mut reports = Vec::new();
    if let Some(named) = named {
        reports.extend(named.iter().map(|&agent| (agent, wiring.examine_required(agent))));
    } else {
        let (own, others): (Vec<Agent>, Vec<Agent>) =
            Agent::ALL.iter().partition(|&&agent| wiring.is_users(agent));
        reports.extend(own.into_iter().map(|agent| (agent, wiring.examine(agent))));
        // A team's project is also set up for agents that only the teammates have.
        if !reports.iter().any(|(_, health)| health.is_gated) {
            reports.extend(others.into_iter().map(|agent| (agent, wiring.examine(agent))));
        }
    }
    let mut findings = Vec::new();
    for (agent, health) in reports {
        if health.is_gated {
            gated.push(agent);
        }
        findings.extend(health.findings);
    }
    if gated.is_empty() && findings.iter().all(|finding| finding.level < Level::Problem) {
        findings.push(check_for_no_hook(context));
    }
    Ok(findings)
}

fn check_for_no_hook(context: &Context) -> Finding {
    if Caller::new(EntryPoint::Check).wrap_session.is_some() {
        return Finding::ok("no agent has a hook, but `termaxa wrap` gates the shells of this run");
    }
    let fix = match context.project_to_wire() {
        Some(_) => "name yours, as in `termaxa init --claude-code`",
        None => "run this in a project, or see them all with `termaxa doctor --all`",
    };
    Finding::problem("no agent is gated here", fix)
}
