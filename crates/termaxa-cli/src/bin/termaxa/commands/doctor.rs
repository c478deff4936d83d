//! `termaxa doctor`

use std::process::ExitCode;

use serde_json::json;
use termaxa_cli::Context;
use termaxa_cli::checkup::{self, Section};
use termaxa_harness::wiring::Level;
use termaxa_preview::counted;

use crate::agents::{self, show_finding};
use crate::exit::Exit;
use crate::out::{BAD, BOLD, GOOD, WARN, say};

/// Prove that the gate fires, and check its policy and record. Exits 1 on a problem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa doctor
  termaxa doctor --json
  termaxa doctor --codex

Each registered hook is really run, on a call that it must refuse. That leaves no trace.
Naming agents checks only those, and makes it a problem if one is not wired.")]
pub(crate) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    agents: agents::Flags,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let sections = checkup::run(&Context::here()?, self.agents.named().as_deref());
        let problems = count(&sections, Level::Problem);
        let warnings = count(&sections, Level::Warning);
        if self.json {
            let report = json!({
                "ok": problems == 0,
                "problems": problems,
                "warnings": warnings,
                "sections": sections,
            });
            say!("{report}");
        } else {
            for section in &sections {
                show_section(section);
            }
            show_totals(problems, warnings);
        }
        Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn count(sections: &[Section], level: Level) -> u64 {
    let findings = sections.iter().flat_map(|section| &section.findings);
    findings.filter(|finding| finding.level == level).count() as u64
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
