//! What becomes of a call whose backup has failed, or leaves something out.
//!
//! A call that passes because it is insured must not pass in silence when it is not.

use termaxa_harness::EntryPoint;
use termaxa_insure::{Backup, Omission};
use termaxa_parse::{Action, Manner};
use termaxa_policy::{BackupFailure, Insurability};
use termaxa_preview::counted;

use super::judge::expected_insurability;
use super::{Approval, Gate, Judgement, notices};

/// The name under which `termaxa approvals` lists the user's yes to checkpoints that leave things out.
pub(super) const INCOMPLETE_CHECKPOINTS: &str = "incomplete-checkpoints";

impl Gate<'_> {
    /// Settles again if the backup that was taken lacks something that the call could destroy.
    pub(super) fn weigh_gaps_in_backup(&self, judgement: &mut Judgement) {
        if let Some(cause) = judgement.backup.as_ref().and_then(shortfall) {
            self.settle_uninsured(judgement, cause);
        } else if let Some(left_out) = left_out(judgement) {
            let left_out = judgement.plan.redact(&left_out);
            self.weigh_left_out(judgement, left_out);
        }
    }

    /// Warns that the call is not insured, for this `cause`, and settles again.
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

    /// Settles again if opaque code could destroy `left_out`, unless the user has agreed to that.
    fn weigh_left_out(&self, judgement: &mut Judgement, left_out: String) {
        // Whoever has approved this very call was not asked about this, and a later call will ask.
        if judgement.approval != Approval::None || self.are_incomplete_checkpoints_approved() {
            return;
        }
        judgement.facts.left_out = Some(left_out.clone());
        self.resettle(judgement);
        if judgement.outcome.action() == Action::Allow
            && notices::is_news(self.context, self.caller, INCOMPLETE_CHECKPOINTS)
        {
            judgement.warnings.push(format!("NOT wholly insured: {left_out}"));
        }
    }

    /// A call whose dump has failed gets the verdict that it would have had with none to offer.
    pub(super) fn go_without_dumps(&self, judgement: &mut Judgement, cause: &str) {
        let Some(impact) = &mut judgement.impact else { return };
        // A framework's task that destroys nothing by name passes with or without a dump.
        let is_precaution = impact.sql.is_empty()
            && !impact.databases.is_empty()
            && !impact.databases.iter().any(|database| database.is_destroyed);
        impact.forgo_dumps(cause);
        judgement.summary.text = impact.summary().map(|text| judgement.plan.redact(&text));
        judgement.summary.recoverability = impact.recoverability();
        judgement.facts.insurability = expected_insurability(impact.recoverability());
        termaxa_preview::withdraw_dumps(&mut judgement.plan);
        judgement.verdict = self.context.policy.judge_in(&judgement.plan, self.view().world());
        self.resettle(judgement);
        let is_routine = judgement.plan.effects().any(|it| it.manner.contains(Manner::Routine));
        if !is_precaution && (!is_routine || judgement.summary.destroys) {
            self.settle_uninsured(judgement, cause.to_owned());
        }
    }

    /// Tells the user, once in a session, of each database that a passing call changes with no dump.
    pub(super) fn warn_of_undumped(&self, judgement: &mut Judgement) {
        let Some(impact) = &judgement.impact else { return };
        for database in &impact.databases {
            if let Some(gap) = &database.gap
                && judgement.outcome.action() == Action::Allow
            {
                let warning = format!("NOT insured: {}: {gap}", database.database);
                let warning = judgement.plan.redact(&warning);
                if notices::is_news(self.context, self.caller, &warning) {
                    judgement.warnings.push(warning);
                }
            }
        }
    }

    fn are_incomplete_checkpoints_approved(&self) -> bool {
        let Ok(Some(state)) = self.context.known_state() else { return false };
        let approved = state.approvals().programs().unwrap_or_default();
        approved.iter().any(|known| known.program == INCOMPLETE_CHECKPOINTS)
    }

    /// Seeks a yes for a call that was cleared until its backup fell short. `ask` puts the question
    /// at a terminal, and returns `None` if there is none.
    pub(super) fn ask_again_if_uninsured(
        &self,
        judgement: &mut Judgement,
        ask: impl FnOnce(&Judgement) -> Option<bool>,
    ) {
        let had_a_yes = judgement.approval != Approval::None;
        let is_a_question = if had_a_yes {
            self.has_lost_its_backup(judgement)
        } else {
            judgement.outcome.action() == Action::Ask && !self.caller.can_ask()
        };
        if !is_a_question || judgement.is_finally_refused() {
            return;
        }
        match ask(judgement) {
            Some(true) => judgement.approval = Approval::Confirmed,
            Some(false) => judgement.approval = Approval::Declined,
            None if had_a_yes => self.withdraw_first_yes(judgement),
            None if self.caller.entry_point != EntryPoint::Terminal => {
                self.seek_approval(judgement);
            }
            None => {
                let has_code = self.spend_code(judgement);
                if has_code {
                    judgement.approval = Approval::Confirmed;
                }
            }
        }
    }

    /// Whether the backup failed, where the policy leaves that to the user.
    fn has_lost_its_backup(&self, judgement: &Judgement) -> bool {
        matches!(judgement.facts.insurability, Insurability::Failed { .. })
            && self.context.policy.backup_failure() == BackupFailure::Ask
    }

    /// The user approved the command's first code before anyone knew that its backup would fail, so
    /// that yes does not count. The refusal that follows names the failure, so a second yes does.
    fn withdraw_first_yes(&self, judgement: &mut Judgement) {
        let subject = format!("no backup for {}", self.text);
        if notices::is_news(self.context, self.caller, &subject) {
            judgement.approval = Approval::None;
            judgement.facts.approved = false;
            self.resettle(judgement);
        }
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
