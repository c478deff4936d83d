//! `termaxa explain`

use termaxa_audit::Source;

use super::check::{Line, status, warn_of_strangers};
use crate::failure::Exit;
use crate::gate::{Caller, Gate, Judgement};
use crate::out::{BOLD, DIM, printable, say, style_of};
use crate::render::clipped;
use crate::site::Site;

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
        let (site, call) = (Site::here()?, self.line.call());
        site.valid_policy()?;
        let Judgement { plan, verdict, outcome, .. } =
            Gate::new(&site, &call, Caller::person(Source::Check)).judge();
        let mut rulings = verdict.rulings().iter();
        let mut depths: Vec<usize> = Vec::new();
        for (index, step) in plan.steps.iter().enumerate() {
            let depth =
                step.parent.and_then(|(parent, _)| depths.get(parent)).map_or(0, |depth| depth + 1);
            depths.push(depth);
            let indent = "  ".repeat(depth);
            say!(
                "{indent}{DIM}{}.{DIM:#} {BOLD}{}{BOLD:#}",
                index + 1,
                printable(&clipped(step.text.trim()))
            );
            for (effect, ruling) in step.effects.iter().zip(&mut rulings) {
                let style = style_of(ruling.action);
                let by = ruling
                    .rule()
                    .map_or(ruling.decided_by.as_str().to_owned(), |rule| format!("rule {rule}"));
                let (effect, by) = (effect.to_string(), printable(&by));
                say!(
                    "{indent}   {style}{:5}{style:#} {} {DIM}[{by}]{DIM:#}",
                    ruling.action,
                    printable(&effect)
                );
            }
        }
        let style = style_of(outcome.decision);
        say!("\n{style}{}{style:#}: {}", outcome.decision, printable(&outcome.reason));
        warn_of_strangers(&site);
        Ok(status(outcome.decision))
    }
}
