//! A replay's results, for a person.

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use termaxa_harness::replay::{Check, Counts, Suggestion, Summary};
use termaxa_harness::transcript::{Transcript, Unread};
use termaxa_parse::Action;
use termaxa_policy::PolicyChange;

use super::review::Finding;
use crate::out::{BAD, BOLD, DIM, GOOD, WARN, one_line, printable, say, style_of};

/// A replay of less than this is over before a progress bar could be read.
const LONG_RUN_BYTES: u64 = 20 << 20;

/// All that a replay found. `--json` prints this.
#[derive(Serialize)]
pub(super) struct Results<'a> {
    #[serde(flatten)]
    pub(super) summary: &'a Summary,
    pub(super) transcripts: usize,
    /// The percentage of shell commands that are asked about or denied.
    pub(super) interruption_percent: f64,
    pub(super) checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) suggestions: Option<Vec<Suggestion>>,
    /// How the policy file differs from the baseline.
    pub(super) changes: Vec<PolicyChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) baseline_notice: Option<String>,
    /// Those changes and the moved verdicts, in one list.
    #[serde(skip)]
    pub(super) findings: Vec<Finding>,
    #[serde(skip)]
    pub(super) is_compared: bool,
    #[serde(skip)]
    pub(super) expects_calls: bool,
}

/// A bar on stderr, for a long run at a terminal.
pub(super) fn progress_bar(transcripts: &[Transcript]) -> ProgressBar {
    let bytes = transcripts.iter().map(|transcript| transcript.bytes).sum();
    if bytes >= LONG_RUN_BYTES
        && let Ok(style) =
            ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")
    {
        return ProgressBar::new(bytes).with_style(style);
    }
    ProgressBar::hidden()
}

pub(super) fn results(results: &Results<'_>, limit: usize) {
    let summary = results.summary;
    if summary.shell.calls + summary.tools.calls > 0 {
        totals(results);
        causes(summary, Action::Ask, "Asks, by cause", limit);
        causes(summary, Action::Deny, "Denies, by cause", limit);
    } else if results.expects_calls {
        say!("No tool calls were found. Transcripts looked at: {}.", results.transcripts);
        say!("Name a file or a folder of them: `termaxa replay FOLDER`.");
    }
    if let Some(notice) = &results.baseline_notice {
        say!("\n{WARN}{}{WARN:#}", printable(notice));
    }
    if results.is_compared {
        findings(results, limit);
    }
    if let Some(rules) = &results.suggestions {
        suggestions(rules);
    }
    unread(summary.unreadable, &summary.unread, limit);
    if !results.checks.is_empty() {
        say!();
    }
    for Check { name, failure, .. } in &results.checks {
        match failure {
            Some(why) => say!("{BAD}✗{BAD:#} {name}: {}", printable(why)),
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
    let Counts { calls, allow, ask, deny, .. } = *tools;
    if calls > 0 {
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
        let rule = match &cause.rule {
            Some(rule) => format!("rule {rule}"),
            None => "default".to_owned(),
        };
        say!("{:>7}  {}  {DIM}{}{DIM:#}", cause.count, one_line(&cause.cause), printable(&rule));
        say!("{:9}{DIM}{}{DIM:#}", "", one_line(&cause.example.command));
    }
    left_out(causes.len() as u64, causes.len(), limit);
}

fn findings(results: &Results<'_>, limit: usize) {
    let Results { findings, summary, .. } = results;
    let moved: u64 = summary.moves.counts.values().sum();
    say!(
        "\n{BOLD}Changes from the baseline: {}{BOLD:#}  {DIM}verdicts moved: {moved}{DIM:#}",
        findings.len()
    );
    for finding in findings.iter().take(limit) {
        let style = if finding.is_looser { BAD } else { GOOD };
        let what = printable(&finding.what);
        say!(
            "  {style}{:<8}{style:#}  {DIM}line {:<3}{DIM:#}  {what}",
            finding.direction(),
            finding.line
        );
    }
    left_out(findings.len() as u64, findings.len(), limit);
}

fn suggestions(rules: &[Suggestion]) {
    if rules.is_empty() {
        say!(
            "\nNo narrow rule would remove any of these asks without admitting a destructive effect."
        );
        return;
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
    for unread in named.iter().take(limit) {
        say!("  {}", printable(&unread.to_string()));
    }
    left_out(total, named.len(), limit);
}

/// Says how much of a list is not shown, when only `kept` of its `total` items are at hand.
pub(super) fn left_out(total: u64, kept: usize, limit: usize) {
    let more = total - kept.min(limit) as u64;
    if more > 0 {
        let hint = if kept > limit { ": see --all" } else { "" };
        say!("  {DIM}and {more} more{hint}{DIM:#}");
    }
}
