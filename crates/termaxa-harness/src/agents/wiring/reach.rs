//! Where a hook entry has work to do.

use std::fmt;

use crate::Agent;

/// What an entry tells the gate about itself, as in `termaxa hook --wired codex`.
///
/// A project's entry and its backstop say the same, since most agents run identical entries once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The projects that were initialised for this agent, or that hold its hook.
    ProjectsOf(Agent),
    /// Every folder.
    Everywhere,
}

impl Reach {
    /// The option of `termaxa hook` that takes it.
    pub const OPTION: &str = "--wired";
    /// The variable that stands in for the option where the binary may be too old to know that.
    pub const VARIABLE: &str = "TERMAXA_WIRED";

    /// The reach of this name. One that is not known must not switch the gate off.
    pub fn named(name: &str) -> Self {
        match Agent::ALL.iter().find(|agent| agent.id() == name) {
            Some(&agent) => Self::ProjectsOf(agent),
            None => Self::Everywhere,
        }
    }

    /// Whether `text` holds an entry or a bridge with this reach.
    pub(super) fn is_named_in(self, text: &str) -> bool {
        text.contains(&format!("{} {self}", Self::OPTION))
            || text.contains(&super::bridge::reach_line(self))
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ProjectsOf(agent) => f.write_str(agent.id()),
            Self::Everywhere => f.write_str("everywhere"),
        }
    }
}
