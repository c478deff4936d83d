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
use termaxa_policy::{Action, Call, Policy, Preset, read};

#[derive(serde::Deserialize)]
struct Case {
    command: String,
    expect: Option<String>,
    shell: Option<Shell>,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let preset =
        std::env::var("PRESET").ok().and_then(|name| Preset::named(&name)).unwrap_or_default();
    let policy = Policy::new(preset.parse()?);
    for argument in std::env::args().skip(1) {
        if argument.ends_with(".jsonl") && !argument.contains(' ') {
            score(&policy, &std::fs::read_to_string(argument)?)?;
            continue;
        }
        let plan = read(&Call::shell(&argument), shop::PROJECT.as_ref(), &shop::world());
        let verdict = policy.judge(&plan);
        println!("{}  {argument}", verdict.action());
        for (ruling, effect) in verdict.rulings().iter().zip(plan.effects()) {
            let rule = ruling.rule().map_or("default".to_owned(), ToString::to_string);
            println!("    {:5} {effect}  [{rule}]", ruling.action);
        }
    }
    Ok(())
}

fn score(policy: &Policy, lines: &str) -> Result<(), Box<dyn Error>> {
    let (mut total, mut misses, mut denied) = (0, 0, 0);
    for line in lines.lines() {
        let case: Case = serde_json::from_str(line)?;
        let mut world = shop::world();
        for (name, text) in &case.files {
            world.add_file(format!("{}/{name}", shop::PROJECT), Some(text), Content::Unsaved);
        }
        let plan = read(
            &Call::Shell { command: case.command.clone(), shell: case.shell },
            shop::PROJECT.as_ref(),
            &world,
        );
        let verdict = policy.judge(&plan);
        let (want, got) = (case.expect.as_deref().unwrap_or("pass"), verdict.action());
        total += 1;
        denied += usize::from(got == Action::Deny);
        if !matches!(
            (want, got),
            ("pass", Action::Allow)
                | ("ask" | "stop", Action::Ask)
                | ("deny" | "stop", Action::Deny)
        ) {
            misses += 1;
            let effect = verdict
                .governing()
                .and_then(|ruling| ruling.subject(&plan))
                .map(|(_, effect)| effect.to_string());
            let cut = |text: &str, chars| text.chars().take(chars).collect::<String>();
            println!(
                "want {want}\tgot {got}\t{:?}\t{:?}",
                cut(&effect.unwrap_or_default(), 110),
                cut(&case.command, 200)
            );
        }
    }
    println!("{total} commands: {misses} missed, {denied} denied");
    Ok(())
}
