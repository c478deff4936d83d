//! What happens to infrastructure.

use serde::Serialize;

use super::Recoverability;

/// What `terraform apply` would do, by its plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ApplyImpact {
    /// `terraform` or `tofu`.
    pub program: String,
    /// The configuration's directory.
    pub directory: String,
    /// The plan, unless there is a reason why it was not read.
    pub plan: Option<InfraPlan>,
    /// That reason.
    pub unplanned: Option<String>,
    /// The local state file that is saved. A remote state is not.
    pub state: Option<String>,
}

/// The resources that a plan changes, by address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InfraPlan {
    /// Those that come into being.
    pub created: Vec<String>,
    /// Those that change in place.
    pub updated: Vec<String>,
    /// Those that are destroyed and created anew.
    pub replaced: Vec<String>,
    /// Those that are destroyed.
    pub destroyed: Vec<String>,
}

impl ApplyImpact {
    /// Whether there is a way back. A saved state brings back no resource.
    pub fn recoverability(&self) -> Recoverability {
        let Some(plan) = &self.plan else { return Recoverability::Unknown };
        if plan.updated.is_empty() && plan.replaced.is_empty() && plan.destroyed.is_empty() {
            Recoverability::NothingToLose
        } else {
            Recoverability::Uninsurable
        }
    }
}
