//! What the agent is told.

use termaxa_audit::printable;
use termaxa_parse::EnumSet;
use termaxa_policy::{Capability, Outcome, Policy};
use termaxa_preview::counted;

use super::Judgement;

impl Judgement {
    /// Why the call is held, what would be lost, and the safer way. In capability mode it is JSON.
    pub(super) fn objection(&self, policy: &Policy) -> String {
        let mut reason = self.outcome.reason.clone();
        if let Some(impact) = &self.summary.text {
            add_sentence(&mut reason, &format!("Impact: {impact}"));
        }
        if let Some(way_back) = self.way_back() {
            add_sentence(&mut reason, &way_back);
        }
        for warning in &self.warnings {
            add_sentence(&mut reason, &format!("Warning: {warning}"));
        }
        let reason = printable(&reason);

        if policy.capabilities().is_some() {
            return structured_denial(&self.outcome, &reason);
        }
        match &self.outcome.instead {
            Some(instead) => format!("{reason} {instead}"),
            None => reason.into_owned(),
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
        } else {
            format!(
                "{rollback} takes back what it changes in the project, and may not reach the rest"
            )
        };
        Some(sentence)
    }
}

fn add_sentence(text: &mut String, sentence: &str) {
    text.push(' ');
    text.push_str(sentence.trim_end_matches('.'));
    text.push('.');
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
