//! The first stage: from a call to an outcome. Nothing here writes.

use std::cmp::Ordering;
use std::time::Duration;

use termaxa_harness::EntryPoint;
use termaxa_harness::replay::{CallVerdict, Shift};
use termaxa_insure::Backup;
use termaxa_parse::{Action, Plan};
use termaxa_policy::{Facts, Insurability, Mode, Outcome, Policy, Ruling, Verdict};
use termaxa_preview::{Access, Impact, ImpactSummary, Recoverability};

use super::{Approval, Gate};

const PREVIEW_DEADLINE: Duration = Duration::from_secs(20);

/// What the gate has worked out about a call. The later stages add to it.
pub struct Judgement {
    /// What the call does.
    pub plan: Plan,
    /// What the rules say to that.
    pub verdict: Verdict,
    /// What would be lost. A supervisor has only the summary: the agent's side keeps the rest.
    pub impact: Option<Impact>,
    /// The verdict, weighed against the facts so far.
    pub outcome: Outcome,
    /// What a person has said to it.
    pub approval: Approval,
    /// The backup, once one is taken.
    pub backup: Option<Backup>,
    /// What went wrong on the way, which the user must hear of even if the call passes.
    pub warnings: Vec<String>,
    pub(super) summary: ImpactSummary,
    pub(super) facts: Facts,
    /// Whether the call reaches into another project.
    pub(super) has_neighbours: bool,
}

impl Gate<'_> {
    /// Reads the call, applies the rules, previews it and settles on an outcome.
    pub fn judge(&self) -> Judgement {
        self.judge_given(|plan, verdict| self.recall_facts(plan, verdict))
    }

    /// Like [`Self::judge`], with the facts that `facts_for` gives for the verdict.
    pub(super) fn judge_given(
        &self,
        facts_for: impl FnOnce(&Plan, &Verdict) -> Facts,
    ) -> Judgement {
        let policy = &self.context.policy;
        let view = self.view();
        let mut plan = termaxa_parse::read(self.call, &self.context.cwd, view.world());
        let budget = self.budget(PREVIEW_DEADLINE);
        view.weigh_databases(&mut plan, &budget);
        let verdict = policy.judge(&plan);
        let mut facts = facts_for(&plan, &verdict);

        let neighbours = self.neighbours(&plan);
        let refusal = self.refusal_by(&neighbours, &facts);

        let access = match refusal {
            Some(_) => Access::Static,
            None => self.preview_access(&verdict, &facts),
        };
        let (impact, mut summary) = view.preview(&plan, &budget, access);
        summary.text = summary.text.map(|text| plan.redact(&text));
        facts.deletes_gate_files = summary.deletes_gate_files;
        facts.takes_the_hook_away = self.takes_the_hook_away(&plan);
        facts.insurability = expected_insurability(summary.recoverability);

        let outcome = policy.settle(&verdict, &facts);
        let mut judgement = Judgement {
            plan,
            verdict,
            impact,
            outcome,
            approval: Approval::None,
            backup: None,
            warnings: Vec::new(),
            summary,
            facts,
            has_neighbours: !neighbours.is_empty(),
        };
        if let Some(refusal) = refusal
            && !judgement.is_finally_refused()
        {
            judgement.plan = refusal.plan;
            judgement.verdict = refusal.verdict;
            judgement.outcome = refusal.outcome;
        }
        judgement
    }

    /// Settles again, after a fact has changed.
    pub(super) fn resettle(&self, judgement: &mut Judgement) {
        judgement.outcome = self.context.policy.settle(&judgement.verdict, &judgement.facts);
    }

    /// The mode, and what earlier calls have left behind that bears on this one.
    fn recall_facts(&self, plan: &Plan, verdict: &Verdict) -> Facts {
        if self.caller.is_dry_run() {
            return dry_run_facts();
        }
        let mut facts = Facts::default();
        facts.mode = self.context.mode_override;
        // An allow cannot change. State that cannot be read leaves the verdict standing.
        if verdict.action() != Action::Allow
            && let Ok(Some(state)) = self.context.known_state()
        {
            facts.programs_approved = self.are_programs_approved(&state, verdict);
            facts.edits_approved = self.are_edits_approved(&state, plan, verdict);
            facts.breaker_holds = self.breaker_holds(&state, plan, verdict);
        }
        facts
    }

    /// A preview may start programs and reach other hosts only if the call itself could.
    fn preview_access(&self, verdict: &Verdict, facts: &Facts) -> Access {
        // Nobody reads a probe's preview, and its command is aimed at the whole disk.
        if self.caller.entry_point == EntryPoint::Probe {
            return Access::Static;
        }
        if self.caller.is_dry_run() {
            return Access::Catalogs;
        }
        let action = self.context.policy.settle(verdict, facts).action();
        Access::from(action.may_run())
    }
}

/// Judges a call from a transcript, as a dry run with no preview: the files that it met are gone.
pub fn judge_replayed(policy: &Policy, baseline: Option<&Policy>, plan: &Plan) -> CallVerdict {
    let verdict = policy.judge(plan);
    let mut replayed = settle_replayed(policy, &verdict, plan);
    if let Some(baseline) = baseline
        && let Some((shift, step)) = shift_between(&baseline.judge(plan), &verdict)
    {
        replayed.note_move(shift, plan, step);
    }
    replayed
}

/// How two verdicts on one plan differ, and in which step. The severer one says which effect counts.
fn shift_between(before: &Verdict, after: &Verdict) -> Option<(Shift, usize)> {
    let (was, now) = match after.action().cmp(&before.action()) {
        Ordering::Equal => return None,
        Ordering::Less => before.governing_beside(after)?,
        Ordering::Greater => after.governing_beside(before).map(|(now, was)| (was, now))?,
    };
    let shift = Shift {
        from: before.action(),
        to: after.action(),
        from_rule: rule_behind(before, was),
        to_rule: rule_behind(after, now),
    };
    Some((shift, now.step))
}

/// The rule of the effect that moved, unless another effect keeps the verdict harsher than that.
fn rule_behind(verdict: &Verdict, moved: &Ruling) -> Option<String> {
    let ruling = if moved.action == verdict.action() { moved } else { verdict.governing()? };
    ruling.rule().map(|rule| termaxa_parse::redact(&rule.to_string()))
}

fn settle_replayed(policy: &Policy, verdict: &Verdict, plan: &Plan) -> CallVerdict {
    let outcome = policy.settle(verdict, &dry_run_facts());
    if outcome.decision == Action::Allow {
        return CallVerdict::new(plan, Action::Allow, &[], None);
    }
    // The governing ruling goes first, because a finding is filed under its first objection.
    let mut objections = Vec::new();
    for ruling in verdict.governing().into_iter().chain(verdict.rulings()) {
        if ruling.action != Action::Allow {
            objections.extend(ruling.subject(plan));
        }
    }
    CallVerdict::new(plan, outcome.decision, &objections, outcome.rule)
}

/// A dry run shows what the policy would enforce, whatever the mode, the approvals and the breaker.
fn dry_run_facts() -> Facts {
    let mut facts = Facts::default();
    facts.mode = Some(Mode::Enforce);
    facts
}

/// What insurance should be able to do, going by the preview.
pub(super) fn expected_insurability(recoverability: Recoverability) -> Insurability {
    match recoverability {
        Recoverability::NothingToLose => Insurability::NothingToLose,
        Recoverability::Insurable => Insurability::Insurable,
        Recoverability::Unknown => Insurability::Unknown,
        Recoverability::Uninsurable => Insurability::Never,
        Recoverability::OverBudget => Insurability::PastBudget,
    }
}
