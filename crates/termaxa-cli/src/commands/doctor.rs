//! `termaxa doctor`

use std::process::ExitCode;

use serde_json::json;
use termaxa_harness::wiring::Level;
use termaxa_preview::counted;

use crate::agents::{self, show};
use crate::checkup;
use crate::failure::Exit;
use crate::out::{BAD, BOLD, GOOD, WARN, say};
use crate::site::Site;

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
        let sections = checkup::all(&Site::here()?, self.agents.named().as_deref());
        let findings = || sections.iter().flat_map(|section| &section.findings);
        let count = |level| findings().filter(|finding| finding.level == level).count();
        let (problems, warnings) = (count(Level::Problem), count(Level::Warning));
        if self.json {
            let ok = problems == 0;
            say!(
                "{}",
                json!({"ok": ok, "problems": problems, "warnings": warnings, "sections": sections})
            );
        } else {
            for section in &sections {
                say!("{BOLD}{}{BOLD:#}", section.name);
                section.findings.iter().for_each(show);
                say!();
            }
            match problems {
                0 if warnings > 0 => {
                    say!("{WARN}No problems, but {}.{WARN:#}", counted(warnings as u64, "warning"))
                }
                0 => say!("{GOOD}No problems.{GOOD:#}"),
                1 => say!("{BAD}1 problem.{BAD:#}"),
                _ => say!("{BAD}{problems} problems.{BAD:#}"),
            }
        }
        Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
