//! `termaxa replay`

mod against;
mod show;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use termaxa_harness::replay::{Check, Finding, Replayed, Suggestion, Summary, replay};
use termaxa_harness::transcript::{self, Transcript};
use termaxa_parse::{Action, Plan};
use termaxa_policy::{Policy, PolicyFile};

use crate::failure::{Exit, Failure};
use crate::out::say;
use crate::site::Site;

/// How many causes, rules and the like are shown without `--all`.
const TOP: usize = 25;
/// Less than this is over before a progress bar could be read.
const LONG_RUN_BYTES: u64 = 20 << 20;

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
    #[arg(long, value_name = "RATE", value_parser = percentage)]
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
fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse::<f64>().ok();
    let percent = number
        .map(|number| if number < 1.0 && !text.ends_with('%') { number * 100.0 } else { number });
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("give a share from 0% to 100%, such as 5%")
}

#[derive(Serialize)]
struct Results<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    transcripts: usize,
    /// The percentage of shell commands that are asked about or denied.
    interruption_percent: f64,
    checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestions: Option<Vec<Suggestion>>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        let transcripts = self.transcripts(&site)?;
        let limit = if self.all { usize::MAX } else { TOP };
        if self.against_record {
            return against::run(&site, &transcripts, &self, limit);
        }
        let summary = self.judge(&site, &transcripts)?;
        let results = Results {
            summary: &summary,
            transcripts: transcripts.len(),
            interruption_percent: summary.shell.percent(summary.shell.ask + summary.shell.deny),
            checks: summary.checks(self.least_failure(), self.max_ask_rate),
            suggestions: self.suggest.then(|| summary.suggestions(limit)),
        };
        if let Some(path) = &self.junit {
            let xml = summary.junit(&results.checks, self.least_failure()).to_string();
            std::fs::write(path, xml).map_err(|error| cannot("write", path, &error))?;
        }
        if self.json {
            say!("{}", serde_json::to_string(&results)?);
        } else {
            show::results(&results, self.baseline.is_some(), limit);
        }
        let holds = results.checks.iter().all(|check| check.failure.is_none());
        Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn transcripts(&self, site: &Site) -> Result<Vec<Transcript>, Failure> {
        let places = match (self.paths.is_empty(), &site.layout.home) {
            (false, _) => self.paths.clone(),
            (true, Some(home)) => transcript::usual_places(home),
            (true, None) => {
                return Err(Failure::new(
                    "HOME is not set. Name the transcripts: `termaxa replay FOLDER`.",
                ));
            }
        };
        let mut transcripts = Vec::new();
        for place in places {
            transcripts
                .extend(transcript::find(&place).map_err(|error| cannot("read", &place, &error))?);
        }
        Ok(transcripts)
    }

    fn judge(&self, site: &Site, transcripts: &[Transcript]) -> Result<Summary, Failure> {
        let load = |path: &Option<PathBuf>| {
            path.as_deref().map(|path| PolicyFile::load(path).map(Policy::new)).transpose()
        };
        let (named, baseline) = (load(&self.policy)?, load(&self.baseline)?);
        let policy = named.as_ref().map_or_else(|| site.valid_policy(), Ok)?;
        let judge = |plan: &Plan| {
            finding(policy, plan).against(baseline.as_ref().map(|other| other.judge(plan).action()))
        };

        let (mut summary, bar) = (Summary::new(termaxa_audit::redact), progress(transcripts));
        replay(transcripts, judge, |replayed| match replayed {
            Replayed::Call(sighting, finding) => summary.add(&sighting, finding),
            Replayed::Unread(unread) => summary.add_unread(unread),
            Replayed::Progress(bytes) => bar.inc(bytes),
            _ => {}
        })?;
        bar.finish_and_clear();
        Ok(summary)
    }

    fn least_failure(&self) -> Option<Action> {
        self.fail_on.map(|threshold| match threshold {
            Threshold::Ask => Action::Ask,
            Threshold::Deny => Action::Deny,
        })
    }
}

fn finding(policy: &Policy, plan: &Plan) -> Finding {
    let verdict = policy.judge(plan);
    let governing = verdict.governing().filter(|ruling| ruling.action != Action::Allow);
    let objected = governing
        .into_iter()
        .chain(verdict.rulings())
        .filter(|ruling| ruling.action != Action::Allow);
    let objections: Vec<_> = objected.filter_map(|ruling| ruling.subject(plan)).collect();
    Finding::new(
        verdict.action(),
        &objections,
        governing.and_then(|ruling| ruling.rule()).map(ToString::to_string),
    )
}

/// A bar on stderr, for a long run at a terminal.
fn progress(transcripts: &[Transcript]) -> ProgressBar {
    let bytes = transcripts.iter().map(|transcript| transcript.bytes).sum();
    match ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left") {
        Ok(style) if bytes >= LONG_RUN_BYTES => ProgressBar::new(bytes).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

fn cannot(verb: &str, path: &Path, error: &std::io::Error) -> Failure {
    Failure::new(format!(
        "cannot {verb} {}: {error}. Check the path and its permissions.",
        path.display()
    ))
}
