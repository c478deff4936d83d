//! A call's own backup: taking it before the call, and comparing with it afterwards.

use std::time::{Duration, Instant};

use termaxa_audit::{Project, for_storage};
use termaxa_harness::{Caller, Receipt};
use termaxa_insure::{Backup, BackupId, Ending, Finished, Occasion, Store, Tidied};
use termaxa_parse::{Action, Kind, Manner, MemoryWorld, Plan};
use termaxa_preview::{Impact, Recoverability};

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

    /// Whether its backup is to hold a copy of each database that the call is known to change.
    pub(super) fn dumps_every_database(&self) -> bool {
        self.impact.as_ref().is_some_and(|impact| {
            !impact.dumps.is_empty()
                && impact.sql.iter().all(|statement| statement.gap.is_none())
                && impact.databases.iter().all(|database| database.gap.is_none())
        })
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
                self.weigh_gaps_in_backup(judgement);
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

    /// What the call changed. `None` if it had no backup, or changed nothing that needs one kept.
    pub(super) fn compare_with_backup(
        &self,
        state: &Project,
        receipt: Receipt,
    ) -> Result<Option<Finished>, Failure> {
        let mut ending = Ending::default();
        let plan = self.plan_by_text();
        termaxa_insure::note_passwords(self.call, &self.context.cwd);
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
