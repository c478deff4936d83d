//! The one pipeline. Subcommands differ only in which stages they call, and in who is asked.
//!
//! ```text
//! before   Call ─read─▶ Plan ─judge─▶ Verdict ─preview─▶ Impact ─settle─▶ Outcome ─insure─▶ Backup ─▶ Record
//! after    Receipt ─finish─▶ Changes ─▶ Record
//! ```

mod agent;
mod facts;
mod handover;
mod insurance;
mod message;
mod person;
mod record;
mod sight;
mod tripwires;

use std::path::Path;
use std::time::{Duration, Instant};

#[cfg(unix)]
pub(crate) use agent::answer;
pub(crate) use agent::consult;
pub(crate) use person::{ask_at_terminal, run_for_person};
#[cfg(unix)]
pub(crate) use sight::Terms;
pub(crate) use sight::{AgentSide, Outlook};
use termaxa_audit::Source;
use termaxa_insure::Backup;
use termaxa_parse::{Action, Call, Plan};
use termaxa_policy::{Facts, Mode, Outcome, Verdict};
use termaxa_preview::{Access, Budget, Impact};

use crate::site::{Site, mode_override};

/// Hooks are registered with 60 seconds, and one that times out passes.
pub(crate) const DEADLINE: Duration = Duration::from_secs(45);
const PREVIEW_DEADLINE: Duration = Duration::from_secs(20);

/// One call, on its way through the gate.
pub(crate) struct Gate<'a> {
    site: &'a Site,
    call: &'a Call,
    /// The call as the record spells it.
    text: String,
    caller: Caller<'a>,
    started: Instant,
}

/// Who makes a call.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) source: Source,
    pub(crate) agent: Option<&'a str>,
    pub(crate) session: Option<&'a str>,
    pub(crate) call_id: Option<&'a str>,
    pub(crate) delivery: Option<&'a str>,
    pub(crate) transcript: Option<&'a Path>,
}

/// What the gate has worked out so far.
pub(crate) struct Judgement {
    pub(crate) plan: Plan,
    pub(crate) verdict: Verdict,
    pub(crate) impact: Impact,
    pub(crate) outcome: Outcome,
    outlook: Outlook,
    facts: Facts,
    backup: Option<Backup>,
    /// What went wrong on the way, which the user must hear of even if the call passes.
    warnings: Vec<String>,
}

impl Caller<'_> {
    /// A person at the command line.
    pub(crate) fn person(source: Source) -> Self {
        Self { source, agent: None, session: None, call_id: None, delivery: None, transcript: None }
    }
}

impl<'a> Gate<'a> {
    pub(crate) fn new(site: &'a Site, call: &'a Call, caller: Caller<'a>) -> Self {
        Self { site, call, text: call.to_string(), caller, started: Instant::now() }
    }

    /// Reads, judges, previews and settles. It writes nothing.
    pub(crate) fn judge(&self) -> Judgement {
        let policy = &self.site.policy;
        let sight = self.sight();
        let plan = termaxa_parse::read(self.call, &self.site.cwd, sight.world());
        let verdict = policy.judge(&plan);

        let is_dry = self.caller.source == Source::Check;
        let mut facts = Facts::default();
        facts.mode = if is_dry { Some(Mode::Enforce) } else { mode_override() };
        if !is_dry && verdict.action() == Action::Ask {
            self.recall(&verdict, &mut facts);
        }
        let access = if is_dry {
            Access::Catalogs
        } else {
            policy.settle(&verdict, &facts).action().may_run().into()
        };
        let (impact, outlook) = sight.preview(&plan, &self.budget(PREVIEW_DEADLINE), access);

        facts.disarms = outlook.disarms;
        facts.insurability = insurance::foreseen(outlook.recoverability);
        let outcome = policy.settle(&verdict, &facts);
        Judgement {
            plan,
            verdict,
            impact,
            outcome,
            outlook,
            facts,
            backup: None,
            warnings: Vec::new(),
        }
    }

    /// Settles again, after a fact has changed.
    fn resettle(&self, judgement: &mut Judgement) {
        judgement.outcome = self.site.policy.settle(&judgement.verdict, &judgement.facts);
    }

    fn budget(&self, time: Duration) -> Budget {
        self.site.budget(self.started + time)
    }

    /// The call, as the record and the facts tell it from others.
    fn identity(&self) -> termaxa_audit::Call<'_> {
        termaxa_audit::Call::new(&self.text, &self.site.cwd)
            .in_session(self.caller.session)
            .with_id(self.caller.call_id)
            .delivered_as(self.caller.delivery)
    }
}
