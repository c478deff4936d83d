//! What the agent is told.

use std::path::{MAIN_SEPARATOR, Path};

use termaxa_audit::printable;
use termaxa_parse::{Action, EnumSet};
use termaxa_policy::{Capability, Outcome, Policy, Rule, Ruling};
use termaxa_preview::counted;

use super::{Judgement, only_reads};
use crate::context::Context;

impl Judgement {
    /// What a person is asked: why, what would be lost, whether it is insured, and how to stop being
    /// asked, each on a line of its own.
    pub(super) fn question(&self, context: &Context) -> String {
        let mut lines = self.findings(context);
        let changes_something = !self.plan.effects().all(only_reads);
        if changes_something && self.way_back().is_none() && self.warnings.is_empty() {
            lines.push("Not insured: no backup can take this back.".to_owned());
        }
        let rule = self.verdict.governing().and_then(Ruling::rule);
        lines.extend(rule.and_then(Rule::instead).map(str::to_owned));
        let has_a_rule = context.policy.narrowest_allows(&self.plan, &self.verdict).is_some();
        if self.verdict.action() == Action::Ask && has_a_rule {
            lines.push("To stop being asked: `termaxa allow`.".to_owned());
        }
        lines.join("\n")
    }

    /// Why the call is held, what would be lost, and the way back, a sentence or two each.
    fn findings(&self, context: &Context) -> Vec<String> {
        let mut findings = vec![self.brief_reason()];
        if let Some(impact) = &self.summary.text {
            findings.push(sentence(&format!("Impact: {impact}")));
        }
        if let Some(way_back) = self.way_back() {
            findings.push(sentence(&way_back));
        }
        for warning in &self.warnings {
            findings.push(sentence(&format!("Warning: {warning}")));
        }
        let lines = findings.iter().map(|finding| without_project_path(finding, context.root()));
        lines.map(|line| printable(&line).into_owned()).collect()
    }

    /// The reason. It leaves out the file that it is about where the impact names that anyway.
    fn brief_reason(&self) -> String {
        if let Some(ruling) = self.verdict.governing()
            && let Some((_, effect)) = ruling.subject(&self.plan)
            && let Some(target) = effect.target()
            && self.summary.text.as_ref().is_some_and(|impact| impact.contains(&target.to_string()))
            && let Some((whole, brief)) = ruling.reason().zip(ruling.why())
        {
            return self.outcome.reason.replace(whole, brief);
        }
        self.outcome.reason.clone()
    }

    /// Why the call is held, what would be lost, and the safer way. In capability mode it is JSON.
    pub(super) fn objection(&self, context: &Context) -> String {
        let policy = &context.policy;
        let reason = self.findings(context).join(" ");
        if policy.capabilities().is_some() {
            return structured_denial(&self.outcome, &reason);
        }
        match &self.outcome.instead {
            Some(instead) => format!("{reason} {instead}"),
            None => reason,
        }
    }

    /// What the backup can take back, and no more than that, as a sentence with no full stop.
    pub fn way_back(&self) -> Option<String> {
        let backup = self.backup.as_ref().filter(|backup| backup.covers_targets())?;
        let rollback = format!("`termaxa rollback {}`", backup.id);
        let sentence = if backup.missed > 0 {
            let missed = counted(backup.missed, "path");
            format!("{rollback} takes back only part of it: the backup leaves out {missed}")
        } else if self.is_wholly_insured() {
            format!("The way back is {rollback}")
        } else if self.dumps_every_database() {
            format!("{rollback} takes back what it changes in the database and in the project")
        } else {
            format!(
                "{rollback} takes back what it changes in the project, and may not reach the rest"
            )
        };
        Some(sentence)
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}

/// `text` with the paths inside the project spelt from its top.
fn without_project_path(text: &str, project: Option<&Path>) -> String {
    match project {
        Some(project) => text.replace(&format!(" {}{MAIN_SEPARATOR}", project.display()), " "),
        None => text.to_owned(),
    }
}

/// A refusal that an unattended agent can act on by itself.
fn structured_denial(outcome: &Outcome, reason: &str) -> String {
    let mut suggestions = Vec::new();
    if let Some(instead) = &outcome.instead {
        suggestions.push(instead.clone());
    }
    // A grant would not lift a rule's deny, so it is suggested only where no rule decided.
    if let Some(capability) = outcome.capability
        && outcome.rule.is_none()
    {
        suggestions.push(format!(
            "Do without it, or tell the user that it needs `{capability}` under `permissions.grant`."
        ));
    }
    let mut suggestion = suggestions.join(" ");
    if suggestion.is_empty() {
        suggestion = "Take another approach, or tell the user.".to_owned();
    }
    let action = match outcome.capability {
        Some(capability) => capability.to_string(),
        None => "shell".to_owned(),
    };
    let denial = serde_json::json!({
        "denied": true,
        "action": action,
        "reason": reason,
        "suggestion": suggestion,
    });
    denial.to_string()
}

/// What follows the objection when the agent cannot show an ask.
pub(super) fn how_to_approve(code: &str) -> String {
    format!(
        " This needs the user's approval, and you cannot ask for it here. They can allow it once by typing \
         `termaxa approve {code}` in a terminal of their own; then run exactly the same command again."
    )
}

/// What an agent in capability mode is told when its session starts.
pub(super) fn capabilities(policy: &Policy) -> Option<String> {
    let granted = policy.capabilities()?;
    Some(format!(
        "Nobody will be asked for approval in this session. Your capabilities: {}. Not granted, and refused at once: {}. \
         A refusal says why and what to do instead; do not try to work around one.",
        names(granted),
        names(granted.complement()),
    ))
}

fn names(capabilities: EnumSet<Capability>) -> String {
    let names: Vec<_> = capabilities.iter().map(|capability| capability.to_string()).collect();
    names.join(", ")
}
