//! What the agent is told.

use termaxa_parse::EnumSet;
use termaxa_policy::{Capability, Policy};
use termaxa_preview::counted;

use super::Judgement;

/// Why, what would be lost, and the safer way. In capability mode, as JSON.
pub(super) fn objection(policy: &Policy, judgement: &Judgement) -> String {
    let Judgement { outcome, outlook, warnings, .. } = judgement;
    let mut reason = outcome.reason.clone();
    let mut add = |label: &str, text: &str| {
        reason.push_str(&format!(" {label}{}.", text.trim_end_matches('.')))
    };
    outlook.summary.as_ref().inspect(|summary| add("Impact: ", summary));
    way_back(judgement).inspect(|promise| add("", promise));
    warnings.iter().for_each(|warning| add("Warning: ", warning));
    let reason = termaxa_audit::printable(&reason).into_owned();
    if policy.capabilities().is_none() {
        return outcome
            .instead
            .iter()
            .fold(reason, |reason, instead| format!("{reason} {instead}"));
    }
    let grant = |capability| {
        format!(
            "Do without it, or tell the user that it needs `{capability}` under `permissions.grant`."
        )
    };
    let by_grant = outcome.capability.filter(|_| outcome.rule.is_none()).map(grant);
    let suggestion =
        [outcome.instead.clone(), by_grant].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let denial = serde_json::json!({
        "denied": true,
        "action": outcome.capability.map_or("shell".to_owned(), |capability| capability.to_string()),
        "reason": reason,
        "suggestion": if suggestion.is_empty() { "Take another approach, or tell the user." } else { &suggestion },
    });
    denial.to_string()
}

/// What the backup can take back, and no more than that.
pub(super) fn way_back(judgement: &Judgement) -> Option<String> {
    let backup = judgement.backup.as_ref().filter(|backup| backup.covers_targets())?;
    let rollback = format!("`termaxa rollback {}`", backup.id);
    Some(match backup.missed {
        0 if judgement.is_wholly_insured() => format!("The way back is {rollback}"),
        0 => format!(
            "{rollback} takes back what it changes in the project, and may not reach the rest"
        ),
        missed => format!(
            "{rollback} takes back only part of it: the backup leaves out {}",
            counted(missed, "path")
        ),
    })
}

pub(super) fn how_to_approve(code: &str) -> String {
    format!(
        " This needs the user's approval, and you cannot ask for it here. They can allow it once by typing \
         `termaxa approve {code}` in a terminal of their own; then run exactly the same command again."
    )
}

/// What an agent in capability mode is told when its session starts.
pub(super) fn capabilities(policy: &Policy) -> Option<String> {
    let granted = policy.capabilities()?;
    let names = |set: EnumSet<Capability>| {
        set.iter().map(|name| name.to_string()).collect::<Vec<_>>().join(", ")
    };
    Some(format!(
        "Nobody will be asked for approval in this session. Your capabilities: {}. Not granted, and refused at once: {}. \
         A refusal says why and what to do instead; do not try to work around one.",
        names(granted),
        names(!granted),
    ))
}
