//! A replay's results, for a person.

use termaxa_harness::replay::{Check, Counts, Suggestion, Summary};
use termaxa_harness::transcript::Unread;
use termaxa_parse::Action;

use super::Results;
use crate::figures::one_line;
use crate::out::{BAD, BOLD, DIM, GOOD, WARN, printable, say, style_of};

pub(super) fn results(results: &Results<'_>, has_baseline: bool, limit: usize) {
    let summary = results.summary;
    if summary.shell.calls + summary.tools.calls == 0 {
        say!("No tool calls were found. Transcripts looked at: {}.", results.transcripts);
        say!("Name a file or a folder of them: `termaxa replay FOLDER`.");
    } else {
        totals(results);
        causes(summary, Action::Ask, "Asks, by cause", limit);
        causes(summary, Action::Deny, "Denies, by cause", limit);
    }
    if has_baseline {
        moves(summary, limit);
    }
    results.suggestions.iter().for_each(|rules| suggestions(rules));
    unread(summary.unreadable, &summary.unread, limit);
    if !results.checks.is_empty() {
        say!();
    }
    for Check { name, failure, .. } in &results.checks {
        match failure {
            Some(why) => say!("{BAD}✗{BAD:#} {name}: {why}"),
            None => say!("{GOOD}✓{GOOD:#} {name}"),
        }
    }
}

fn totals(results: &Results<'_>) {
    let Summary { shell, tools, sessions, agents, .. } = results.summary;
    let agents: Vec<_> = agents.iter().map(|(agent, count)| format!("{agent} {count}")).collect();
    say!(
        "{BOLD}Shell commands: {}{BOLD:#}  {DIM}sessions {sessions} · {}{DIM:#}",
        shell.calls,
        agents.join(" · ")
    );
    for (action, count) in
        [(Action::Allow, shell.allow), (Action::Ask, shell.ask), (Action::Deny, shell.deny)]
    {
        let style = style_of(action);
        say!("  {style}{action:<5}{style:#} {count:>8} {:>6.1}%", shell.percent(count));
    }
    say!("{BOLD}Interruption rate: {:.1}%{BOLD:#}", results.interruption_percent);
    if let Counts { calls: calls @ 1.., allow, ask, deny, .. } = tools {
        say!("File and other tools: {calls}  {DIM}allow {allow} · ask {ask} · deny {deny}{DIM:#}");
    }
}

fn causes(summary: &Summary, decision: Action, title: &str, limit: usize) {
    let mut causes = summary.causes();
    causes.retain(|cause| cause.decision == decision);
    if !causes.is_empty() {
        say!("\n{BOLD}{title}{BOLD:#}");
    }
    for cause in causes.iter().take(limit) {
        let rule =
            cause.rule.as_ref().map_or_else(|| "default".into(), |rule| format!("rule {rule}"));
        say!("{:>7}  {}  {DIM}{}{DIM:#}", cause.count, one_line(&cause.cause), printable(&rule));
        say!("{:9}{DIM}{}{DIM:#}", "", one_line(&cause.example.command));
    }
    left_out(causes.len() as u64, causes.len(), limit);
}

fn moves(summary: &Summary, limit: usize) {
    let kinds: Vec<_> =
        summary.moved.iter().map(|(kind, count)| format!("{kind}: {count}")).collect();
    let total: u64 = summary.moved.values().sum();
    say!(
        "\n{BOLD}Verdicts moved from the baseline: {total}{BOLD:#}  {DIM}{}{DIM:#}",
        kinds.join(" · ")
    );
    for moved in summary.moves.iter().take(limit) {
        let style = style_of(moved.to);
        say!(
            "  {:<5} -> {style}{:<5}{style:#}  {}",
            moved.from,
            moved.to,
            one_line(&moved.example.command)
        );
    }
    left_out(total, summary.moves.len(), limit);
}

fn suggestions(rules: &[Suggestion]) {
    if rules.is_empty() {
        return say!(
            "\nNo narrow rule would remove any of these asks without admitting a destructive effect."
        );
    }
    say!(
        "\n{BOLD}Suggested rules.{BOLD:#} Read each one, and put those you want first under `rules:`"
    );
    for Suggestion { rule, removes, .. } in rules {
        say!("  - {} {DIM}# asks removed: {removes}{DIM:#}", printable(rule));
    }
}

pub(super) fn unread(total: u64, named: &[Unread], limit: usize) {
    if total > 0 {
        say!("\n{WARN}Could not be read: {total}{WARN:#}");
    }
    named.iter().take(limit).for_each(|unread| say!("  {}", printable(&unread.to_string())));
    left_out(total, named.len(), limit);
}

/// Says how much of a list is not shown, when only `kept` of its `total` items are at hand.
pub(super) fn left_out(total: u64, kept: usize, limit: usize) {
    let more = total - kept.min(limit) as u64;
    if more > 0 {
        say!("  {DIM}and {more} more{}{DIM:#}", if kept > limit { ": see --all" } else { "" });
    }
}
