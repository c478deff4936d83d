//! Whether the agent that was asked is still running, on Windows.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::HOOK_TIME;

/// Git Bash alone can put three processes between an agent and its hook.
const GENERATIONS: usize = 6;

/// The agent is the nearest of the hook's ancestors that outlives the hook.
#[derive(Serialize, Deserialize)]
pub(super) struct Agent {
    /// The nearest comes first.
    ancestors: Vec<u32>,
    /// Listing the processes is slow, so it is not done at every tick.
    last_look: Duration,
}

impl Agent {
    pub(super) fn above_this_process() -> Self {
        let parents = parents();
        let mut ancestors = Vec::new();
        let mut child = std::process::id();
        while ancestors.len() < GENERATIONS
            && let Some(&Some(parent)) = parents.get(&child)
        {
            ancestors.push(parent);
            child = parent;
        }
        Self { ancestors, last_look: Duration::ZERO }
    }

    /// Whether the agent may still be running, when the hook ended `waited` ago.
    pub(super) fn is_alive(&mut self, waited: Duration) -> bool {
        if waited < self.last_look + HOOK_TIME {
            return true;
        }
        self.last_look = waited;
        let running = parents();
        // With no list, nothing can be told. With one, a hook that has no parent has no agent.
        if running.is_empty() {
            return true;
        }
        self.ancestors.retain(|id| running.contains_key(id));
        self.ancestors.truncate(1);
        !self.ancestors.is_empty()
    }
}

/// Each running process, and its parent.
fn parents() -> HashMap<u32, Option<u32>> {
    let mut parents = HashMap::new();
    let Ok(mut system) = System::new() else { return parents };
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        false,
        ProcessRefreshKind::nothing(),
    );
    for (id, process) in system.processes() {
        parents.insert(id.as_u32(), process.parent().map(Pid::as_u32));
    }
    parents
}
