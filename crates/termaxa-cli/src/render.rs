//! A judgement, for a person to read.

use std::fmt::Write;

use termaxa_parse::Action;
use termaxa_preview::Section;

use crate::gate::Judgement;
use crate::out::{BOLD, DIM, WARN, printable, style_of};

/// The most of a command that is shown.
const COMMAND_CHARS: usize = 400;

/// The verdict, then the impact.
pub(crate) fn judgement(command: &str, judgement: &Judgement) -> String {
    let Judgement { plan, outcome, impact, .. } = judgement;
    let style = style_of(outcome.decision);
    let mut text = String::new();
    let mut row = |label: &str, value: &str| _ = writeln!(text, "{DIM}{label:<9}{DIM:#} {value}");
    row("command", &printable(&clipped(command)));
    row(
        "decision",
        &format!(
            "{style}{}{style:#}{}",
            outcome.decision,
            if outcome.floor { " (floor)" } else { "" }
        ),
    );
    if let Some(rule) = &outcome.rule {
        row("rule", &printable(rule));
    }
    row("reason", &printable(&outcome.reason));
    if let Some(instead) = outcome.instead.as_ref().filter(|_| outcome.decision == Action::Deny) {
        row("instead", &printable(instead));
    }
    for signal in &plan.signals {
        row("context", &format!("{WARN}{}{WARN:#}", printable(&signal.to_string())));
    }
    for part in impact.sections() {
        _ = write!(text, "\n{}", section(&part));
    }
    text.trim_end().to_owned()
}

fn section(section: &Section) -> String {
    let width = section.rows.iter().map(|row| row.label.len()).max().unwrap_or_default();
    let mut text = format!("{BOLD}{}{BOLD:#}\n", printable(&section.title));
    for row in &section.rows {
        let (style, mark) = if row.warning { (WARN, '⚠') } else { (anstyle::Style::new(), ' ') };
        let colon = if row.label.is_empty() { ' ' } else { ':' };
        _ = writeln!(
            text,
            "{style}{mark} {:<width$} {colon} {}{style:#}",
            row.label,
            printable(&row.text)
        );
    }
    text
}

pub(crate) fn clipped(text: &str) -> String {
    match text.char_indices().nth(COMMAND_CHARS) {
        Some((end, _)) => format!("{}… ({} more bytes)", &text[..end], text.len() - end),
        None => text.to_owned(),
    }
}
