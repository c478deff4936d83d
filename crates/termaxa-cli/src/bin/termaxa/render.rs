//! A judgement, for a person to read.

use anstyle::Style;
use termaxa_cli::gate::Judgement;
use termaxa_parse::{Action, Call, Plan};
use termaxa_preview::Section;

use crate::out::{BOLD, DIM, WARN, display_command, printable, style_of};

/// The verdict, then the impact.
pub(crate) fn judgement(call: &Call, judgement: &Judgement) -> String {
    let Judgement { plan, outcome, impact, .. } = judgement;
    let style = style_of(outcome.decision);
    let floor = if outcome.floor { " (even in observe mode)" } else { "" };
    let mut lines = vec![
        field("command", &display_command(&plan.redact(&call.to_string()))),
        field("decision", &format!("{style}{}{style:#}{floor}", outcome.decision)),
    ];
    if let Some(rule) = &outcome.rule {
        lines.push(field("rule", &printable(rule)));
    }
    lines.push(field("reason", &printable(&outcome.reason)));
    if outcome.decision == Action::Deny
        && let Some(instead) = &outcome.instead
    {
        lines.push(field("instead", &printable(instead)));
    }
    for signal in &plan.signals {
        let signal = plan.redact(&signal.to_string());
        lines.push(field("context", &format!("{WARN}{}{WARN:#}", printable(&signal))));
    }
    if let Some(impact) = impact {
        for section in impact.sections() {
            lines.push(String::new());
            lines.extend(section_lines(&section, plan));
        }
    }
    lines.join("\n").trim_end().to_owned()
}

fn field(label: &str, value: &str) -> String {
    format!("{DIM}{label:<9}{DIM:#} {value}")
}

fn section_lines(section: &Section, plan: &Plan) -> Vec<String> {
    let width = section.rows.iter().map(|row| row.label.len()).max().unwrap_or_default();
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", printable(&plan.redact(&section.title)))];
    for row in &section.rows {
        let style = if row.warning { WARN } else { Style::new() };
        let mark = if row.warning { '⚠' } else { ' ' };
        let colon = if row.label.is_empty() { ' ' } else { ':' };
        let text = printable(&plan.redact(&row.text)).into_owned();
        lines.push(format!("{style}{mark} {:<width$} {colon} {text}{style:#}", row.label));
    }
    lines
}
