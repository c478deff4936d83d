//! `termaxa check`

use std::ffi::OsString;
use std::process::ExitCode;

use serde_json::{Value, json};
use termaxa_audit::Source;
use termaxa_parse::{Action, Call, Shell};

use crate::failure::Exit;
use crate::gate::{Caller, Gate, Judgement};
use crate::out::{WARN, note, printable, say};
use crate::render;
use crate::site::Site;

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

/// A command line, quoted whole or given as words.
#[derive(clap::Args)]
pub(super) struct Line {
    /// The command's language. By default it is detected
    #[arg(long, value_enum, ignore_case = true)]
    shell: Option<Language>,
    /// The command, quoted or as words
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    #[value(aliases = ["sh", "zsh"])]
    Bash,
    #[value(alias = "pwsh")]
    Powershell,
    Cmd,
}

impl Line {
    pub(super) fn call(&self) -> Call {
        let shell = self.shell.map(|language| match language {
            Language::Bash => Shell::Bash,
            Language::Powershell => Shell::PowerShell,
            Language::Cmd => Shell::Cmd,
        });
        // The user's shell has taken the quotes off a phrase, and it must stay one word.
        let spell = |word: &OsString| match word.to_string_lossy() {
            phrase if self.words.len() > 1 && phrase.contains(char::is_whitespace) => {
                Call::argv(&[word]).to_string()
            }
            word => word.into_owned(),
        };
        Call::Shell { command: self.words.iter().map(spell).collect::<Vec<_>>().join(" "), shell }
    }
}

impl Args {
    pub(crate) fn run(mut self) -> Exit {
        // After one quoted line, `--json` cannot belong to the command.
        if let [line, flag] = &self.line.words[..]
            && flag == "--json"
            && line.to_string_lossy().contains(' ')
        {
            self.line.words.pop();
            self.json = true;
        }
        let (site, call) = (Site::here()?, self.line.call());
        site.valid_policy()?;
        let gate = Gate::new(&site, &call, Caller::person(Source::Check));
        let judgement = gate.judge();
        if self.json {
            say!("{}", to_json(&call, &judgement)?);
        } else {
            say!("{}", render::judgement(&call.to_string(), &judgement));
            warn_of_strangers(&site);
        }
        // A dry run has its answer, whether or not it can be recorded.
        if let Ok(state) = site.state() {
            _ = state.log().append(gate.record_of(&judgement));
        }
        Ok(status(judgement.outcome.decision))
    }
}

pub(super) fn status(decision: Action) -> ExitCode {
    ExitCode::from(match decision {
        Action::Allow => 0,
        Action::Ask => 3,
        Action::Deny => 4,
    })
}

pub(super) fn warn_of_strangers(site: &Site) {
    for path in &site.strangers {
        let path = path.to_string_lossy();
        note!(
            "{WARN}note:{WARN:#} {} is not accepted, so it can only tighten. See `termaxa policy accept`.",
            printable(&path)
        );
    }
}

fn to_json(call: &Call, judgement: &Judgement) -> serde_json::Result<Value> {
    let Judgement { plan, verdict, impact, outcome, .. } = judgement;
    let mut effects = Vec::new();
    for (ruling, effect) in verdict.rulings().iter().zip(plan.effects()) {
        let mut described = json!({
            "kind": effect.kind(),
            "subject": effect.subject(),
            "step": ruling.at.0,
            "decision": ruling.action,
            "rule": ruling.rule().map(ToString::to_string),
        });
        if let (Some(described), Value::Object(details)) =
            (described.as_object_mut(), serde_json::to_value(effect)?)
        {
            described.extend(details);
        }
        effects.push(described);
    }
    Ok(json!({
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
    }))
}
