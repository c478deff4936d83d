//! What the page asks, and all that it shows in reply.

use std::path::Path;

use serde::{Deserialize, Serialize};
use termaxa_audit::printable;
use termaxa_parse::{Action, Call, Content, Kind, MemoryWorld, Plan, Shell, read};
use termaxa_policy::{Facts, Outcome, Ruling, Verdict};

use crate::policy::{Mistake, PresetText, TypedPolicy};
use crate::shop;
use crate::tree::{self, Node};

/// A command, and the policy to judge it by.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Question {
    command: String,
    /// The text of the policy's file.
    policy: String,
    /// The command's shell, if it is known.
    shell: Option<Shell>,
    /// The shells besides bash that the machine has, if not the usual ones.
    shells: Option<Vec<Shell>>,
    /// The names and texts of files to add to the project.
    files: Vec<(String, String)>,
}

#[derive(Serialize)]
pub(crate) struct Answer {
    outcome: Outcome,
    /// The outcome's reason, fit to be shown.
    reason: String,
    /// The lines of the policy or its preset that decided.
    rule_text: Option<String>,
    steps: Vec<StepLine>,
    tree: Node,
    mistakes: Vec<Mistake>,
    /// The preset that the policy extends.
    preset: Option<PresetText>,
}

#[derive(Serialize)]
struct StepLine {
    text: String,
    /// How many steps it is inside of.
    depth: usize,
    effects: Vec<EffectLine>,
}

#[derive(Serialize)]
struct EffectLine {
    text: String,
    action: Action,
    decider: String,
}

impl Question {
    fn world(&self) -> MemoryWorld {
        let mut world = shop::world();
        if let Some(shells) = &self.shells {
            world.set_shells(shells);
        }
        for (name, text) in &self.files {
            world.add_file(Path::new(shop::PROJECT).join(name), Some(text), Content::Unsaved);
        }
        world
    }
}

impl Answer {
    pub(crate) fn to(question: &Question) -> Self {
        let world = question.world();
        let typed = TypedPolicy::read(&question.policy, &world);
        let call = Call::Shell { command: question.command.clone(), shell: question.shell };
        let plan = read(&call, shop::PROJECT.as_ref(), &world);
        let verdict = typed.policy.judge(&plan);
        let outcome = typed.policy.settle(&verdict, &Facts::default());
        Self {
            reason: printable(&outcome.reason).into_owned(),
            rule_text: verdict.governing().and_then(|ruling| typed.text_of(ruling.rule()?)),
            outcome,
            steps: step_lines(&plan, &verdict),
            tree: tree::marked(&world, &plan),
            preset: typed.preset(),
            mistakes: typed.mistakes,
        }
    }
}

fn step_lines(plan: &Plan, verdict: &Verdict) -> Vec<StepLine> {
    let mut rulings = verdict.rulings().iter();
    let mut lines: Vec<StepLine> = Vec::new();
    for step in &plan.steps {
        let mut effects = Vec::new();
        for (effect, ruling) in step.effects.iter().zip(&mut rulings) {
            if effect.kind() != Kind::Nothing || ruling.action != Action::Allow {
                let text = shown(plan, &effect.to_string());
                effects.push(EffectLine { text, action: ruling.action, decider: decider(ruling) });
            }
        }
        let parent = step.parent.and_then(|(index, _)| lines.get(index));
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        lines.push(StepLine { text: shown(plan, step.text.trim()), depth, effects });
    }
    lines
}

fn decider(ruling: &Ruling) -> String {
    match ruling.rule() {
        Some(rule) => printable(&rule.to_string()).into_owned(),
        None => ruling.decided_by.as_str().to_owned(),
    }
}

/// A text from the command as the gate would print it: no secret, and nothing that reorders a line.
fn shown(plan: &Plan, text: &str) -> String {
    printable(&plan.redact(text)).into_owned()
}
