//! The ways to the gate that Unix adds: shims, a supervisor and a sandbox.

pub(crate) mod checks;
pub(crate) mod setup;
pub(crate) mod shell;
pub(crate) mod supervising;
mod witness;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use termaxa_audit::Home;
use termaxa_harness::sandbox::{Grants, Sandbox};
use termaxa_harness::wrap::Relay;
use termaxa_harness::{Agent, supervisor};
pub(crate) use witness::consult;

use crate::failure::Failure;
use crate::site::Site;

/// The supervisor's socket, if this account must consult one.
pub(crate) fn supervisor_socket() -> Option<PathBuf> {
    supervisor::configured(Home::locate().ok().as_ref().map(Home::path))
}

/// The sandbox around a site's project, with what its policy grants.
pub(crate) fn sandbox(site: &Site, agent: Option<Agent>) -> Result<Sandbox, Failure> {
    site.require_accepted_policy()?;
    // The state must exist, to be kept out.
    site.home()?.folder("run")?;
    let granted = site.policy.sandbox();
    let grants = Grants { read: &granted.read, write: &granted.write };
    Ok(Sandbox::new(&site.layout, site.home()?.path(), agent, grants)?)
}

/// Runs `program` to its end, and passes signals on to it.
pub(crate) fn attend(
    program: &mut Command,
    sandbox: Option<&Sandbox>,
) -> Result<ExitStatus, Failure> {
    let relay = Relay::new()?;
    let child = match sandbox {
        Some(sandbox) => sandbox.spawn(program)?,
        None => program.spawn().map_err(|error| Failure::cannot_start(program, &error))?,
    };
    Ok(relay.wait(child)?)
}

/// The user id of an account that is given by name or by number.
pub(crate) fn user_id(account: &str) -> Result<u32, Failure> {
    let by_name = || {
        let id =
            Command::new(Path::new("/usr/bin/id")).args(["-u", "--", account]).output().ok()?;
        String::from_utf8(id.stdout).ok()?.trim().parse().ok()
    };
    account.parse().ok().or_else(by_name).ok_or_else(|| {
        Failure::new(format!(
            "there is no account `{account}`. `termaxa init --supervised` shows how to make one."
        ))
    })
}
