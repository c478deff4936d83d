//! The way through for a command that the gate itself runs, with a person to ask if there is a terminal.

use std::io::IsTerminal;
use std::process::ExitStatus;

use termaxa_audit::{Decision, Source};
use termaxa_parse::{Action, Call};

use super::{Caller, Gate, Judgement};
use crate::failure::Failure;
use crate::out::{BAD, GOOD, WARN, confirm, note, printable};
use crate::render;
use crate::site::Site;

/// Previews, asks, insures, then calls `execute`. `None` if the command was not allowed to run.
pub(crate) fn run_for_person(
    site: &Site,
    call: &Call,
    caller: Caller<'_>,
    ask: impl FnOnce() -> Option<bool>,
    execute: impl FnOnce() -> Result<ExitStatus, Failure>,
) -> Result<Option<ExitStatus>, Failure> {
    let mut gate = Gate::new(site, call, caller);
    let mut judgement = gate.judge();
    let mut approved = None;
    if judgement.outcome.action() != Action::Allow {
        note!("{}", render::judgement(&gate.text, &judgement));
    }
    if judgement.outcome.action() == Action::Ask || judgement.outcome.confirmable {
        approved = if gate.take_approval(&judgement) { Some(true) } else { ask() };
        // The time that a person took is not the backup's.
        gate = Gate::new(site, call, caller);
        if approved == Some(true) && gate.judge().impact.paths != judgement.impact.paths {
            note!(
                "{BAD}The targets changed while you decided.{BAD:#} Run it again to see them as they are now."
            );
            approved = Some(false);
        }
    }
    let may_run = |judgement: &Judgement| match judgement.outcome.action() {
        Action::Allow => true,
        action => {
            approved == Some(true) && (action == Action::Ask || judgement.outcome.confirmable)
        }
    };
    if may_run(&judgement) {
        gate.insure(&mut judgement);
        gate.report_insurance(&judgement, may_run(&judgement));
    }

    let mut record = gate.record_of(&judgement);
    record.approved = approved.or(record.approved);
    let recorded = site.state().and_then(|state| {
        gate.publish(&state, record, judgement.outcome.decision)?;
        match approved {
            Some(true) => gate.keep_approval(&state, &judgement)?,
            None if judgement.outcome.action() == Action::Ask => {
                let code = state.approvals().issue(&gate.identity(), &judgement.outcome.reason)?;
                note!("Not run: there is no terminal to ask in. To allow it once, the user can type `termaxa approve {code}`.");
            }
            _ => {}
        }
        Ok(state)
    });
    let state = recorded.inspect_err(|failure| {
        note!("{WARN}warning:{WARN:#} the gate could not keep its record: {failure}")
    });
    if !may_run(&judgement) {
        return Ok(None);
    }

    let status = execute();
    if let Ok(state) = state {
        let mut record = gate.blank_record(Source::Post, Decision::Executed);
        record.exit_code = status.as_ref().ok().and_then(ExitStatus::code);
        let news = gate.finish(&state, &mut record, termaxa_insure::Ending::default());
        let appended = state.log().append(record).map_err(Failure::from);
        if let Some(news) = appended.and(news).unwrap_or_else(|failure| Some(failure.to_string())) {
            note!("{WARN}warning:{WARN:#} {}", printable(&news));
        }
    }
    status.map(Some)
}

/// Asks at the terminal. A piped `y` is not a person.
pub(crate) fn ask_at_terminal() -> Option<bool> {
    std::io::stdin().is_terminal().then(|| confirm("Proceed?"))
}

impl Gate<'_> {
    fn report_insurance(&self, judgement: &Judgement, may_run: bool) {
        for warning in &judgement.warnings {
            note!("{WARN}warning:{WARN:#} {}", printable(warning));
        }
        match &judgement.backup {
            _ if !may_run => note!("{BAD}Not run.{BAD:#} {}", printable(&judgement.outcome.reason)),
            Some(backup)
                if judgement.outcome.enforced && judgement.outcome.decision != Action::Allow =>
            {
                if let Some(promise) = super::message::way_back(judgement) {
                    note!("{GOOD}Backed up.{GOOD:#} {promise}.");
                }
                backup.notes.iter().for_each(|line| note!("  {}", printable(line)));
            }
            _ => {}
        }
    }
}
