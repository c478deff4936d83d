//! The way in for a program that embeds the gate's judgement.

use std::io;
use std::path::{Path, PathBuf};

use termaxa_audit::Home;
use termaxa_parse::{Call, Plan, World};

use crate::{DiskWorld, Policy, Surroundings, Verdict, policy_in_force, user_layout};

/// Judges `command` as `termaxa check` would in `folder`, by the policy in force there. Nothing is
/// run or written.
///
/// # Errors
///
/// If there is no such folder, or a policy that applies there is invalid.
pub fn check(command: &str, folder: impl AsRef<Path>) -> Result<Verdict, CheckError> {
    Ok(Checker::in_folder(folder)?.check(&Call::shell(command)))
}

/// Reads `call` as it would run in `cwd`. A relative `cwd` starts from the working directory.
pub fn read(call: &Call, cwd: &Path, world: &dyn World) -> Plan {
    if cwd.has_root() {
        return termaxa_parse::read(call, cwd, world);
    }
    let absolute = dunce::canonicalize(cwd).or_else(|_| std::path::absolute(cwd));
    termaxa_parse::read(call, absolute.as_deref().unwrap_or(cwd), world)
}

/// A folder and the policy that was in force there when this was made, for judging many calls.
#[derive(Clone, Debug)]
pub struct Checker {
    folder: PathBuf,
    world: DiskWorld,
    policy: Policy,
}

/// Why nothing can be judged in a folder.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The folder cannot be found.
    #[error("{}: cannot be opened: {source}. Name a folder that exists.", path.display())]
    #[non_exhaustive]
    Folder {
        /// The folder, as it was given.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A policy that applies there is invalid. The text names the file, the line and the mistake.
    #[error("{0}")]
    Policy(String),
}

impl Checker {
    /// Loads the policy in force in `folder`, with the trust that the `termaxa` binary gives each file.
    ///
    /// # Errors
    ///
    /// If there is no such folder, or a policy that applies there is invalid.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Self, CheckError> {
        let path = folder.as_ref();
        // The dot makes this fail for a file too.
        let folder = dunce::canonicalize(path.join("."))
            .map_err(|source| CheckError::Folder { path: path.to_owned(), source })?;
        let mut layout = user_layout();
        let state = Home::locate().ok();
        if let Some(state) = &state {
            layout
                .gate
                .push(dunce::canonicalize(state.path()).unwrap_or_else(|_| state.path().into()));
        }
        let surroundings = Surroundings::of(&folder, layout.home.as_deref());
        let choice = policy_in_force(&surroundings, state.as_ref());
        if let Some(fault) = choice.policy.fault() {
            return Err(CheckError::Policy(fault.to_owned()));
        }
        layout.project = choice.project;
        Ok(Self { folder, world: DiskWorld::new(layout), policy: choice.policy })
    }

    /// What the policy says about a command or a file tool's call.
    pub fn check(&self, call: &Call) -> Verdict {
        self.policy.judge_in(&self.read(call), &self.world)
    }

    /// What a call would do in the folder.
    pub fn read(&self, call: &Call) -> Plan {
        read(call, &self.folder, &self.world)
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }
}
