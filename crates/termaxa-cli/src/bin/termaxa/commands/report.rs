//! `termaxa report`

use std::process::ExitCode;

use termaxa_audit::{Headline, Report, ReportScope, ReportTurn};
use termaxa_cli::{Context, Failure};

use crate::exit::Exit;
use crate::figures::{self, DEFAULT_DAYS, report_chain};
use crate::out::{BAD, BOLD, DIM, WARN, note, one_line, printable, say, warn};
use crate::restoring::{ProjectArg, complete_report};
use crate::sessions::Sessions;

/// How many lines of one list the terminal gets. The other formats have them all.
const HEADLINES_SHOWN: usize = 15;
const TURNS_SHOWN: usize = 20;
const CHANGES_SHOWN: usize = 6;

/// Sum up the latest agent session: what was lost or refused, and each prompt. Exits 1 for an unknown session or a broken chain
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa report
  termaxa report --all --days 7 --md
  termaxa report --html > report.html")]
pub(crate) struct Args {
    /// This session instead. The start of its id will do
    #[arg(long, value_name = "ID", conflicts_with = "all")]
    session: Option<String>,
    /// Every session, or with --days those of the last days
    #[arg(long)]
    all: bool,
    /// How many days the totals over all sessions cover [default: 30]
    #[arg(long, value_name = "N", value_parser = parse_days)]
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
        let days = self.days.unwrap_or(DEFAULT_DAYS);
        let mut session = None;
        if let Some(prefix) = &self.session {
            match Sessions::in_record(&log, prefix)?.find(prefix) {
                Ok(id) => session = Some(id),
                Err(failure) => {
                    note!("{BAD}✗{BAD:#} {failure}");
                    // The session's entries may have been cut out.
                    report_chain(&log.verify()?, &log);
                    return Ok(ExitCode::FAILURE);
                }
            }
        }
        let mut report = log.report(self.scope(session.as_deref()), days)?;
        let is_empty = report.period.is_none();
        // The record can be readable where the store is not, as under a supervisor.
        if !is_empty && let Err(failure) = add_losses(&mut report) {
            warn(&format!("This report leaves out what was lost, and the ways back: {failure}"));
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
            show(&report);
        }
        Ok(report_chain(&report.integrity, &log))
    }

    fn scope<'a>(&self, session: Option<&'a str>) -> ReportScope<'a> {
        if let Some(session) = session {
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

fn parse_days(text: &str) -> Result<u32, &'static str> {
    match text.parse() {
        Ok(days) if days > 0 => Ok(days),
        _ => Err("give a whole number of days, 1 or more"),
    }
}

fn add_losses(report: &mut Report) -> Result<(), Failure> {
    complete_report(report, &ProjectArg::default().open_with_related()?)
}

fn show(report: &Report) {
    say!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}", report.title(), report.subtitle());
    for (title, headlines) in report.headlines() {
        figures::show_title(title);
        for headline in headlines.iter().take(HEADLINES_SHOWN) {
            show_headline(headline);
        }
        show_how_many_more(headlines.len(), HEADLINES_SHOWN);
    }
    let turns = report.turns();
    if !turns.is_empty() {
        figures::show_title("By prompt");
    }
    let earlier = turns.len().saturating_sub(TURNS_SHOWN);
    if earlier > 0 {
        say!("{DIM}{earlier} earlier prompts, which --html has{DIM:#}");
    }
    for turn in &turns[earlier..] {
        show_turn(turn);
    }
    figures::show(&report.sections());
}

fn show_headline(headline: &Headline) {
    say!("{WARN}{:<10}{WARN:#} {}", headline.how, one_line(&headline.what));
    let detail = match &headline.way_back {
        Some(command) => printable(command).into_owned(),
        None => one_line(&headline.note),
    };
    say!("{:<10} {DIM}{detail}{DIM:#}", "");
}

fn show_turn(turn: &ReportTurn<'_>) {
    let time = turn.began.time_of_day();
    say!("{DIM}{time}{DIM:#}  {}  {DIM}{}{DIM:#}", printable(&turn.title()), turn.summary());
    let changes = turn.changes();
    for change in changes.iter().take(CHANGES_SHOWN) {
        say!("{:<10}{}", "", one_line(change));
    }
    show_how_many_more(changes.len(), CHANGES_SHOWN);
}

fn show_how_many_more(all: usize, shown: usize) {
    if all > shown {
        say!("{:<10}{DIM}and {} more, which --html has{DIM:#}", "", all - shown);
    }
}
