//! Whether the agent that was asked is still running.

use std::time::Duration;

use rustix::process::{Pid, getpgrp, getppid, test_kill_process, test_kill_process_group};
use serde::{Deserialize, Serialize};

use super::HOOK_TIME;

/// The hook's parent and its process group. Either may be the agent's, or may end with the hook.
#[derive(Serialize, Deserialize)]
pub(super) struct Agent {
    parent: Option<i32>,
    group: Option<i32>,
}

impl Agent {
    pub(super) fn above_this_process() -> Self {
        Self { parent: getppid().map(Pid::as_raw_pid), group: Some(getpgrp().as_raw_pid()) }
    }

    /// Whether the agent may still be running, when the hook ended `waited` ago.
    pub(super) fn is_alive(&mut self, waited: Duration) -> bool {
        let parent = self.parent.and_then(Pid::from_raw);
        let group = self.group.and_then(Pid::from_raw);
        let has_lost_parent = parent.is_some_and(|parent| test_kill_process(parent).is_err());
        let has_lost_group = group.is_some_and(|group| test_kill_process_group(group).is_err());
        if waited > HOOK_TIME {
            return !has_lost_parent && !has_lost_group;
        }
        // What ends this soon was only there to start the hook, so it tells nothing of the agent.
        if has_lost_parent {
            self.parent = None;
        }
        if has_lost_group {
            self.group = None;
        }
        true
    }
}
