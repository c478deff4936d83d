//! `termaxa stats`

use termaxa_audit::Scope;

use super::report::USUAL_DAYS;
use crate::failure::Exit;
use crate::figures::{self, chain_status, log_of};
use crate::out::{BOLD, DIM, say};
use crate::site::Site;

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
        let log = log_of(&Site::here()?)?;
        let mut report = log.report(Scope::All, USUAL_DAYS)?;
        if self.json {
            report.earlier += report.timeline.drain(..).len() as u64;
            say!("{}", serde_json::to_string(&report)?);
        } else {
            say!("{BOLD}The whole record{BOLD:#}  {DIM}{}{DIM:#}", report.subtitle());
            figures::show(&report.statistics());
        }
        Ok(chain_status(&report.integrity, &log))
    }
}
