//! `termaxa replay`

mod against;
mod show;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use termaxa_cli::gate::judge_replayed;
use termaxa_cli::{Context, Failure};
use termaxa_harness::replay::{CallVerdict, Replayed, Summary, replay};
use termaxa_harness::transcript::{self, Transcript};
use termaxa_parse::{Action, Plan};
use termaxa_policy::{Policy, PolicyFile};

use self::show::Results;
use crate::exit::Exit;
use crate::out::say;

/// How many causes, rules and the like are shown without `--all`.
const DEFAULT_LIMIT: usize = 25;

/// Judge what your agents have already run, from their transcripts. Executes nothing, writes no state
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa replay
  termaxa replay --suggest ~/.claude/projects
  termaxa replay transcripts --policy new.yaml --baseline old.yaml --fail-on deny --junit replay.xml
  termaxa replay --against-record")]
pub(crate) struct Args {
    /// Transcripts, or folders of them. By default, those of every agent on this machine
    paths: Vec<PathBuf>,
    /// List every cause, not just the top 25
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the narrow rules that would remove the most asks
    #[arg(long)]
    suggest: bool,
    /// Judge by this file alone, instead of the policy in force here
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Show the verdicts that differ from this other policy's
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit 1 if any call gets this verdict or a harsher one
    #[arg(long, value_name = "VERDICT", ignore_case = true)]
    fail_on: Option<Threshold>,
    /// Exit 1 if more than this share of shell commands asks: `5%`, `5` or `0.05`
    #[arg(long, value_name = "RATE", value_parser = parse_percentage)]
    max_ask_rate: Option<f64>,
    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check that the gate judged each call. Exits 1 if one went unjudged or unrecorded
    #[arg(long, conflicts_with_all = ["suggest", "policy", "baseline", "fail_on", "max_ask_rate", "junit"])]
    against_record: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    Ask,
    Deny,
}

/// A bare number below 1 is a fraction, and any other a percentage.
fn parse_percentage(text: &str) -> Result<f64, &'static str> {
    const HINT: &str = "give a share from 0% to 100%, such as 5%";
    let Ok(number) = text.trim_end_matches('%').trim().parse::<f64>() else { return Err(HINT) };
    let is_fraction = number < 1.0 && !text.ends_with('%');
    let percent = if is_fraction { number * 100.0 } else { number };
    if !(0.0..=100.0).contains(&percent) {
        return Err(HINT);
    }
    Ok(percent)
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        let transcripts = self.find_transcripts(&context)?;
        if self.against_record {
            return against::run(&context, &transcripts, &self);
        }
        let summary = self.summarise(&context, &transcripts)?;
        let results = Results {
            summary: &summary,
            transcripts: transcripts.len(),
            interruption_percent: summary.shell.percent(summary.shell.ask + summary.shell.deny),
            checks: summary.checks(self.mildest_failure(), self.max_ask_rate),
            suggestions: if self.suggest { Some(summary.suggestions(self.limit())) } else { None },
            has_baseline: self.baseline.is_some(),
        };
        if let Some(path) = &self.junit {
            let xml = summary.junit(&results.checks, self.mildest_failure()).to_string();
            fs::write(path, xml).map_err(|error| cannot("write", path, error))?;
        }
        if self.json {
            say!("{}", serde_json::to_string(&results)?);
        } else {
            show::results(&results, self.limit());
        }
        let passes = results.checks.iter().all(|check| check.failure.is_none());
        Ok(if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn find_transcripts(&self, context: &Context) -> Result<Vec<Transcript>, Failure> {
        let mut places = self.paths.clone();
        if places.is_empty() {
            let Some(home) = &context.layout.home else {
                let next_step = "Name the transcripts: `termaxa replay FOLDER`.";
                return Err(Failure::usage("HOME is not set", next_step));
            };
            places = transcript::usual_places(home);
        }
        let mut transcripts = Vec::new();
        for place in &places {
            let found = transcript::find(place).map_err(|error| cannot("read", place, error))?;
            transcripts.extend(found);
        }
        Ok(transcripts)
    }

    fn summarise(&self, context: &Context, transcripts: &[Transcript]) -> Result<Summary, Failure> {
        let named = load_policy(self.policy.as_deref())?;
        let baseline = load_policy(self.baseline.as_deref())?;
        let policy = match &named {
            Some(policy) => policy,
            None => context.valid_policy()?,
        };
        let mut summary = Summary::new(termaxa_audit::redact);
        let bar = show::progress_bar(transcripts);
        replay(
            transcripts,
            |plan| judge(plan, policy, baseline.as_ref()),
            |replayed| match replayed {
                Replayed::Call(call, finding) => summary.add(&call, finding),
                Replayed::Unread(unread) => summary.add_unread(unread),
                Replayed::Progress(bytes) => bar.inc(bytes),
                _ => {}
            },
        )?;
        bar.finish_and_clear();
        Ok(summary)
    }

    /// How many items of a list are shown.
    fn limit(&self) -> usize {
        if self.all { usize::MAX } else { DEFAULT_LIMIT }
    }

    fn mildest_failure(&self) -> Option<Action> {
        self.fail_on.map(|threshold| match threshold {
            Threshold::Ask => Action::Ask,
            Threshold::Deny => Action::Deny,
        })
    }
}

/// A file that the user names needs no accepting.
fn load_policy(path: Option<&Path>) -> Result<Option<Policy>, Failure> {
    let Some(path) = path else { return Ok(None) };
    Ok(Some(Policy::new(PolicyFile::load(path)?)))
}

fn judge(plan: &Plan, policy: &Policy, baseline: Option<&Policy>) -> CallVerdict {
    let baseline_action = baseline.map(|baseline| baseline.judge(plan).action());
    judge_replayed(policy, plan).against(baseline_action)
}

fn cannot(verb: &str, path: &Path, error: io::Error) -> Failure {
    let cause = format!("cannot {verb} {}", path.display());
    Failure::system(cause, error, "Check the path and its permissions.")
}
