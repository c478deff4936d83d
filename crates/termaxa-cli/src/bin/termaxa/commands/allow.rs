//! `termaxa allow`

use std::path::PathBuf;
use std::process::ExitCode;

use termaxa_audit::{Decision, Source};
use termaxa_cli::gate::{Gate, Judgement};
use termaxa_cli::{Context, Failure};
use termaxa_harness::replay::CallVerdict;
use termaxa_harness::{Caller, EntryPoint};
use termaxa_parse::{Action, Call, MASK, Plan};
use termaxa_policy::{
    Mode, POLICY_PATH, Policy, PolicyFile, Preset, Verdict, allow_matching, spans_steps,
};

use super::policy::{write_and_accept, write_policy};
use crate::exit::Exit;
use crate::out::{BOLD, GOOD, confirm, display_command, printable, require_terminal, say};

/// Stop being asked: turn the last ask, or a pattern, into a rule
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa allow
  termaxa allow --similar
  termaxa allow 'gh pr merge*'
  termaxa allow --user 'shipit status*'

It shows the rule first. The rule for the last ask covers that very command, or that very path.")]
pub(crate) struct Args {
    /// The commands to allow, where `*` is any text. By default, what was last asked about here
    pattern: Option<String>,
    // The rest of a pattern that was not quoted. It is taken only to say what is wrong.
    #[arg(hide = true)]
    stray_words: Vec<String>,
    /// Cover calls like the last ask too, by the rule that `replay --suggest` proposes
    #[arg(long, conflicts_with = "pattern")]
    similar: bool,
    /// Put the rule in your own policy, which holds in every project
    #[arg(long)]
    user: bool,
    /// Do not ask before writing it
    #[arg(short, long)]
    yes: bool,
}

/// The rules that are offered to the user, each a line of YAML.
struct Proposal {
    rules: Vec<String>,
    /// The call that they must let through.
    asked_about: Option<Plan>,
    /// Whether `--similar` would offer others.
    has_wider_rule: bool,
}

impl Proposal {
    fn for_pattern(pattern: &str) -> Result<Self, Failure> {
        let program = pattern.split_whitespace().next().unwrap_or_default();
        if program.is_empty() || program.starts_with('*') {
            return Err(Failure::usage(
                "that pattern would allow any program",
                "Start it with a program's name, as in 'gh pr merge*'.",
            ));
        }
        if spans_steps(pattern) {
            return Err(Failure::usage(
                "a rule sees one command at a time",
                "Allow each by itself.",
            ));
        }
        Ok(Self { rules: vec![allow_matching(pattern)], asked_about: None, has_wider_rule: false })
    }
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        require_terminal("allow")?;
        if !self.stray_words.is_empty() {
            return Err(Failure::usage(
                "the pattern came as several words",
                "Put it in quotes, as in `termaxa allow 'gh pr merge*'`.",
            ));
        }
        let context = Context::here()?;
        context.valid_policy()?;
        let (path, file) = if self.user { users_file(&context)? } else { projects_file(&context)? };

        let proposal = match &self.pattern {
            Some(pattern) => Proposal::for_pattern(pattern)?,
            None => {
                let Judgement { plan, verdict, .. } = last_ask(&context)?;
                if verdict.action() == Action::Allow {
                    say!("No rule asks about it now, so there is nothing to add.");
                    return Ok(ExitCode::SUCCESS);
                }
                self.proposal_for_ask(&context.policy, plan, &verdict)?
            }
        };
        let edited = file.with_rules_on_top(&proposal.rules, &path)?;
        if let Some(plan) = &proposal.asked_about {
            self.check_that_it_passes(&context, &edited, plan)?;
        }

