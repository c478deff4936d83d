//! `termaxa explain`

use termaxa_cli::Context;
use termaxa_cli::gate::{Gate, Judgement};
use termaxa_harness::{Caller, EntryPoint};
use termaxa_parse::{Effect, Plan};
use termaxa_policy::{Ruling, Verdict};

use super::line::{Line, note_untrusted_policies};
use crate::exit::{self, Exit};
use crate::out::{BOLD, DIM, display_command, printable, say, style_of};

/// Show each step of a command, its effects, and the rule that decides each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa explain 'cd docs && rm -r old'
  termaxa explain npm run clean")]
pub(crate) struct Args {
    #[command(flatten)]
    line: Line,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        context.valid_policy()?;
        let call = self.line.call();
        let caller = Caller::new(EntryPoint::Check);
        let Judgement { plan, verdict, outcome, .. } = Gate::new(&context, &call, &caller).judge();
        show_steps(&plan, &verdict);
        let style = style_of(outcome.decision);
        say!("\n{style}{}{style:#}: {}", outcome.decision, printable(&outcome.reason));
        note_untrusted_policies(&context);
        Ok(exit::of_decision(outcome.decision))
    }
}

/// Shows each step, indented under the one that starts it.
fn show_steps(plan: &Plan, verdict: &Verdict) {
    let mut rulings = verdict.rulings().iter();
    let mut depths: Vec<usize> = Vec::new();
    for (index, step) in plan.steps.iter().enumerate() {
        let parent_depth = step.parent.and_then(|(parent, _)| depths.get(parent));
        let depth = parent_depth.map_or(0, |depth| depth + 1);
        depths.push(depth);
        let indent = "  ".repeat(depth);
        let text = display_command(&plan.redact(step.text.trim()));
        say!("{indent}{DIM}{}.{DIM:#} {BOLD}{text}{BOLD:#}", index + 1);
        for (effect, ruling) in step.effects.iter().zip(&mut rulings) {
            say!("{indent}   {}", describe(plan, effect, ruling));
        }
    }
}

fn describe(plan: &Plan, effect: &Effect, ruling: &Ruling) -> String {
    let decided_by = match ruling.rule() {
        Some(rule) => format!("rule {rule}"),
        None => ruling.decided_by.as_str().to_owned(),
    };
    let style = style_of(ruling.action);
    format!(
        "{style}{:5}{style:#} {} {DIM}[{}]{DIM:#}",
        ruling.action,
        printable(&plan.redact(&effect.to_string())),
        printable(&decided_by)
    )
}
