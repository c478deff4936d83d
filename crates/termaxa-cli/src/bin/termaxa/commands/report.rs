//! `termaxa report`

use std::process::ExitCode;

use termaxa_audit::ReportScope;
use termaxa_cli::Context;

use crate::exit::Exit;
use crate::figures::{self, DEFAULT_DAYS, report_chain};
use crate::out::{BOLD, DIM, note, printable, say};

/// Sum up the latest agent session from the record. Exits 1 for an unknown session or a broken chain
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa report
  termaxa report --all --days 7 --md
  termaxa report --html > report.html")]
pub(crate) struct Args {
    /// This session instead
    #[arg(long, value_name = "ID", conflicts_with = "all")]
    session: Option<String>,
    /// Every session, or with --days those of the last days
    #[arg(long)]
    all: bool,
    /// How many days the totals over all sessions cover [default: 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// Print Markdown
    #[arg(long, group = "format")]
    md: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print one self-contained page, with a timeline and how to undo each command
    #[arg(long, group = "format")]
    html: bool,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let log = Context::here()?.log()?;
        let report = log.report(self.scope(), self.days.unwrap_or(DEFAULT_DAYS))?;
        let is_empty = report.period.is_none();
        if is_empty && let Some(session) = &self.session {
            note!(
                "This project's record has no session `{}`. `termaxa stats --json` lists them.",
                printable(session)
            );
            report_chain(&report.integrity, &log);
            return Ok(ExitCode::FAILURE);
        }
        if self.json {
            say!("{}", serde_json::to_string(&report)?);
        } else if self.md {
            say!("{}", report.markdown().to_string().trim_end());
        } else if self.html {
            say!("{}", report.html().to_string().trim_end());
        } else if is_empty {
            say!(
                "Nothing is recorded for this project yet. `termaxa doctor` shows whether agents are gated."
            );
        } else {
            say!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}", report.title(), report.subtitle());
            figures::show(&report.sections());
        }
        Ok(report_chain(&report.integrity, &log))
    }

    fn scope(&self) -> ReportScope<'_> {
        if let Some(session) = &self.session {
            ReportScope::Session(session)
        } else if !self.all {
            ReportScope::Latest
        } else if self.days.is_some() {
            ReportScope::Recent
        } else {
            ReportScope::All
        }
    }
}
