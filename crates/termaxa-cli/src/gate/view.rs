//! How the gate sees the caller's files: for itself, or as a supervisor through the agent's side.

use std::cell::LazyCell;
use std::path::Path;
use std::time::Instant;

use termaxa_harness::supervisor::{Client, PreviewLimits};
use termaxa_parse::{Content, Plan, World};
use termaxa_preview::{Access, Budget, Impact, ImpactSummary, Machine};

use super::Gate;
use super::past::Recollection;

pub(super) enum View<'a> {
    Local(Box<Machine<'a>>),
    Remote(&'a dyn Client<ImpactSummary>),
}

impl Gate<'_> {
    pub(super) fn view(&self) -> View<'_> {
        match &self.context.remote {
            None => {
                let machine = self.context.machine().with_ownership(self.authorship());
                let past = Recollection::new(self.context, self.session());
                View::Local(Box::new(machine.with_past(past)))
            }
            Some(remote) => {
                self.send_authorship();
                View::Remote(remote.client.as_ref())
            }
        }
    }

    /// Says whether a file is this session's own. Nothing is opened before the first question.
    pub(super) fn authorship(&self) -> impl Fn(&Path) -> Option<Content> {
        let ledger = LazyCell::new(|| {
            let session = self.session()?;
            let state = self.context.known_state().ok().flatten()?;
            let store = self.context.store(&state).ok()?;
            Some(store.authorship(session))
        });
        move |path| {
            let content_of = ledger.as_ref()?;
            content_of(path)
        }
    }

    /// Tells a supervised agent's side which files are this session's own. If that fails they count
    /// as the user's, which errs towards asking.
    fn send_authorship(&self) {
        if let Some(session) = self.session()
            && let Ok(store) = self.open_store()
        {
            _ = store.lend_authorship(session);
        }
    }
}

impl View<'_> {
    pub(super) fn world(&self) -> &dyn World {
        match self {
            Self::Local(machine) => machine.as_ref(),
            Self::Remote(client) => client.world(),
        }
    }

    /// A supervisor never loads a dump, so under one no verdict is eased for having a dump.
    pub(super) fn weigh_databases(&self, plan: &mut Plan, budget: &Budget) {
        if let Self::Local(machine) = self {
            termaxa_preview::weigh_databases(plan, machine, budget);
        }
    }

    /// The impact, if it is worked out in this process, and its summary.
    pub(super) fn preview(
        &self,
        plan: &Plan,
        budget: &Budget,
        access: Access,
    ) -> (Option<Impact>, ImpactSummary) {
        match self {
            Self::Local(machine) => {
                let impact = termaxa_preview::preview(plan, machine, budget, access);
                let summary = ImpactSummary::of(&impact);
                (Some(impact), summary)
            }
            Self::Remote(client) => (None, remote_preview(*client, budget, access)),
        }
    }
}

fn remote_preview(
    client: &dyn Client<ImpactSummary>,
    budget: &Budget,
    access: Access,
) -> ImpactSummary {
    let limits = PreviewLimits {
        may_run: matches!(access, Access::Live(_)),
        files: budget.files,
        bytes: budget.bytes,
        time: budget.deadline.saturating_duration_since(Instant::now()),
    };
    match client.preview(&limits) {
        Ok(summary) => summary,
        Err(cause) => ImpactSummary::unknown(format!("the agent's side gave no preview ({cause})")),
    }
}
