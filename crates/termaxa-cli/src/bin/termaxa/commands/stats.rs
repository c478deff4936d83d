//! `termaxa stats`

use termaxa_audit::ReportScope;
use termaxa_cli::Context;

use crate::exit::Exit;
use crate::figures::{self, DEFAULT_DAYS, report_chain};
use crate::out::{BOLD, DIM, say};

/// Totals, sessions and the most denied commands, over this project's whole record
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa stats
  termaxa stats --json")]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let log = Context::here()?.log()?;
        let mut report = log.report(ReportScope::All, DEFAULT_DAYS)?;
        if self.json {
            // These are totals, so the timeline is only counted.
            report.earlier += report.timeline.len() as u64;
            report.timeline.clear();
            say!("{}", serde_json::to_string(&report)?);
        } else {
            say!("{BOLD}The whole record{BOLD:#}  {DIM}{}{DIM:#}", report.subtitle());
            figures::show(&report.statistics());
        }
        Ok(report_chain(&report.integrity, &log))
    }
}
