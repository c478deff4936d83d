//! Which project an event belongs to.
//!
//! The end of a call must find the backup that its start left. But a shell may have moved to another
//! project by then, and an editor with several open may not say where the call ran.

use std::path::{Path, PathBuf};

use termaxa_audit::Home;
use termaxa_harness::{Event, GateRequest};
use termaxa_parse::Step;

use super::insurance::call_key;
use super::{Gate, Judgement};
use crate::context::Context;
use crate::failure::Failure;

/// The programs that leave a shell in another directory.
const DIRECTORY_CHANGERS: [&str; 3] = ["cd", "pushd", "popd"];

/// The context in which to answer `request`.
pub(crate) fn context_of(request: &GateRequest) -> Context {
    if let Some(cwd) = where_it_began(request) {
        return Context::for_agent(&cwd, request.project_dir.as_deref());
    }
    if let Event::After(call, _) = &request.event {
        for root in &request.other_roots {
            let context = Context::for_agent(root, None);
            if Gate::new(&context, call, &request.caller).has_waiting_backup() {
                return context;
            }
        }
    }
    Context::for_agent(&request.cwd, request.project_dir.as_deref())
}

/// For the end of a call that may have left its project, the directory in which it began.
fn where_it_began(request: &GateRequest) -> Option<PathBuf> {
    let Event::After(call, _) = &request.event else { return None };
    let key = call_key(&request.caller, &call.to_string());
    Home::locate().ok()?.take_departure(&key).ok()?
}

impl Gate<'_> {
    /// Notes where the call begins, if the agent may report its end from another project.
    pub(super) fn note_departure(&self, judgement: &Judgement) -> Result<(), Failure> {
        if self.context.remote.is_some() || !self.may_end_elsewhere(judgement) {
            return Ok(());
        }
        Ok(self.context.home()?.note_departure(&self.call_key(), &self.context.cwd)?)
    }

    fn may_end_elsewhere(&self, judgement: &Judgement) -> bool {
        let steps = &judgement.plan.steps;
        let last_program = steps.last().and_then(|step| step.program.as_deref());
        if last_program.is_some_and(|program| DIRECTORY_CHANGERS.contains(&program)) {
            return true;
        }
        steps.iter().any(|step| self.may_run_in_another_project(step, judgement))
    }

    fn may_run_in_another_project(&self, step: &Step, judgement: &Judgement) -> bool {
        let Some(directory) = step.directory.known().map(Path::new) else { return true };
        // Where nothing marks the project's top, any directory is a project of its own.
        let is_marked = self.context.trusted.is_some() && !judgement.reaches_other_projects;
        match self.context.root() {
            Some(root) if is_marked => !directory.starts_with(root),
            _ => directory != self.context.cwd,
        }
    }

    fn has_waiting_backup(&self) -> bool {
        let Ok(Some(state)) = self.context.known_state() else { return false };
        self.context.store(&state).is_ok_and(|store| store.awaits_call(&self.call_key()))
    }
}
