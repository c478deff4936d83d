//! Codex CLI. It takes anything but a deny for a broken hook, and then runs the call.

use std::path::PathBuf;

use super::{Reading, claude, common, number_after};
use crate::agents::json::Object;
use crate::answer::Decision;
use crate::{Agent, Receipt, Reply};

/// Session events have no turn, and differ from Claude Code's only in the transcript's name.
pub(super) fn wrote(payload: &Object<'_>) -> bool {
    let is_rollout = |path: String| {
        path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rollout-"))
    };
    payload.has("turn_id") || payload.string("transcript_path").is_some_and(is_rollout)
}

pub(super) fn read(payload: &Object<'_>, event: &str) -> Reading {
    let mut request = common(Agent::Codex, payload);
    request.project_dir = payload.first(&["workspace_cwd"]).map(PathBuf::from);
    claude::read_event(request, payload, event, || Receipt::new(patch_status(payload), false))
}

/// Only a patch reports its status. A command's response is nothing but its output.
fn patch_status(payload: &Object<'_>) -> Option<i32> {
    payload.string("tool_name").filter(|tool| tool == "apply_patch")?;
    number_after(payload.string("tool_response")?.lines().next()?, "Exit code: ")
}

pub(super) fn decide(decision: Decision, reason: &str) -> Reply {
    match decision {
        Decision::Allow => Reply::default(),
        Decision::Ask | Decision::Deny => {
            Reply::json(&claude::decision_body(Decision::Deny, reason))
        }
    }
}
