//! Every call that the pipeline makes to the backup store.

use std::cell::LazyCell;
use std::path::Path;
use std::time::{Duration, Instant};

use termaxa_audit::{Crossing, Project, for_storage};
use termaxa_harness::{Caller, Receipt};
use termaxa_insure::{
    Backup, BackupId, Ending, Finished, Lifetime, Occasion, Omission, Store, Tidied,
};
use termaxa_parse::{Action, Content, Kind, Manner, MemoryWorld, Plan};
use termaxa_policy::{Expiry, Insurability};
use termaxa_preview::{Impact, Recoverability, counted};

use super::{DEADLINE, Gate, Judgement};
use crate::context::Context;
use crate::failure::Failure;

/// A checkpoint saves what it can in this time, and does not hold up a build any longer.
pub(super) const CHECKPOINT_DEADLINE: Duration = Duration::from_secs(15);
/// How long a call may wait while old backups are removed.
const UPKEEP_TIME: Duration = Duration::from_secs(2);

impl Judgement {
    /// Whether its backup is to hold a copy of a database.
    pub(super) fn has_dumps(&self) -> bool {
        self.impact.as_ref().is_some_and(|impact| !impact.dumps.is_empty())
    }

    /// Whether all that the call does is known, and its backup can take all of that back.
    pub(super) fn is_wholly_insured(&self) -> bool {
        let reaches_beyond_backups = self.plan.effects().any(|effect| match effect.kind() {
            Kind::Push => !self.summary.covers_a_remote,
            Kind::RemoteChange
            | Kind::RemoteDestroy
            | Kind::SystemInstall
            | Kind::System
            | Kind::Signal => true,
            _ => false,
        });
        self.backup.as_ref().is_some_and(Backup::covers_targets)
            && self.summary.recoverability <= Recoverability::Insurable
            && !reaches_beyond_backups
    }
}

impl Gate<'_> {
    /// Takes the backup. If it falls short, warns of that and settles again.
    pub(super) fn insure(&self, judgement: &mut Judgement, turn: Option<BackupId>) {
        if judgement.summary.is_empty {
            return;
        }
        let mut result = self.take_backup(judgement, turn, Some(&self.call_key()));
        if let Err(failure) = &result
            && judgement.has_dumps()
        {
            self.go_without_dumps(judgement, &failure.to_string());
            if judgement.is_finally_refused() {
                return;
            }
            result = self.take_backup(judgement, turn, Some(&self.call_key()));
        }
        self.warn_of_undumped(judgement);
        match result {
            Ok(backup) => {
                judgement.backup = backup;
                if let Some(cause) = judgement.backup.as_ref().and_then(shortfall) {
                    self.settle_uninsured(judgement, cause);
                } else if let Some(left_out) = left_out(judgement) {
                    let left_out = judgement.plan.redact(&left_out);
                    self.weigh_left_out(judgement, left_out);
                }
                if judgement.summary.runs_opaque_code && self.context.remote.is_none() {
                    // Without this search, the symlinks near the project's top are still found.
                    _ = self.context.refresh_links();
                }
            }
            Err(failure) => self.settle_uninsured(judgement, failure.to_string()),
        }
    }

    /// `call` is the key under which the backup waits for the call's end, if it is to.
    pub(super) fn take_backup(
        &self,
        judgement: &Judgement,
        turn: Option<BackupId>,
        call: Option<&str>,
    ) -> Result<Option<Backup>, Failure> {
        let store = self.open_store()?;
        let is_worth_a_wait = judgement.summary.destroys || judgement.has_dumps();
        let deadline = if is_worth_a_wait { DEADLINE } else { CHECKPOINT_DEADLINE };
        let budget = self.budget(deadline);
        let command = for_storage(&self.text);
        let mut occasion = Occasion::new(&command);
        occasion.session = self.session();
        occasion.call = call;
        occasion.agent = self.caller.agent.as_deref();
        occasion.turn = turn;
        occasion.folder = Some(&self.context.cwd);
        occasion.is_file_tool = !self.call.runs_a_program();
        occasion.asked = judgement.outcome.action() == Action::Ask;
        occasion.waved_through = judgement.outcome.action() != judgement.outcome.decision;
        let backup = match &judgement.impact {
            Some(impact) => store.insure(impact, &occasion, &budget),
            // A supervisor's store ignores this argument, and asks the agent's side what to save.
            None => store.insure(&Impact::default(), &occasion, &budget),
        };
        // A backup that failed on a full disk needs the upkeep most. Upkeep that fails is tried again
        // with the next backup, and takes nothing from this one.
        _ = self.tidy(store, budget.deadline.min(Instant::now() + UPKEEP_TIME));
        Ok(backup?)
    }

    /// Deleted projects have no hooks of their own, so each sweep of this one's store visits theirs.
    fn tidy(&self, store: &Store, deadline: Instant) -> Result<(), Failure> {
        if store.tidy(&self.context.retention(), deadline)? == Tidied::Lightly {
            return Ok(());
        }
        for state in self.context.deleted_projects()? {
            if Instant::now() >= deadline {
                break;
            }
            let other = self.context.store(&state)?;
            // One store that cannot be read must not keep the rest from being tidied.
            _ = other.last_retention().and_then(|retention| other.tidy(&retention, deadline));
        }
        Ok(())
    }

    pub(super) fn settle_uninsured(&self, judgement: &mut Judgement, cause: String) {
        let cause = judgement.plan.redact(&cause);
        judgement.warnings.push(format!("NOT insured: {cause}"));
        let destroys = judgement.summary.destroys;
        // If the preview foresaw that it would not fit, the outcome has weighed that already.
        if judgement.facts.insurability != Insurability::PastBudget {
            judgement.facts.insurability = Insurability::Failed { cause, destroys };
            self.resettle(judgement);
        }
        // The free disk and the deadline bound the budget too, and only the backup finds that out.
        let did_not_fit = judgement.backup.as_ref().is_some_and(has_target_that_did_not_fit);
        if destroys && did_not_fit && judgement.outcome.action() == Action::Allow {
            judgement.facts.insurability = Insurability::PastBudget;
            self.resettle(judgement);
        }
    }

    /// What the call changed. `None` if it had no backup, or changed nothing that needs one kept.
    pub(super) fn compare_with_backup(
        &self,
        state: &Project,
        receipt: Receipt,
    ) -> Result<Option<Finished>, Failure> {
        let mut ending = Ending::default();
        let plan = self.plan_by_text();
        termaxa_insure::note_passwords(&plan);
        ending.background =
            receipt.background || plan.effects().any(|it| it.manner.contains(Manner::Background));
        ending.ran_for = receipt.ran_for;
        let store = self.context.store(state)?;
        self.leave_turn(&store, ending);
        let finished = store.finish(&self.call_key(), ending, &self.budget(DEADLINE))?;
        Ok(finished.filter(|finished| !finished.dropped))
    }

    /// What the call's text alone tells. It is read against an empty world, which is quick.
    fn plan_by_text(&self) -> Plan {
        let world = MemoryWorld::new(self.context.layout.clone());
        termaxa_parse::read(self.call, &self.context.cwd, &world)
    }

    pub(super) fn call_key(&self) -> String {
        call_key(self.caller, &self.text)
    }

    /// Removes the backup of a call that will not run after all. One that stays does no harm.
    pub(super) fn abandon_backup(&self, judgement: &mut Judgement) {
        let backup = judgement.backup.take();
        if backup.is_some()
            && let Ok(store) = self.open_store()
        {
            _ = store.abandon(&self.call_key());
        }
    }

    /// Notes that the call may be declined, so that `undo` does not take later work for its doing.
    pub(super) fn mark_backup_as_asked(&self, judgement: &Judgement) {
        if let Some(backup) = &judgement.backup
            && let Ok(store) = self.open_store()
        {
            _ = store.mark_as_asked(backup.id);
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
    pub(super) fn send_authorship(&self) {
        if let Some(session) = self.session()
            && let Ok(store) = self.open_store()
        {
            _ = store.lend_authorship(session);
        }
    }

    /// Sets the ripcord point, unless the session has one.
    pub(super) fn set_ripcord(
        &self,
        state: &Project,
        session: &str,
        crossing: &Crossing,
    ) -> Result<(), Failure> {
        let reason = format!("{}: {}", crossing.category, for_storage(&self.text));
        let lifetime = match self.context.policy.settings().ripcord.expires {
            Expiry::Day => Lifetime::Day,
            _ => Lifetime::Session,
        };
        self.context.store(state)?.set_ripcord(session, &reason, lifetime)?;
        Ok(())
    }

    pub(super) fn open_store(&self) -> Result<&Store, Failure> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = self.context.store(&self.context.state()?)?;
        Ok(self.store.get_or_init(|| store))
    }
}

