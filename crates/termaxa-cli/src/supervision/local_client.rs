//! The agent's side of a supervised call. It decides nothing, and looks with the agent's authority.

use std::io;
use std::rc::Rc;
use std::time::Instant;

use termaxa_harness::supervisor::{Client, PreviewLimits};
use termaxa_harness::{Event, GateRequest};
use termaxa_insure::Supplier;
use termaxa_parse::{Action, Layout, World};
use termaxa_preview::{Access, Budget, ImpactSummary, Machine};

use crate::gate::DEADLINE;

pub(super) struct LocalClient<'a> {
    request: &'a GateRequest,
    machine: Machine<'static>,
    /// Answers the store. The machine shares it, to learn which files are the session's own.
    supplier: Rc<Supplier>,
}

impl<'a> LocalClient<'a> {
    pub(super) fn new(request: &'a GateRequest, layout: Layout) -> Self {
        let supplier = Rc::new(Supplier::new(layout.clone(), Instant::now() + DEADLINE));
        let shared = Rc::clone(&supplier);
        let machine = Machine::new(layout).with_ownership(move |path| shared.authorship(path));
        Self { request, machine, supplier }
    }
}

impl Client<ImpactSummary> for LocalClient<'_> {
    fn world(&self) -> &dyn World {
        &self.machine
    }

    fn preview(&self, limits: &PreviewLimits) -> io::Result<ImpactSummary> {
        let Event::Before(call) = &self.request.event else {
            return Err(io::Error::other("no call is about to run"));
        };
        let plan = termaxa_parse::read(call, &self.request.cwd, &self.machine);
        let budget = Budget::new(limits.files, limits.bytes, Instant::now() + limits.time);
        // The proof that a call may run cannot cross the socket, so it is made again here.
        let action = if limits.may_run { Action::Allow } else { Action::Deny };
        let access = Access::from(action.may_run());
        let impact = termaxa_preview::preview(&plan, &self.machine, &budget, access);
        let summary = ImpactSummary::of(&impact);
        self.supplier.expect(impact);
        Ok(summary)
    }

    fn answer_store(&self, question: &[u8]) -> io::Result<Vec<u8>> {
        Ok(self.supplier.reply(question))
    }
}
