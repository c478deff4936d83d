//! Takes a person's own command through the gate, and shows them each stage.

use std::io::{self, IsTerminal};
use std::process::ExitStatus;

use termaxa_cli::gate::{Approval, Gate, Judgement};
use termaxa_cli::{Context, Failure};
use termaxa_harness::{Caller, EntryPoint, Receipt};
use termaxa_parse::{Action, Call};

use crate::out::{BAD, GOOD, confirm, note, printable, warn};
use crate::render;

/// Previews, asks and insures, then calls `execute`. `None` if the command was not allowed to run.
pub(crate) fn run(
    context: &Context,
    call: &Call,
    execute: impl FnOnce() -> Result<ExitStatus, Failure>,
) -> Result<Option<ExitStatus>, Failure> {
    let caller = Caller::new(EntryPoint::Terminal);
    let mut gate = Gate::new(context, call, &caller);
    let mut judgement = gate.judge();
    if judgement.outcome.action() != Action::Allow {
        note!("{}", render::judgement(call, &judgement));
    }
    gate.ask_person(&mut judgement, ask_at_terminal);
    if judgement.approval == Approval::Outdated {
        note!(
            "{BAD}The targets changed while you decided.{BAD:#} Run it again to see them as they are now."
        );
    }

    let was_cleared = gate.may_run(&judgement);
    let admission = gate.admit(&mut judgement, ask_to_run_uninsured);
    let may_run = gate.may_run(&judgement);
    for warning in &judgement.warnings {
        warn(warning);
    }
    if may_run {
        announce_backup(&judgement);
    } else if was_cleared {
        // Its backup stopped it, and that reason has not been shown yet.
        note!("{BAD}Not run.{BAD:#} {}", printable(&judgement.outcome.reason));
    }
    if let Some(code) = &admission.approval_code {
        note!(
            "Not run: there is no terminal to ask in. To allow it once, the user can type `termaxa approve {code}`."
        );
    }
    if let Some(warning) = &admission.record_warning {
        warn(warning);
    }
    if !may_run {
        return Ok(None);
    }

    let status = execute();
    if admission.record_warning.is_none() {
        let receipt = Receipt::of_exit(status.as_ref().ok().and_then(ExitStatus::code));
        // The end is an event of its own, with a new clock: the command may have run for hours.
        match Gate::new(context, call, &caller).finish(receipt) {
            Ok(None) => {}
            Ok(Some(warning)) => warn(&warning),
            Err(failure) => warn(&failure.to_string()),
        }
    }
    status.map(Some)
}

/// Asks at the terminal. `None` if there is none, because a piped `y` is not a person.
fn ask_at_terminal() -> Option<bool> {
    if !io::stdin().is_terminal() {
        return None;
    }
    Some(confirm("Proceed?"))
}

/// Says how the backup fell short, and asks whether to run the command even so.
fn ask_to_run_uninsured(judgement: &Judgement) -> Option<bool> {
    if !io::stdin().is_terminal() {
        return None;
    }
    note!("{}", printable(&judgement.outcome.reason));
    for warning in &judgement.warnings {
        warn(warning);
    }
    Some(confirm("Run it even so?"))
}

/// Names the way back, to a person who was asked. An ordinary command is insured in silence.
fn announce_backup(judgement: &Judgement) {
    let Some(backup) = &judgement.backup else { return };
    if judgement.outcome.action() == Action::Allow {
        return;
    }
    if let Some(way_back) = judgement.way_back() {
        note!("{GOOD}Backed up.{GOOD:#} {way_back}.");
    }
    for line in &backup.notes {
        note!("  {}", printable(&judgement.plan.redact(line)));
    }
}
