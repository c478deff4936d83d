//! A report's timeline, grouped by the prompts that caused it.

use std::collections::{HashMap, HashSet};

use super::{Moment, Report};
use crate::{Decision, Timestamp};

/// What happened in one session from one prompt to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportTurn<'a> {
    /// When it began.
    pub began: Timestamp,
    /// The prompt's first words, if the agent reported them.
    pub prompt: Option<&'a str>,
    /// Oldest first, and never empty.
    pub moments: Vec<&'a Moment>,
}

impl Report {
    /// The timeline by prompt, oldest first. A prompt that led to no call is left out.
    pub fn turns(&self) -> Vec<ReportTurn<'_>> {
        let mut turns = Vec::new();
        let mut latest_of_session = HashMap::new();
        for moment in &self.timeline {
            let record = &moment.record;
            if matches!(record.decision, Decision::Started | Decision::Ended) {
                continue;
            }
            let is_prompt = record.decision == Decision::Prompted;
            if is_prompt || !latest_of_session.contains_key(&record.session) {
                latest_of_session.insert(&record.session, turns.len());
                let prompt = if is_prompt { Some(record.command.as_str()) } else { None };
                turns.push(ReportTurn { began: record.at, prompt, moments: Vec::new() });
            }
            if !is_prompt {
                turns[latest_of_session[&record.session]].moments.push(moment);
            }
        }
        turns.retain(|turn| !turn.moments.is_empty());
        turns
    }
}

impl ReportTurn<'_> {
    /// The prompt in quotes, or what stands for it.
    pub fn title(&self) -> String {
        let is_an_agents = self.moments.iter().any(|moment| moment.record.session.is_some());
        match self.prompt {
            Some(prompt) => format!("\"{prompt}\""),
            None if is_an_agents => "(prompt not reported)".to_owned(),
            None => "(by hand)".to_owned(),
        }
    }

    /// How many calls it made, how many of them were refused, and what else happened.
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        match self.moments.iter().filter(|moment| moment.is_call()).count() {
            0 => {}
            1 => parts.push("1 call".to_owned()),
            calls => parts.push(format!("{calls} calls")),
        }
        let refused = self.moments.iter().filter(|moment| moment.refusal().is_some()).count();
        if refused > 0 {
            parts.push(format!("{refused} refused"));
        }
        for moment in self.moments.iter().filter(|moment| !moment.is_call()) {
            let event = describe_event(moment.record.decision);
            if !parts.contains(&event) {
                parts.push(event);
            }
        }
        parts.join(", ")
    }

    /// What its calls changed, one line each and each line once.
    pub fn changes(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let changes = self.moments.iter().flat_map(|moment| moment.changes());
        changes.filter(|line| seen.insert(line.clone())).collect()
    }
}

fn describe_event(decision: Decision) -> String {
    match decision {
        Decision::Accepted | Decision::Changed => format!("policy {decision}"),
        Decision::Tripped | Decision::Resumed => format!("breaker {decision}"),
        Decision::Restored => "backup restored".to_owned(),
        Decision::Approved => "approval given".to_owned(),
        Decision::Revoked => "approval revoked".to_owned(),
        _ => decision.to_string(),
    }
}
