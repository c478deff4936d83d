//! How the gate sees the machine: for itself, or, as a supervisor, only through the agent's side.

use std::io;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use termaxa_parse::{FileOp, Place, Plan, World};
use termaxa_preview::{Access, Budget, GitLoss, Impact, Machine, Recoverability};

use super::Gate;

/// A supervised caller. It answers with the agent's authority, and what it says is the agent's word.
pub(crate) trait AgentSide: World + Send + Sync {
    fn account(&self) -> u32;
    fn preview(&self, terms: &Terms) -> io::Result<Outlook>;
    fn supply(&self, question: &[u8]) -> io::Result<Vec<u8>>;
}

/// How far the agent's side should take its preview.
#[derive(Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) may_run: bool,
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    pub(crate) time: std::time::Duration,
}

/// What the gate needs to know of an impact in order to decide.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outlook {
    pub(super) summary: Option<String>,
    pub(super) recoverability: Recoverability,
    pub(super) is_empty: bool,
    /// Whether something is known to be lost, as opposed to merely checkpointed.
    pub(super) destroys: bool,
    /// Whether git would delete one of the gate's own files.
    pub(super) disarms: bool,
    pub(super) pins_a_remote: bool,
}

pub(super) enum Sight<'a> {
    Own(Machine<'a>),
    Lent(&'a dyn AgentSide),
}

impl Gate<'_> {
    pub(super) fn sight(&self) -> Sight<'_> {
        let Some(side) = self.site.agent_side.as_deref() else {
            let machine = Machine::new(self.site.layout.clone());
            return Sight::Own(machine.with_ownership(self.authorship()));
        };
        let store = self.site.state().and_then(|state| self.site.store(&state));
        if let (Ok(store), Some(session)) = (store, self.caller.session) {
            // Without the ledger, the session's own files count as precious.
            _ = store.lend_authorship(session);
        }
        Sight::Lent(side)
    }
}

impl Sight<'_> {
    pub(super) fn world(&self) -> &dyn World {
        match self {
            Self::Own(machine) => machine,
            Self::Lent(side) => *side,
        }
    }

    /// The agent's side keeps its impact, and hands over what is in it as the store asks.
    pub(super) fn preview(
        &self,
        plan: &Plan,
        budget: &Budget,
        access: Access,
    ) -> (Impact, Outlook) {
        match self {
            Self::Own(machine) => {
                let impact = termaxa_preview::preview(plan, machine, budget, access);
                let outlook = Outlook::of(&impact);
                (impact, outlook)
            }
            Self::Lent(side) => {
                let Budget { files, bytes, deadline, .. } = *budget;
                let time = deadline.saturating_duration_since(Instant::now());
                let terms =
                    Terms { may_run: matches!(access, Access::Live(_)), files, bytes, time };
                (Impact::default(), side.preview(&terms).unwrap_or_else(Outlook::unseen))
            }
        }
    }
}

impl Outlook {
    pub(crate) fn of(impact: &Impact) -> Self {
        let recoverability = impact.recoverability();
        let takes_files = impact.paths.iter().any(|path| {
            matches!(path.op, FileOp::Delete | FileOp::Replace) && path.tally.files > 0
        });
        let destroys =
            takes_files || impact.paths.is_empty() && recoverability == Recoverability::Insurable;
        let disarms = impact.paths.iter().any(|path| {
            (path.op, path.place, &path.written) == (FileOp::Delete, Place::Gate, &None)
        });
        let pins_a_remote = impact.git.iter().any(|git| matches!(git.loss, GitLoss::Remote { .. }));
        Self {
            summary: impact.summary(),
            recoverability,
            is_empty: impact.is_empty(),
            destroys,
            disarms,
            pins_a_remote,
        }
    }

    fn unseen(cause: io::Error) -> Self {
        let summary = Some(format!("the agent's side gave no preview ({cause})"));
        Self {
            summary,
            recoverability: Recoverability::Unknown,
            is_empty: false,
            destroys: true,
            disarms: false,
            pins_a_remote: false,
        }
    }
}
