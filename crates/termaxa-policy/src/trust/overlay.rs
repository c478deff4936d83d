//! Overlays: policy files from outside the project, which only add asks and denies.
//!
//! An administrator lays one down for the machine, and a variable names one for a shell or a job.
//! Since neither can loosen anything, it does not matter who has set the variable.

use std::path::PathBuf;
use std::{env, io};

use crate::project::is_there;
use crate::{Policy, PolicyError, PolicyFile};

/// The variable that names an overlay.
const VARIABLE: &str = "TERMAXA_POLICY_OVERLAY";

/// The overlays of this process. One that is named must be there, so it is listed even if it is not.
pub(super) fn paths() -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(administrators().filter(|path| is_there(path)));
    paths.extend(env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from));
    paths
}

fn administrators() -> Option<PathBuf> {
    let settings = if cfg!(windows) { env::var_os("ProgramData")? } else { "/etc".into() };
    Some(PathBuf::from(settings).join("termaxa").join("policy.yaml"))
}

/// `policy` under the overlays at `paths`.
pub(super) fn apply(mut policy: Policy, paths: &[PathBuf]) -> Result<Policy, PolicyError> {
    for path in paths {
        // A hook runs wherever the agent has gone, and would find another file there.
        if path.is_relative() {
            let source = io::Error::other(format!("{VARIABLE} must hold a full path"));
            return Err(PolicyError::Unreadable { path: path.clone(), source });
        }
        policy.overlays.push(PolicyFile::load(path)?.into_overlay());
    }
    Ok(policy)
}
