//! The policy that the user accepted: its fingerprint in the project's state, and its text in a vault.

use std::path::{Path, PathBuf};

use termaxa_audit::{Accepted, Home, Project};
use termaxa_insure::Vault;
use termaxa_policy::{Acceptance, POLICY_PATH, PolicyFile, Surroundings, Waiting};

use crate::context::Context;
use crate::failure::Failure;

/// What the state folder says of the policy that the user accepted in one project.
#[derive(Clone, Debug)]
pub struct AcceptedPolicy {
    pub(crate) accepted: Accepted,
    /// The state that holds it. For an inherited acceptance that may be an earlier folder's.
    pub(crate) state: Project,
    state_folder: PathBuf,
}

impl AcceptedPolicy {
    /// What was accepted in `folder`, one of `surroundings`. State that cannot be read accepts nothing.
    pub(crate) fn find(home: &Home, folder: &Path, surroundings: &Surroundings) -> Option<Self> {
        // Most folders above a directory are no project, and must cost no search for an older name.
        if !surroundings.is_marked(folder) && !home.has_project_at(folder) {
            return None;
        }
        if let Some(state) = home.find(Some(folder)).ok()?
            && let Some(found) = Self::held_by(state, home)
        {
            return Some(found);
        }
        let mut found = Self::held_by(home.predecessor(folder).ok()??, home)?;
        found.accepted.is_inherited = true;
        Some(found)
    }

    fn held_by(state: Project, home: &Home) -> Option<Self> {
        let accepted = state.accepted().ok()??;
        Some(Self { accepted, state, state_folder: home.path().to_owned() })
    }
}

impl Acceptance for AcceptedPolicy {
    fn fingerprint(&self) -> &str {
        &self.accepted.fingerprint
    }

    fn text(&self) -> Option<String> {
        Vault::of_policies(&self.state_folder).get(self.fingerprint()).ok()?
    }

    fn is_inherited(&self) -> bool {
        self.accepted.is_inherited
    }
}

impl Context {
    /// Makes `file` the policy of the project in `folder`, whatever its work tree holds later.
    pub fn accept_policy(&self, folder: &Path, file: &PolicyFile) -> Result<(), Failure> {
        let home = self.home()?;
        let state = home.open(Some(folder))?;
        Vault::of_policies(home.path()).set(file.fingerprint(), file.text())?;
        Ok(state.accept(file.fingerprint())?)
    }

    /// Lets go of the accepted policy, whose file the user has removed.
    pub fn accept_removal_of_policy(&self) -> Result<(), Failure> {
        match &self.trusted {
            Some(trusted) => Ok(trusted.acceptance.state.accept_removal()?),
            None => Ok(()),
        }
    }

    /// Makes sure that the accepted policy outlives its file. The first release kept only its
    /// fingerprint, and an inherited acceptance lasts only while the file is unchanged.
    pub(crate) fn secure_accepted_policy(&self) -> Result<(), Failure> {
        let Some(trusted) = &self.trusted else { return Ok(()) };
        let AcceptedPolicy { accepted, state, state_folder } = &trusted.acceptance;
        let file = self.policy.settings();
        if file.fingerprint() != accepted.fingerprint {
            return Ok(());
        }
        let vault = Vault::of_policies(state_folder);
        if !vault.has(file.fingerprint()) {
            vault.set(file.fingerprint(), file.text())?;
        }
        if accepted.is_inherited {
            self.home()?.open(state.root())?.adopt(accepted)?;
        }
        Ok(())
    }

    /// Fails if a change to the accepted policy waits. A sandbox or a supervisor reads the policy
    /// only at its start, so the user would otherwise learn too late that their edit does not apply.
    pub fn require_accepted_policy(&self) -> Result<(), Failure> {
        self.valid_policy()?;
        if self.changed_policy().is_none() {
            return Ok(());
        }
        let path = self.root().unwrap_or(&self.cwd).join(POLICY_PATH);
        Err(Failure::usage(
            format!("{} has changed or gone since you accepted it", path.display()),
            "Read it and run `termaxa policy accept`, or `termaxa init` for a new one.",
        ))
    }

    /// How the trusted file differs from what the user accepted, if it does.
    pub(crate) fn changed_policy(&self) -> Option<&Waiting> {
        let trusted = self.trusted.as_ref()?;
        self.waiting.iter().find(|waiting| waiting.path == trusted.path)
    }
}
