//! Judges commands in the fixtures' project, which exists only in memory. Nothing is run.
//!
//! `judge 'CMD'…` shows each effect and its rule. `judge FILE.jsonl` takes one `{"command", "expect"}`
//! a line and lists the misses; a line with no label is expected to pass.
#![allow(clippy::print_stdout, reason = "it is a command-line tool")]

#[path = "../tests/all/shop.rs"]
mod shop;

use std::collections::BTreeMap;
use std::error::Error;

use termaxa_parse::{Content, Shell};
use termaxa_policy::{Action, Call, Plan, Policy, Preset, read};

#[derive(serde::Deserialize)]
struct Case {
    command: String,
    expect: Option<String>,
    shell: Option<Shell>,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let preset = match std::env::var("PRESET") {
        Ok(name) => Preset::named(&name).ok_or(format!("there is no preset `{name}`"))?,
        Err(_) => Preset::Standard,
    };
    let policy = Policy::new(preset.parse()?);
    for argument in std::env::args().skip(1) {
        if argument.ends_with(".jsonl") && !argument.contains(' ') {
            score(&policy, &std::fs::read_to_string(argument)?)?;
        } else {
            explain(&policy, &argument);
        }
    }
    Ok(())
}

fn explain(policy: &Policy, command: &str) {
    let plan = read(&Call::shell(command), shop::PROJECT.as_ref(), &shop::world());
    let verdict = policy.judge(&plan);
    println!("{}  {command}", verdict.action());
    for (ruling, effect) in verdict.rulings().iter().zip(plan.effects()) {
        let rule = ruling.rule().map_or("default".to_owned(), ToString::to_string);
        println!("    {:5} {effect}  [{rule}]", ruling.action);
    }
}

fn score(policy: &Policy, lines: &str) -> Result<(), Box<dyn Error>> {
    let mut missed = 0;
    let mut denied = 0;
    for line in lines.lines() {
        let case: Case = serde_json::from_str(line)?;
        let plan = case.plan();
        let verdict = policy.judge(&plan);
        let action = verdict.action();
        if action == Action::Deny {
            denied += 1;
        }
        let label = case.expect.as_deref().unwrap_or("pass");
        if !fits(label, action) {
            missed += 1;
            let effect = match verdict.governing().and_then(|ruling| ruling.subject(&plan)) {
                Some((_, effect)) => format!("{:.110}", effect.to_string()),
                None => String::new(),
            };
            let command = format!("{:.200}", case.command);
            println!("want {label}\tgot {action}\t{effect:?}\t{command:?}");
        }
    }
    println!("{} commands: {missed} missed, {denied} denied", lines.lines().count());
    Ok(())
}

impl Case {
    fn plan(&self) -> Plan {
        let mut world = shop::world();
        for (name, text) in &self.files {
            world.add_file(format!("{}/{name}", shop::PROJECT), Some(text), Content::Unsaved);
        }
        let call = Call::Shell { command: self.command.clone(), shell: self.shell };
        read(&call, shop::PROJECT.as_ref(), &world)
    }
}

fn fits(label: &str, action: Action) -> bool {
    match action {
        Action::Allow => label == "pass",
        Action::Ask => matches!(label, "ask" | "stop"),
        Action::Deny => matches!(label, "deny" | "stop"),
    }
}
