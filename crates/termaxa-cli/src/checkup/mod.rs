//! What `termaxa doctor` looks at. Nothing here writes, and a section that fails hides no other.

mod machine;
mod policy;
mod record;
#[cfg(unix)]
mod supervisor;

use serde::Serialize;
use termaxa_harness::Agent;
use termaxa_harness::wiring::Finding;

use crate::context::Context;
use crate::failure::Failure;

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
pub fn run(context: &Context, named: Option<&[Agent]>) -> Vec<Section> {
    let mut sections = Vec::new();
    #[cfg(unix)]
    if let Some(socket) = crate::supervision::socket() {
        sections.push(Section::new("Supervisor", Ok(supervisor::check(&socket, context))));
        // An account that never accepted the policy has neither it nor the record: the operator has.
        if context.trusted.is_none() {
            sections.push(Section::new("Agents", check_agents(context, named)));
            return sections;
        }
    }
    sections.extend([
        Section::new("Program", machine::check_program(context)),
        Section::new("Policy", Ok(policy::check(context))),
        Section::new("Agents", check_agents(context, named)),
        Section::new("Record", record::check(context)),
        Section::new("Tools", Ok(machine::check_tools())),
    ]);
    sections
}

fn check_agents(context: &Context, named: Option<&[Agent]>) -> Result<Vec<Finding>, Failure> {
    let wiring = context.wiring()?;
    let mut findings = Vec::new();
    for &agent in named.unwrap_or(Agent::ALL) {
        if named.is_some() {
            findings.extend(wiring.examine_required(agent));
        } else {
            findings.extend(wiring.examine(agent));
        }
    }
    if findings.is_empty() {
        let fix = "name yours, as in `termaxa init --claude-code`";
        findings.push(Finding::warning("no agent is gated", fix));
    }
    Ok(findings)
}
