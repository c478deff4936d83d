//! Judges a call from a transcript, and says how its verdict differs under a baseline policy.

use std::cmp::Ordering;

use termaxa_harness::replay::{CallVerdict, Shift};
use termaxa_parse::{Action, Plan};
use termaxa_policy::{Policy, Ruling, Verdict};

use super::judge::dry_run_facts;

/// Judges `plan` as a dry run with no preview, since the files that the call met are gone.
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
        Ordering::Greater => {
            let (now, was) = after.governing_beside(before)?;
            (was, now)
        }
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
