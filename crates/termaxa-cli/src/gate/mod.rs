//! The one pipeline.
//!
//! ```text
//! judge     Call ─read─▶ Plan ─rules─▶ Verdict ─preview─▶ Impact ─settle─▶ Outcome
//! approve   a code, a dialog or a yes at the terminal may lift a hold
//! admit     tripwires ─▶ Backup ─settle again─▶ Record
//!           (the call runs)
//! finish    Receipt ─▶ Changes ─▶ Record
//! ```
//!
//! | Who calls | Entry point | Stages |
//! |---|---|---|
//! | a hook or a shim, here or through a supervisor | `Hook`, `Shim` | all, by way of [`answer`] |
//! | `termaxa run` | `Terminal` | all |
//! | `termaxa check`, `termaxa explain`, the doctor's probe | `Check`, `Probe` | judge |
//! | `termaxa replay` | | judge, with no preview: [`judge_replayed`] |

mod admit;
mod answer;
mod approval;
mod breaker;
mod finish;
mod handover;
mod insurance;
mod judge;
mod message;
mod neighbours;
mod notices;
mod other_projects;
mod past;
mod record;
mod remotes;
mod replayed;
#[cfg(test)]
mod tests;
mod tripwires;
mod turns;
mod unhooking;
mod uninsured;
mod view;
pub mod watcher;
mod which_project;

use std::cell::OnceCell;
use std::time::{Duration, Instant};

pub use admit::Admission;
pub use answer::answer;
pub use approval::Approval;
pub use judge::Judgement;
pub use replayed::judge_replayed;
use termaxa_harness::Caller;
use termaxa_insure::Store;
use termaxa_parse::{Call, Effect, Kind};
use termaxa_preview::Budget;
pub(crate) use which_project::context_of;

use crate::context::Context;

/// How long the gate may work on one event. Hooks are registered with 60 seconds, and an agent
/// runs the call if its hook times out.
pub const DEADLINE: Duration = Duration::from_secs(45);

/// One event of one call, on its way through the gate. Each stage is a method, in a file of its own.
pub struct Gate<'a> {
    context: &'a Context,
    call: &'a Call,
    caller: &'a Caller,
    /// The call as the record spells it.
    text: String,
    /// Every deadline counts from here.
    started: Instant,
    /// The turn's checkpoint and the call's backup share it, so that no file is read twice.
    store: OnceCell<Store>,
}

impl<'a> Gate<'a> {
    /// Starts the clock for `call`.
    pub fn new(context: &'a Context, call: &'a Call, caller: &'a Caller) -> Self {
        let text = call.to_string();
        Self { context, call, caller, text, started: Instant::now(), store: OnceCell::new() }
    }

    fn session(&self) -> Option<&'a str> {
        self.caller.session.as_deref()
    }

    fn budget(&self, deadline: Duration) -> Budget {
        self.context.budget(self.started + deadline)
    }

    /// The call, as the record, the breaker and the approvals tell it from others.
    fn identity(&self) -> termaxa_audit::CallIdentity<'_> {
        termaxa_audit::CallIdentity::new(&self.text, &self.context.cwd)
            .in_session(self.session())
            .with_id(self.caller.call_id.as_deref())
            .delivered_as(self.caller.delivery.as_deref())
    }
}

/// Whether an effect does no more than read this machine's files.
fn only_reads(effect: &Effect) -> bool {
    matches!(effect.kind(), Kind::Nothing | Kind::Read)
}
