//! `termaxa check`

use serde_json::{Value, json};
use termaxa_cli::Context;
use termaxa_cli::gate::{Gate, Judgement};
use termaxa_harness::{Caller, EntryPoint};
use termaxa_parse::{Call, Effect};
use termaxa_policy::Ruling;

use super::line::{Line, note_untrusted_policies};
use crate::exit::{self, Exit};
use crate::out::say;
use crate::render;

/// Judge and preview a command without running it. Exits 0 for allow, 3 for ask and 4 for deny
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa check rm -rf build
  termaxa check --json 'git status && git push --force'
  termaxa check --shell powershell 'Remove-Item -Recurse src'")]
pub(crate) struct Args {
    /// Print the verdict, the effects and the impact as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    line: Line,
}

impl Args {
    pub(crate) fn run(mut self) -> Exit {
        let has_trailing_json = self.line.take_trailing_flag("--json");
        let context = Context::here()?;
        context.valid_policy()?;
        let call = self.line.call();
        let caller = Caller::new(EntryPoint::Check);
        let gate = Gate::new(&context, &call, &caller);
        let judgement = gate.judge();
        if self.json || has_trailing_json {
            say!("{}", to_json(&call, &judgement)?);
        } else {
            say!("{}", render::judgement(&call, &judgement));
            note_untrusted_policies(&context);
        }
        gate.record_dry_run(&judgement);
        Ok(exit::of_decision(judgement.outcome.decision))
    }
}

fn to_json(call: &Call, judgement: &Judgement) -> serde_json::Result<Value> {
    let Judgement { plan, verdict, impact, outcome, .. } = judgement;
    let mut effects = Vec::new();
    for (effect, ruling) in plan.effects().zip(verdict.rulings()) {
        effects.push(effect_to_json(effect, ruling)?);
    }
    let mut json = json!({
        "command": call.to_string(),
        "decision": outcome.decision,
        "reason": outcome.reason,
        "rule": outcome.rule,
        "decided_by": outcome.decided_by,
        "floor": outcome.floor,
        "instead": outcome.instead,
        "signals": plan.signals.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "effects": effects,
        "impact": serde_json::to_value(impact)?,
    });
    plan.redactor().redact_json(&mut json);
    Ok(json)
}

/// The fields that every effect has, then those of its own kind.
fn effect_to_json(effect: &Effect, ruling: &Ruling) -> serde_json::Result<Value> {
    let mut described = json!({
        "kind": effect.kind(),
        "subject": effect.subject(),
        "step": ruling.step,
        "decision": ruling.action,
        "rule": ruling.rule().map(ToString::to_string),
    });
    if let Value::Object(details) = serde_json::to_value(effect)? {
        for (key, value) in details {
            described[key] = value;
        }
    }
    Ok(described)
}
