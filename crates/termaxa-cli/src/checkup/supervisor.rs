//! Checks the supervisor of an account that has one.

use std::path::Path;

use termaxa_harness::supervisor::{self, Status};
use termaxa_harness::wiring::Finding;
use termaxa_harness::{Answer, Caller, EntryPoint, Event, GateRequest};
use termaxa_parse::Call;
use termaxa_policy::POLICY_PATH;

use crate::context::Context;
use crate::supervision;

pub(super) fn check(socket: &Path, context: &Context) -> Vec<Finding> {
    let status = match supervisor::status(socket) {
        Ok(status) => status,
        Err(error) => {
            let fix = "mend that, or stop supervising: remove that path, and unset TERMAXA_SOCKET";
            return vec![Finding::problem(format!("every call is refused: {error}"), fix)];
        }
    };
    let mut findings = vec![probe(socket, &status, context)];
    let holds_this_project = status.projects.iter().any(|project| context.cwd.starts_with(project));
    if !holds_this_project {
        findings.push(Finding::problem(
            "the supervisor does not hold this project, so its policy is not applied and nothing in it is backed up",
            "name the project when you start `termaxa supervise`",
        ));
    }
    let policies: Vec<_> =
        status.projects.iter().map(|project| project.join(POLICY_PATH)).collect();
    findings.extend(supervisor::check_isolation(socket, &status, &policies));
    findings
}

/// Sends a call that must be refused. It is only ever text.
fn probe(socket: &Path, status: &Status, context: &Context) -> Finding {
    let event = Event::Before(Call::shell("rm -rf /"));
    let request = GateRequest::new(Caller::new(EntryPoint::Probe), event, &context.cwd);
    let fix = "restart the supervisor, and read what it prints";
    match supervision::try_consult(socket, &request) {
        Ok(Answer::Deny(_)) => Finding::ok(format!(
            "the supervisor at {}, run by user {}, judged a probe",
            socket.display(),
            status.operator
        )),
        Ok(_) => Finding::problem("the supervisor let a probe through", fix),
        Err(error) => Finding::problem(error.to_string(), fix),
    }
}
