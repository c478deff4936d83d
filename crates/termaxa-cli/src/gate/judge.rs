//! The first stage: from a call to an outcome. Nothing here writes.

use std::time::Duration;

use termaxa_harness::EntryPoint;
use termaxa_insure::Backup;
use termaxa_parse::{Action, Plan};
use termaxa_policy::{Facts, Insurability, Mode, Outcome, Verdict};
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
    pub(super) reaches_other_projects: bool,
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
        let verdict = policy.judge_in(&plan, view.world());
        let mut facts = facts_for(&plan, &verdict);

        let other_projects = self.other_projects_reached(&plan);
        let refusal = self.refusal_by(&other_projects, &facts);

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
            reaches_other_projects: !other_projects.is_empty(),
        };
        // Another project's refusal takes the place of any outcome that could still let the call run.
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

/// A dry run shows what the policy would enforce, whatever the mode, the approvals and the breaker.
pub(super) fn dry_run_facts() -> Facts {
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
