//! `termaxa doctor`

use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use termaxa_cli::Context;
use termaxa_cli::checkup::{self, ProjectHealth, Section, Standing};
use termaxa_harness::wiring::{Finding, Level};
use termaxa_preview::{counted, size};

use crate::agents::{self, show_finding};
use crate::exit::Exit;
use crate::out::{BAD, BOLD, GOOD, WARN, printable, say};

/// Prove that the gate fires, and check its policy and record. Exits 1 on a problem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa doctor
  termaxa doctor --json
  termaxa doctor --codex
  termaxa doctor --all

Each registered hook is really run, on a call that it must refuse. That leaves no trace.
Naming agents checks only those, and makes it a problem if one is not wired.")]
pub(crate) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Show every project's health and disk use
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    agents: agents::Flags,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        let named = self.agents.named();
        if self.all {
            let projects = checkup::overview(&context, named.as_deref())?;
            if projects.iter().all(|it| it.agents.is_empty() && it.findings.is_empty()) {
                return Ok(self.report_no_project(&projects));
            }
            let findings = projects.iter().flat_map(|project| &project.findings);
            return Ok(self.report(findings.collect(), "projects", &projects, show_project));
        }
        let sections = checkup::run(&context, named.as_deref()).sections;
        let findings = sections.iter().flat_map(|section| &section.findings);
        Ok(self.report(findings.collect(), "sections", &sections, show_section))
    }

    fn report_no_project(&self, projects: &[ProjectHealth]) -> ExitCode {
        let problem = Finding::problem("no project is gated", "run `termaxa init` in one");
        if !self.json {
            show_finding(&problem);
        }
        self.report(vec![&problem], "projects", projects, show_project)
    }

    /// Prints the `parts` that hold the `findings`, and their totals.
    fn report<T: Serialize>(
        &self,
        findings: Vec<&Finding>,
        key: &str,
        parts: &[T],
        show: fn(&T),
    ) -> ExitCode {
        let problems = count(&findings, Level::Problem);
        let warnings = count(&findings, Level::Warning);
        if self.json {
            let report = json!({
                "ok": problems == 0,
                "problems": problems,
                "warnings": warnings,
                key: parts,
            });
            say!("{report}");
        } else {
            for part in parts {
                show(part);
            }
            show_totals(problems, warnings);
        }
        if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn count(findings: &[&Finding], level: Level) -> u64 {
    findings.iter().filter(|finding| finding.level == level).count() as u64
}

fn show_project(project: &ProjectHealth) {
    let names: Vec<_> = project.agents.iter().map(ToString::to_string).collect();
    let status = if project.standing == Standing::Gone {
        "its folder has gone".to_owned()
    } else if names.is_empty() {
        "no agent is gated".to_owned()
    } else {
        format!("gates {}", names.join(", "))
    };
    let path = project.path.to_string_lossy();
    say!("{BOLD}{}{BOLD:#}  {} on disk  {status}", printable(&path), size(project.bytes));
    for finding in &project.findings {
        show_finding(finding);
    }
    say!();
}

fn show_section(section: &Section) {
    say!("{BOLD}{}{BOLD:#}", section.name);
    for finding in &section.findings {
        show_finding(finding);
    }
    say!();
}

fn show_totals(problems: u64, warnings: u64) {
    if problems > 0 {
        say!("{BAD}{}.{BAD:#}", counted(problems, "problem"));
    } else if warnings > 0 {
        say!("{WARN}No problems, but {}.{WARN:#}", counted(warnings, "warning"));
    } else {
        say!("{GOOD}No problems.{GOOD:#}");
    }
}
