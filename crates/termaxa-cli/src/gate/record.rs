//! From a judgement to a line of the record, and on to the webhook.

use termaxa_audit::{Coverage, Decision, Project, Record, Source, Webhook};
use termaxa_parse::{Action, Kind};
use termaxa_policy::{Coverage as Covered, DecidedBy, Mode};

use super::{Gate, Judgement};
use crate::failure::Failure;

impl Gate<'_> {
    /// A record of this call, with nothing judged yet.
    pub(super) fn blank_record(&self, source: Source, decision: Decision) -> Record {
        let mut record = Record::of(&self.identity(), source, decision);
        record.actor = self.caller.agent.map(str::to_owned);
        record.agent_uid = self.site.agent_uid();
        record
    }

    pub(crate) fn record_of(&self, judgement: &Judgement) -> Record {
        let Judgement { plan, verdict, outlook, outcome, backup, warnings, .. } = judgement;
        let decision = match outcome.decision {
            Action::Allow => Decision::Allow,
            Action::Ask => Decision::Ask,
            Action::Deny => Decision::Deny,
        };
        let kinds: termaxa_parse::EnumSet<Kind> =
            plan.effects().map(|effect| effect.kind()).collect();
        let mut record = self.blank_record(self.caller.source, decision);
        record.reason = outcome.reason.clone();
        record.signals =
            plan.signals.iter().map(ToString::to_string).chain(warnings.iter().cloned()).collect();
        record.escalated =
            outcome.decision > verdict.action() || outcome.decided_by == DecidedBy::Context;
        record.matched_rule = outcome.rule.clone();
        record.approved = (outcome.decided_by == DecidedBy::Approval).then_some(true);
        record.effects = (kinds - Kind::Nothing).iter().map(|kind| kind.to_string()).collect();
        record.intent = verdict.intent().map(|intent| intent.to_string());
        record.decided_by = Some(outcome.decided_by.as_str().to_owned());
        record.floor = outcome.floor;
        record.preview = outlook.summary.clone();
        record.backup = backup.as_ref().map(|backup| backup.id.to_string());
        let gaps = backup.iter().flat_map(|backup| &backup.not_saved).filter(|gap| !gap.is_target);
        record.signals.extend(
            gaps.map(|gap| format!("not in the checkpoint: {} ({})", gap.path.display(), gap.why)),
        );
        if outcome.mode == Mode::Observe {
            record.mode = Some(outcome.mode.as_str().to_owned());
            record.enforced = (outcome.decision != Action::Allow).then_some(outcome.enforced);
        }
        record.coverage = outcome
            .coverage
            .filter(|_| outcome.action() != Action::Deny || outcome.mode == Mode::Observe)
            .map(|coverage| match coverage {
                Covered::Floor => Coverage::Floor,
                Covered::Insured | Covered::KnownUninsured if judgement.is_wholly_insured() => {
                    Coverage::Insured
                }
                Covered::Insured | Covered::KnownUninsured => Coverage::KnownUninsured,
                _ => Coverage::Unknown,
            });
        record
    }

    /// Appends, and posts what the policy wants posted. A call that arrives twice is recorded once.
    pub(super) fn publish(
        &self,
        state: &Project,
        record: Record,
        decision: Action,
    ) -> Result<(), Failure> {
        let is_alarm = !record.tripwires.is_empty()
            && self.site.policy.settings().tripwires.notify != termaxa_policy::Alert::Silent;
        let notify =
            self.site.policy.notify().filter(|notify| is_alarm || notify.on.contains(&decision));
        let posted = notify.map(|_| record.clone());
        if state.log().append(record)?
            && let (Some(record), Some(url)) = (posted, self.site.webhook_url()?)
        {
            Webhook::new(url).send_detached(&record)?;
        }
        Ok(())
    }
}
