//! What `doctor` looks at where there is a supervisor.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Access, access};
use termaxa_harness::supervisor::{self, Status};
use termaxa_harness::wiring::Finding;
use termaxa_harness::{Answer, Door, Event, Visit};
use termaxa_parse::Call;
use termaxa_policy::POLICY_PATH;

use crate::site::Site;

/// Nothing, unless this account is supervised.
pub(crate) fn supervision(site: &Site) -> Option<Vec<Finding>> {
    let socket = super::supervisor_socket()?;
    let status = match supervisor::status(&socket) {
        Ok(status) => status,
        Err(error) => {
            let fix = "mend that, or stop supervising: remove that path, and unset TERMAXA_SOCKET";
            return Some(vec![Finding::problem(format!("every call is refused: {error}"), fix)]);
        }
    };
    let mut findings = vec![probe(&socket, &status, site)];
    if !status.projects.iter().any(|project| site.cwd.starts_with(project)) {
        findings.push(Finding::problem(
            "the supervisor does not hold this project, so its policy is not applied and nothing in it is backed up",
            "name the project when you start `termaxa supervise`",
        ));
    }
    if rustix::process::geteuid().as_raw() == status.operator {
        findings.push(Finding::note(
            "this is the operator's own account: an agent here is kept from the record only by `wrap --sandbox`",
        ));
    } else {
        findings.extend(boundary(&socket, &status));
    }
    Some(findings)
}

fn probe(socket: &Path, status: &Status, site: &Site) -> Finding {
    let visit = Visit::new(Door::Probe, Event::Before(Call::shell("rm -rf /")), &site.cwd);
    let fix = "restart the supervisor, and read what it prints";
    match super::consult(socket, &visit) {
        Ok(Answer::Deny(_)) => Finding::ok(format!(
            "the supervisor at {}, run by user {}, judged a probe",
            socket.display(),
            status.operator
        )),
        Ok(_) => Finding::problem("the supervisor let a probe through", fix),
        Err(error) => Finding::problem(error.to_string(), fix),
    }
}

/// Tries, as the agent's account, the doors that must be shut to it.
fn boundary(socket: &Path, status: &Status) -> Vec<Finding> {
    let me = rustix::process::geteuid().as_raw();
    let can = |path: &Path, how| access(path, how).is_ok();
    let can_replace = |path: &Path| {
        let is_mine = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.uid() == me);
        let is_sticky = |folder: &Path| folder.metadata().is_ok_and(|it| it.mode() & 0o1000 != 0);
        let mut steps = path.ancestors().zip(path.ancestors().skip(1));
        steps.any(|(entry, folder)| {
            is_mine(folder)
                || can(folder, Access::WRITE_OK) && (!is_sticky(folder) || is_mine(entry))
        })
    };
    let can_change = |file: &Path| can(file, Access::WRITE_OK) || can_replace(file);
    let door = |is_open: bool, what: &str, path: &Path, fix: &str| match is_open {
        true => Finding::problem(format!("this account can {what}, {}", path.display()), fix),
        false => Finding::ok(format!("this account cannot {what}")),
    };
    let (state, setup) = (&status.state, "`termaxa init --supervised` shows the set-up");
    let listening = socket.canonicalize().unwrap_or_else(|_| socket.to_owned());
    let binary = std::env::current_exe().unwrap_or_default();
    let is_state_open = can(state, Access::EXEC_OK) || can_replace(state);
    let mut findings = vec![
        door(is_state_open, "reach the record and the backups", state, "run `chmod 700` on it"),
        door(can_replace(&listening), "replace the socket", &listening, setup),
        door(can_change(&binary), "replace the gate's binary", &binary, setup),
    ];
    let policies = status.projects.iter().map(|project| project.join(POLICY_PATH));
    findings.extend(policies.filter(|it| it.exists() && can_change(it)).map(|policy| {
        let text = format!(
            "this account can change {}; the supervisor would ignore that, and then refuse to restart",
            policy.display()
        );
        Finding::warning(text, setup)
    }));
    if !socket.starts_with(supervisor::SUPERVISED) {
        let text =
            "this account could opt out, since only its own environment or home names the socket";
        findings.push(Finding::warning(text, setup));
    }
    findings
}