/// Lets go of what the store kept only for the length of the caller's session.
pub(super) fn end_session(
    context: &Context,
    state: &Project,
    caller: &Caller,
) -> Result<(), Failure> {
    let session = caller.session.as_deref().unwrap_or_default();
    context.store(state)?.end_session(session)?;
    Ok(())
}

/// Links a call's two events. Where the agent gives it no id, its text serves.
pub(super) fn call_key(caller: &Caller, text: &str) -> String {
    let session = caller.session.as_deref().unwrap_or_default();
    match &caller.call_id {
        Some(call_id) => format!("{session} {call_id}"),
        None => format!("{session} {}", for_storage(text)),
    }
}

/// What the call's opaque code could destroy for good, as a clause.
fn left_out(judgement: &Judgement) -> Option<String> {
    if let Some(clause) = &judgement.summary.left_out {
        return Some(clause.clone());
    }
    let backup = judgement.backup.as_ref()?;
    if !judgement.summary.runs_opaque_code {
        return None;
    }
    if backup.unprotected == 0 {
        let clause = "the repository's `.git` is too large to copy";
        return if backup.lacks_history { Some(clause.to_owned()) } else { None };
    }
    let mut clause = format!("{} did not fit", counted(backup.unprotected, "path"));
    if let Some(first) = backup.not_saved.first() {
        clause.push_str(&format!(", such as {} ({})", first.path.display(), first.why));
    }
    Some(clause)
}

/// What a backup is missing, if it does not hold all that the call is known to destroy.
fn shortfall(backup: &Backup) -> Option<String> {
    if backup.covers_targets() {
        return None;
    }
    let first = backup.not_saved.first()?;
    let mut text = format!("{} was not saved: {}", first.path.display(), first.why);
    if backup.missed > 1 {
        text.push_str(&format!("; nor were {} more", backup.missed - 1));
    }
    Some(text)
}

fn has_target_that_did_not_fit(backup: &Backup) -> bool {
    backup.not_saved.iter().any(|gap| {
        gap.is_target
            && matches!(gap.why, Omission::OverBudget | Omission::NoSpace | Omission::Deadline)
    })
}
