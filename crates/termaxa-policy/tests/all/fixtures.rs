//! Runs `fixtures/commands/*.cases`. Set `TERMAXA_CASES=TOPIC` for one file.

use std::fmt::Write;

use termaxa_parse::Kind;
use termaxa_policy::{Facts, Policy};

use crate::cases::{Case, cases_of, fixtures_folder, topics};

/// What one file's cases came to.
#[derive(Default)]
struct Report {
    /// Every case, with its verdict and all of its effects.
    snapshot: String,
    /// The cases whose verdict is not their label.
    mistakes: String,
}

fn judge_topic(topic: &str) -> Report {
    let mut report = Report::default();
    let cases = cases_of(topic);
    for run in cases.chunk_by(|one, next| one.preset == next.preset) {
        let policy = match run[0].preset {
            Some(preset) => Policy::new(preset.parse().unwrap()),
            None => Policy::starter().unwrap(),
        };
        for case in run {
            let verdict = policy.judge(&case.plan);
            let got = policy.settle(&verdict, &Facts::default()).decision.as_str();
            report.add(topic, case, got);
        }
    }
    report
}

impl Report {
    fn add(&mut self, topic: &str, case: &Case, got: &str) {
        let Case { line, label, command, plan, .. } = case;
        let mut effects = String::new();
        for effect in plan.effects().filter(|effect| effect.kind() != Kind::Nothing) {
            writeln!(effects, "        {effect}").unwrap();
        }
        let first_line = command.lines().next().unwrap_or_default();
        write!(self.snapshot, "{got:5} {first_line}\n{effects}").unwrap();

        let is_right = if label == "stop" { got != "allow" } else { got == label };
        if !is_right {
            let place = format!("{topic}.cases:{line}");
            write!(self.mistakes, "{place}: want {label}, got {got}: {command}\n{effects}")
                .unwrap();
        }
    }
}

#[test]
fn every_case_gets_its_verdict() {
    let wanted = std::env::var("TERMAXA_CASES").unwrap_or_default();
    let mut topics = topics();
    topics.retain(|topic| topic.starts_with(&wanted));
    assert!(!topics.is_empty(), "no cases match `{wanted}`");

    let reports: Vec<_> = topics.iter().map(|topic| judge_topic(topic)).collect();
    let mistakes: String = reports.iter().map(|report| report.mistakes.as_str()).collect();
    assert!(mistakes.is_empty(), "\n{mistakes}");

    // The snapshots spell out Unix paths.
    if cfg!(windows) {
        return;
    }
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(fixtures_folder().join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (topic, report) in topics.iter().zip(reports) {
        settings.bind(|| insta::assert_snapshot!(topic.as_str(), report.snapshot));
    }
}
