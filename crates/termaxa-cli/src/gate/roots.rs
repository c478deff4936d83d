//! Which project an event belongs to, in an editor that has several open.

use termaxa_harness::{Event, GateRequest};

use super::Gate;
use super::other_projects::where_it_began;
use crate::context::Context;

/// The end of a call may not say where it ran. It then belongs where its backup is waiting.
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

impl Gate<'_> {
    fn has_waiting_backup(&self) -> bool {
        let Ok(Some(state)) = self.context.known_state() else { return false };
        self.context.store(&state).is_ok_and(|store| store.awaits_call(&self.call_key()))
    }
}