        say!("This goes at the top of the rules in {}:", printable(&path.to_string_lossy()));
        for rule in &proposal.rules {
            say!("  {BOLD}- {}{BOLD:#}", printable(rule));
        }
        if proposal.has_wider_rule {
            say!("`termaxa allow --similar` would cover calls like it too.");
        }
        if !self.user {
            say!("That file is the team's. `termaxa allow --user` keeps a rule to yourself.");
        }
        if !self.yes && !confirm("Add it?") {
            say!("Nothing was changed.");
            return Ok(ExitCode::FAILURE);
        }
        if self.user {
            write_policy(&path, &edited)?;
        } else {
            write_and_accept(&context, &path, &edited)?;
        }
        say!("{GOOD}✓{GOOD:#} added, and in force");
        Ok(ExitCode::SUCCESS)
    }

    fn proposal_for_ask(
        &self,
        policy: &Policy,
        asked_about: Plan,
        verdict: &Verdict,
    ) -> Result<Proposal, Failure> {
        let mut plan = asked_about.clone();
        // In the user's own policy, `./drafts` would be the drafts of every project.
        if self.user {
            plan.anchors = plan.anchors.without_project();
        }
        let wider = rules_for_similar_calls(policy, &plan, verdict);
        let has_wider_rule = wider.is_some() && !self.similar;
        let rules = if self.similar {
            wider.ok_or_else(no_wider_rule)?
        } else {
            policy.narrowest_allows(&plan, verdict).ok_or_else(no_narrow_rule)?
        };
        // A word may have been expanded from a secret, and a policy is committed.
        if rules.iter().any(|rule| plan.redact(rule) != *rule) {
            return Err(no_narrow_rule());
        }
        Ok(Proposal { rules, asked_about: Some(asked_about), has_wider_rule })
    }

    fn check_that_it_passes(
        &self,
        context: &Context,
        edited: &PolicyFile,
        plan: &Plan,
    ) -> Result<(), Failure> {
        let policy = if self.user {
            context.policy.clone().with_user_policy(edited.clone())
        } else {
            context.policy.clone().with_main_file(edited.clone())
        };
        let verdict = policy.judge(plan);
        if verdict.action() == Action::Allow {
            return Ok(());
        }
        let next_step = if self.user {
            "Leave out --user, or run `termaxa policy upgrade` if the project has a copy of a preset."
        } else {
            "`termaxa explain CMD` shows which rule decides."
        };
        Err(Failure::usage(
            format!("the rule would not be enough: {}", verdict.reason()),
            next_step,
        ))
    }
}

fn users_file(context: &Context) -> Result<(PathBuf, PolicyFile), Failure> {
    context.home()?;
    let path = context.user_policy().unwrap_or_default();
    let file = match context.policy.user_file() {
        Some(file) => file.clone(),
        None => PolicyFile::parse(b"version: 1\n", &path)?,
    };
    Ok((path, file))
}

/// The edited file is accepted, so it must hold nothing else that the user has not accepted.
fn projects_file(context: &Context) -> Result<(PathBuf, PolicyFile), Failure> {
    if let Some(waiting) = context.waiting.first() {
        return Err(Failure::usage(
            waiting.to_string().trim_end_matches('.'),
            "Then run this again.",
        ));
    }
    let accepted = context.trusted.as_ref().map(|trusted| trusted.path.as_path());
    if let Some(path) = accepted.or(context.policy_path()) {
        return Ok((path.to_owned(), PolicyFile::load(path)?));
    }
    let Some(project) = context.root() else {
        return Err(Failure::usage("there is no project here", "Change to one, or add --user."));
    };
    let path = project.join(POLICY_PATH);
    let text = Preset::Standard.extending_text(Mode::Enforce);
    let file = PolicyFile::parse(text.as_bytes(), &path)?;
    Ok((path, file))
}

/// Shows the project's latest ask, and judges it again where it was made.
fn last_ask(context: &Context) -> Result<Judgement, Failure> {
    let mut asks = context.log()?.tail(1, |record| {
        record.decision == Decision::Ask && matches!(record.source, Source::Hook | Source::Run)
    })?;
    let Some(entry) = asks.entries.pop() else {
        return Err(Failure::usage(
            "nothing has been asked about in this project",
            "Give a pattern, as in `termaxa allow 'gh pr merge*'`.",
        ));
    };
    let record = entry.record;
    say!("The last ask, at {}: {}", record.at.local(), display_command(&record.command));
    if record.command.contains(MASK) {
        return Err(no_narrow_rule());
    }
    let mut there = context.clone();
    there.cwd = record.cwd.into();
    let call = Call::spelt(&record.command);
    Ok(Gate::new(&there, &call, &Caller::new(EntryPoint::Check)).judge())
}

fn rules_for_similar_calls(policy: &Policy, plan: &Plan, verdict: &Verdict) -> Option<Vec<String>> {
    // One rule that selects effects would change how all the rest of such a policy is read.
    if policy.settings().is_textual() {
        return None;
    }
    let mut objections = Vec::new();
    for ruling in verdict.rulings().iter().filter(|ruling| ruling.action != Action::Allow) {
        objections.push(ruling.subject(plan)?);
    }
    CallVerdict::new(plan, verdict.action(), &objections, None).suggested_rules()
}

fn no_wider_rule() -> Failure {
    Failure::usage("no wider rule is safe for that", "Leave out --similar, or give a pattern.")
}

fn no_narrow_rule() -> Failure {
    Failure::usage(
        "no rule can cover only that, since part of it is decided at run time, is secret, or always asks",
        "Give a pattern instead, as in `termaxa allow 'gh pr merge*'`.",
    )
}
