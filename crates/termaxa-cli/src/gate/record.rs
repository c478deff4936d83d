//! From a judgement to a line of the record, and on to the webhook.

use termaxa_audit::{Decision, Project, Record, RecordedCoverage, RecordedMode, Source, Webhook};
use termaxa_harness::{EntryPoint, detached};
use termaxa_parse::{Action, EnumSet, Kind, Plan};
use termaxa_policy::{Alert, Coverage, DecidedBy, Mode};

use super::{Approval, Gate, Judgement};
use crate::failure::Failure;

impl Gate<'_> {
    /// Records a dry run, if it can: the answer is good either way. Nothing is posted.
    pub fn record_dry_run(&self, judgement: &Judgement) {
        if let Ok(state) = self.context.state() {
            _ = state.log().append(self.record_of(judgement));
        }
    }

    /// A record of this call, with nothing judged yet.
    pub(super) fn blank_record(&self, source: Source, decision: Decision) -> Record {
        let mut record = Record::of(&self.identity(), source, decision);
        record.actor = self.caller.agent.clone();
        record.agent_uid = self.context.agent_uid();
        record
    }

    pub(super) fn record_of(&self, judgement: &Judgement) -> Record {
        let Judgement { plan, verdict, outcome, .. } = judgement;
        let source = source_of(self.caller.entry_point);
        let mut record = self.blank_record(source, decision_of(outcome.decision));
        record.redactor = plan.redactor().clone();
        record.reason = outcome.reason.clone();
        record.matched_rule = outcome.rule.clone();
        record.decided_by = Some(outcome.decided_by.as_str().to_owned());
        record.floor = outcome.floor;
        record.escalated =
            outcome.decision > verdict.action() || outcome.decided_by == DecidedBy::Context;
        record.approved = approved(judgement);
        record.effects = effect_names(plan);
        record.intent = verdict.intent().map(|intent| intent.to_string());
        record.signals = signals(judgement);
        record.preview = judgement.summary.text.clone();
        record.backup = judgement.backup.as_ref().map(|backup| backup.id.to_string());
        record.coverage = coverage(judgement);
        if outcome.mode == Mode::Observe {
            record.mode = Some(RecordedMode::Observe);
            if outcome.decision != Action::Allow {
                record.enforced = Some(outcome.enforced);
            }
        }
        record
    }

    /// Appends a record, and posts it if the policy wants that.
    pub(super) fn publish(
        &self,
        state: &Project,
        record: Record,
        decision: Action,
    ) -> Result<(), Failure> {
        if !self.should_post(&record, decision) {
            state.log().append(record)?;
            return Ok(());
        }
        // A call that arrives through two hook files is recorded once, and so posted once.
        let is_new = state.log().append(record.clone())?;
        if is_new && let Some(url) = self.context.webhook_url()? {
            self.start_sender(&Webhook::new(url).delivery(&record)?)?;
        }
        Ok(())
    }

    /// Has a process of its own post `delivery`, and does not wait for it.
    fn start_sender(&self, delivery: &[u8]) -> Result<(), Failure> {
        let Some(binary) = &self.context.binary else { return Ok(()) };
        detached::start(binary, &["notify", "--deliver"], delivery).map_err(|error| {
            let next_step = "`termaxa notify --test` tests the webhook.";
            Failure::system("the alert was not sent", error, next_step)
        })
    }

    fn should_post(&self, record: &Record, decision: Action) -> bool {
        let policy = &self.context.policy;
        let Some(notify) = policy.notify() else { return false };
        let is_alarm =
            !record.tripwires.is_empty() && policy.settings().tripwires.notify != Alert::Silent;
        is_alarm || notify.on.contains(&decision)
    }
}

fn source_of(entry_point: EntryPoint) -> Source {
    match entry_point {
        EntryPoint::Hook => Source::Hook,
        EntryPoint::Shim | EntryPoint::Terminal => Source::Run,
        EntryPoint::Check | EntryPoint::Probe => Source::Check,
    }
}

pub(super) fn decision_of(action: Action) -> Decision {
    match action {
        Action::Allow => Decision::Allow,
        Action::Ask => Decision::Ask,
        Action::Deny => Decision::Deny,
    }
}

/// A person's yes or no, if the gate has one.
fn approved(judgement: &Judgement) -> Option<bool> {
    match judgement.approval {
        Approval::Confirmed => Some(true),
        Approval::Declined | Approval::Outdated => Some(false),
        Approval::None | Approval::Lifted => match judgement.outcome.decided_by {
            DecidedBy::Approval => Some(true),
            _ => None,
        },
    }
}

fn effect_names(plan: &Plan) -> Vec<String> {
    let mut kinds: EnumSet<Kind> = plan.effects().map(|effect| effect.kind()).collect();
    kinds.remove(Kind::Nothing);
    kinds.iter().map(|kind| kind.to_string()).collect()
}

/// Everything besides the reason that a reader of the record should know.
fn signals(judgement: &Judgement) -> Vec<String> {
    let mut signals: Vec<_> = judgement.plan.signals.iter().map(ToString::to_string).collect();
    signals.extend_from_slice(&judgement.warnings);
    if let Some(backup) = &judgement.backup {
        // A target that was not saved is among the warnings already.
        for gap in backup.not_saved.iter().filter(|gap| !gap.is_target) {
            signals.push(format!("not in the checkpoint: {} ({})", gap.path.display(), gap.why));
        }
    }
    signals
}

/// What stood behind a call that the policy objected to. The outcome says what was expected, and
/// the record says "insured" only if the backup bore that out.
fn coverage(judgement: &Judgement) -> Option<RecordedCoverage> {
    let outcome = &judgement.outcome;
    if outcome.action() == Action::Deny && outcome.mode != Mode::Observe {
        return None;
    }
    let coverage = match outcome.coverage? {
        Coverage::Floor => RecordedCoverage::Floor,
        Coverage::Insured | Coverage::KnownUninsured => {
            if judgement.is_wholly_insured() {
                RecordedCoverage::Insured
            } else {
                RecordedCoverage::KnownUninsured
            }
        }
        _ => RecordedCoverage::Unknown,
    };
    Some(coverage)
}
