//! `termaxa report`

use std::process::ExitCode;

use termaxa_audit::Scope;

use crate::failure::Exit;
use crate::figures::{self, chain_status, log_of};
use crate::out::{BOLD, DIM, note, printable, say};
use crate::site::Site;

pub(super) const USUAL_DAYS: u32 = 30;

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
        let scope = match (&self.session, self.all, self.days) {
            (Some(session), ..) => Scope::Session(session),
            (None, false, _) => Scope::Latest,
            (None, true, Some(_)) => Scope::Recent,
            (None, true, None) => Scope::All,
        };
        let log = log_of(&Site::here()?)?;
        let report = log.report(scope, self.days.unwrap_or(USUAL_DAYS))?;
        if let Some(session) = self.session.as_ref().filter(|_| report.period.is_none()) {
            note!(
                "This project's record has no session `{}`. `termaxa stats --json` lists them.",
                printable(session)
            );
            chain_status(&report.integrity, &log);
            return Ok(ExitCode::FAILURE);
        }
        if self.json {
            say!("{}", serde_json::to_string(&report)?);
        } else if self.md {
            say!("{}", report.markdown().to_string().trim_end());
        } else if self.html {
            say!("{}", report.html().to_string().trim_end());
        } else if report.period.is_none() {
            say!(
                "Nothing is recorded for this project yet. `termaxa doctor` shows whether agents are gated."
            );
        } else {
            say!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}", report.title(), report.subtitle());
            figures::show(&report.sections());
        }
        Ok(chain_status(&report.integrity, &log))
    }
}
