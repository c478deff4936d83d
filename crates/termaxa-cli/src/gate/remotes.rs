//! Notes a project's remotes around each call, so that one which an agent added is never taken for
//! the user's.

use termaxa_audit::Project;
use termaxa_harness::EntryPoint;
use termaxa_parse::{Act, Effect, FileOp, GitOp, Place};
use termaxa_preview::Machine;

use super::{Gate, Judgement};
use crate::failure::Failure;

impl Gate<'_> {
    /// Notes which remotes the project has before a call that has a backup, and so may change them.
    pub(super) fn note_remotes_before(
        &self,
        state: &Project,
        judgement: &Judgement,
    ) -> Result<(), Failure> {
        if judgement.backup.is_none() || !self.may_run(judgement) {
            return Ok(());
        }
        let origins = state.remote_origins();
        let edits_remotes = judgement.plan.effects().any(edits_git_settings);
        if edits_remotes || self.call.runs_a_program() {
            let Some(addresses) = self.remotes_of_agents_project() else { return Ok(()) };
            origins.note_before_call(&addresses)?;
        }
        if edits_remotes {
            origins.await_a_change()?;
        }
        Ok(())
    }

    /// Notes which remotes it has after a command that changed something.
    pub(super) fn note_remotes_after(&self, state: &Project) -> Result<(), Failure> {
        if self.call.runs_a_program()
            && let Some(addresses) = self.remotes_of_agents_project()
        {
            state.remote_origins().note_after_call(&addresses)?;
        }
        Ok(())
    }

    /// `None` for a person's own command, and in a supervisor, which opens none of the agent's files.
    fn remotes_of_agents_project(&self) -> Option<Vec<String>> {
        if self.caller.entry_point == EntryPoint::Terminal || self.context.remote.is_some() {
            return None;
        }
        Some(Machine::new(self.context.layout.clone()).remote_addresses())
    }
}

fn edits_git_settings(effect: &Effect) -> bool {
    match &effect.act {
        Act::Git(change) => {
            matches!(&change.op, GitOp::Local { what, .. } if what == "remote" || what == "config")
        }
        Act::File { op, target, .. } => *op != FileOp::Read && target.place == Place::Repository,
        _ => false,
    }
}
