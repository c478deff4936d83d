//! What the state folder says that the user has accepted. The binary and embedders both ask here.

use std::path::{Path, PathBuf};

use termaxa_audit::{Accepted, Home, Project};

use super::{Acceptance, PolicyChoice, choose_policy, overlay};
use crate::{Mode, Policy, Surroundings};

/// The user's acceptance of one project's policy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AcceptedPolicy {
    /// Which text, and when.
    pub accepted: Accepted,
    /// The state that holds it. For an inherited acceptance that may be an earlier folder's.
    pub state: Project,
}

/// Chooses the policy in force by what the user has accepted and chosen in `home`, under the overlays
/// of this machine and process. Nothing is written.
pub fn policy_in_force(
    surroundings: &Surroundings,
    home: Option<&Home>,
) -> PolicyChoice<AcceptedPolicy> {
    let user_policy = home.map(user_policy_in);
    let mut choice = choose_policy(surroundings, user_policy.as_deref(), |folder| {
        AcceptedPolicy::find(home?, folder, surroundings)
    });
    choice.policy.chosen_mode = home.and_then(|home| chosen_mode(&choice, home));
    choice.overlays = overlay::paths();
    choice.policy = overlay::apply(choice.policy, &choice.overlays)
        .unwrap_or_else(|error| Policy::invalid(&error));
    choice
}

/// The user's choice for this project, or else theirs for projects that have no policy to say.
fn chosen_mode(choice: &PolicyChoice<AcceptedPolicy>, home: &Home) -> Option<Mode> {
    if let Some(trusted) = &choice.trusted {
        return Mode::named(&trusted.acceptance.state.mode_choice().get()?);
    }
    let state = home.find(choice.project.as_deref()).ok().flatten();
    if let Some(name) = state.and_then(|state| state.mode_choice().get()) {
        return Mode::named(&name);
    }
    let files = choice.policy.untrusted_files();
    let all_observe = files.len() == choice.untrusted.len()
        && files.iter().all(|file| file.mode == Mode::Observe);
    if all_observe { Mode::named(&home.mode_choice().get()?) } else { None }
}

/// Where the user's own policy is, or would be.
pub fn user_policy_in(home: &Home) -> PathBuf {
    home.path().join("user-policy.yaml")
}

impl AcceptedPolicy {
    /// What was accepted in `folder`, one of `surroundings`. State that cannot be read accepts nothing.
    fn find(home: &Home, folder: &Path, surroundings: &Surroundings) -> Option<Self> {
        // Most folders above a directory are no project, and must cost no search for an older name.
        if !surroundings.is_marked(folder) && !home.has_project_at(folder) {
            return None;
        }
        if let Some(state) = home.find(Some(folder)).ok()?
            && let Some(found) = Self::held_by(state)
        {
            return Some(found);
        }
        let mut found = Self::held_by(home.predecessor(folder).ok()??)?;
        found.accepted.is_inherited = true;
        Some(found)
    }

    fn held_by(state: Project) -> Option<Self> {
        Some(Self { accepted: state.accepted().ok()??, state })
    }
}

impl Acceptance for AcceptedPolicy {
    fn fingerprint(&self) -> &str {
        &self.accepted.fingerprint
    }

    fn text(&self) -> Option<String> {
        self.accepted.text.clone()
    }

    fn is_inherited(&self) -> bool {
        self.accepted.is_inherited
    }
}
