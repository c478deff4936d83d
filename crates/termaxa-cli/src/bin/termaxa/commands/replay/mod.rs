//! `termaxa replay`

mod against;
mod export;
mod pages;
mod review;
mod show;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use termaxa_cli::gate::judge_replayed;
use termaxa_cli::{Context, Failure};
use termaxa_harness::replay::{Check, Replayed, Summary, replay};
use termaxa_harness::transcript::{self, Transcript};
use termaxa_parse::Action;
use termaxa_policy::{POLICY_PATH, Policy, PolicyChange};

use self::pages::{Annotations, Markdown};
use self::review::{Baseline, load_policy};
use self::show::Results;
use crate::exit::Exit;
use crate::out::say;

/// How many causes, rules and the like are shown without `--all`.
const DEFAULT_LIMIT: usize = 25;
/// The flags that only make sense when calls are judged.
const JUDGING: [&str; 7] =
    ["suggest", "policy", "baseline", "fail_on", "max_ask_rate", "junit", "md"];

/// Judge what your agents have already run, from their transcripts. Executes nothing, writes no state
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa replay
  termaxa replay --suggest ~/.claude/projects
  termaxa replay --export agent-calls.jsonl
  termaxa replay agent-calls.jsonl --policy new.yaml --baseline old.yaml --fail-on loosened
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
    /// Judge by this file alone, or by a preset such as `preset:standard`, instead of the policy in force here
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Show the settings, rules and verdicts that differ from this other policy's
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit 1 if any call gets this verdict or a harsher one, or if anything is looser than in the baseline
    #[arg(long, value_name = "WHAT", ignore_case = true, value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// Exit 1 if more than this share of shell commands asks: `5%`, `5` or `0.05`
    #[arg(long, value_name = "RATE", value_parser = parse_percentage)]
    max_ask_rate: Option<f64>,
    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a Markdown summary to this file, for a CI job's page
    #[arg(long, value_name = "FILE")]
    md: Option<PathBuf>,
    /// Also write GitHub Actions annotations on the policy's lines to this file
    #[arg(long, value_name = "FILE", requires = "baseline")]
    annotations: Option<PathBuf>,
    /// Only compare the policy with the baseline
    #[arg(long, requires = "baseline", conflicts_with_all = ["paths", "suggest"])]
    no_transcripts: bool,
    /// Write the distinct calls to this file, redacted, with no prompts, outputs or home paths
    #[arg(long, value_name = "FILE", conflicts_with_all = JUDGING, conflicts_with_all = ["json", "against_record"])]
    export: Option<PathBuf>,
    /// Check that the gate judged each call. Exits 1 if one went unjudged or unrecorded
    #[arg(long, conflicts_with_all = JUDGING)]
    against_record: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FailOn {
    Ask,
    Deny,
    Loosened,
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
        if let Some(path) = &self.export {
            return export::run(&context, &transcripts, path, self.limit());
        }
        if self.fails_on_loosening() && self.baseline.is_none() {
            let cause = "`--fail-on loosened` needs a policy to compare with";
            return Err(Failure::usage(cause, "Name one with `--baseline FILE`."));
        }
        let policy = match &self.policy {
            Some(path) => load_policy(path)?,
            None => context.valid_policy()?.clone(),
        };
        let baseline = Baseline::load(self.baseline.as_deref())?;
        let changes = match baseline.policy() {
            Some(baseline) => policy.settings().changes_from(baseline.settings()),
            None => Vec::new(),
        };
        let summary = summarise(&transcripts, &policy, baseline.policy())?;
        let results = Results {
            summary: &summary,
            transcripts: transcripts.len(),
            interruption_percent: summary.shell.percent(summary.shell.ask + summary.shell.deny),
            checks: self.checks(&summary, &changes),
            suggestions: if self.suggest { Some(summary.suggestions(self.limit())) } else { None },
            findings: review::findings(&changes, &summary, policy.settings()),
            changes,
            is_compared: baseline.policy().is_some(),
            baseline_notice: baseline.notice(),
            expects_calls: !self.no_transcripts,
        };
        self.write_files(&results)?;
        if self.json {
            say!("{}", serde_json::to_string(&results)?);
        } else {
            show::results(&results, self.limit());
        }
        let passes = results.checks.iter().all(|check| check.failure.is_none());
        Ok(if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn checks(&self, summary: &Summary, changes: &[PolicyChange]) -> Vec<Check> {
        let mut checks = summary.checks(self.mildest_failure(), self.max_ask_rate);
        if self.fails_on_loosening() {
            checks.push(review::check_nothing_is_looser(changes, summary));
        }
        if !checks.is_empty() && !self.no_transcripts {
            checks.extend(summary.checks_of_input());
        }
        checks
    }

    fn write_files(&self, results: &Results<'_>) -> Result<(), Failure> {
        if let Some(path) = &self.junit {
            let mut junit = results.summary.junit(&results.checks, self.mildest_failure());
            for finding in &results.findings {
                if finding.is_looser && self.fails_on_loosening() {
                    junit.add_failing_change(&finding.what);
                } else {
                    junit.add_change(&finding.what);
                }
            }
            write(path, junit)?;
        }
        if let Some(path) = &self.md {
            write(path, Markdown(results))?;
        }
        if let Some(path) = &self.annotations {
            let named_file = self.policy.as_deref().filter(|path| path.is_file());
            write(
                path,
                Annotations { results, policy: named_file.unwrap_or(POLICY_PATH.as_ref()) },
            )?;
        }
        Ok(())
    }

    fn find_transcripts(&self, context: &Context) -> Result<Vec<Transcript>, Failure> {
        let mut places = self.paths.clone();
        if places.is_empty() && !self.no_transcripts {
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

    /// How many items of a list are shown.
    fn limit(&self) -> usize {
        if self.all { usize::MAX } else { DEFAULT_LIMIT }
    }

    fn mildest_failure(&self) -> Option<Action> {
        if self.fail_on.contains(&FailOn::Ask) {
            Some(Action::Ask)
        } else if self.fail_on.contains(&FailOn::Deny) {
            Some(Action::Deny)
        } else {
            None
        }
    }

    fn fails_on_loosening(&self) -> bool {
        self.fail_on.contains(&FailOn::Loosened)
    }
}

fn summarise(
    transcripts: &[Transcript],
    policy: &Policy,
    baseline: Option<&Policy>,
) -> Result<Summary, Failure> {
    let mut summary = Summary::default();
    let bar = show::progress_bar(transcripts);
    replay(
        transcripts,
        |plan| judge_replayed(policy, baseline, plan),
        |replayed| match replayed {
            Replayed::Call(call, verdict) => summary.add(&call, verdict),
            Replayed::Unread(unread) => summary.add_unread(unread),
            Replayed::Progress(bytes) => bar.inc(bytes),
            _ => {}
        },
    )?;
    bar.finish_and_clear();
    Ok(summary)
}

fn write(path: &Path, page: impl std::fmt::Display) -> Result<(), Failure> {
    fs::write(path, page.to_string()).map_err(|error| cannot("write", path, error))
}

fn cannot(verb: &str, path: &Path, error: io::Error) -> Failure {
    let cause = format!("cannot {verb} {}", path.display());
    Failure::system(cause, error, "Check the path and its permissions.")
}
