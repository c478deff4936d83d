//! The agent's side of a supervised call. It decides nothing, and looks with the agent's own authority.

use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use termaxa_harness::supervisor::{self, SupervisorError};
use termaxa_harness::{Answer, Event, Visit};
use termaxa_insure::Supplier;
use termaxa_parse::{Action, Layout, World};
use termaxa_preview::{Budget, Machine};

use crate::gate::{DEADLINE, Outlook, Terms};

/// The answer of the supervisor at `socket`.
pub(crate) fn consult(socket: &Path, visit: &Visit) -> Result<Answer, SupervisorError> {
    let mut visit = visit.clone();
    visit.cwd = visit.cwd.canonicalize().unwrap_or(visit.cwd);
    supervisor::consult(socket, &visit, termaxa_policy::user_layout(), |layout| {
        Witness::new(&visit, layout)
    })
}

struct Witness<'a> {
    visit: &'a Visit,
    machine: Machine<'static>,
    supplier: Rc<Supplier>,
}

impl<'a> Witness<'a> {
    fn new(visit: &'a Visit, layout: Layout) -> Self {
        let supplier = Rc::new(Supplier::new(layout.clone(), Instant::now() + DEADLINE));
        let ledger = Rc::clone(&supplier);
        let machine = Machine::new(layout).with_ownership(move |path| ledger.authorship(path));
        Self { visit, machine, supplier }
    }

    fn outlook(&self, terms: &str) -> Option<String> {
        let Event::Before(call) = &self.visit.event else { return None };
        let terms: Terms = serde_json::from_str(terms).ok()?;
        let plan = termaxa_parse::read(call, &self.visit.cwd, &self.machine);
        let budget = Budget::new(terms.files, terms.bytes, Instant::now() + terms.time);
        let access = if terms.may_run { Action::Allow } else { Action::Deny }.may_run().into();
        let impact = termaxa_preview::preview(&plan, &self.machine, &budget, access);
        let outlook = Outlook::of(&impact);
        self.supplier.expect(impact);
        serde_json::to_string(&outlook).ok()
    }
}

impl supervisor::Witness for Witness<'_> {
    fn world(&self) -> &dyn World {
        &self.machine
    }

    fn preview(&self, terms: &str) -> String {
        self.outlook(terms).unwrap_or_default()
    }

    fn supply(&self, question: &[u8]) -> Vec<u8> {
        self.supplier.reply(question)
    }
}
