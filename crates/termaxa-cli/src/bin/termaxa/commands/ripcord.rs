//! `termaxa ripcord`

use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Lifetime, Point};
use termaxa_preview::counted;

use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, printable, say};
use crate::restoring::span::{OFFERED, sort_by_likeness};
use crate::restoring::{Backups, Consent, Planned, ProjectArg, carry_out};
use crate::{clock, pager};

/// Why there is no point, and what to do instead.
const NO_POINT: &str =
    "no ripcord point, because no session has changed anything in the last 24 hours";
const NEXT_STEP: &str = "`termaxa undo --session ID` takes back an older one.";

/// Put everything back to where a session first crossed a tripwire, or else to its start
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa ripcord status
  termaxa ripcord diff
  termaxa ripcord pull --yes")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The session, or the start of its id. By default, the newest that has changed something
    #[arg(long, value_name = "ID", global = true)]
    session: Option<String>,
    #[command(flatten)]
    project: ProjectArg,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the points that are set, and how much has changed since
    #[command(after_help = "Example:\n  termaxa ripcord status")]
    Status,
    /// Show what has changed since the point
    #[command(after_help = "Example:\n  termaxa ripcord diff --name-only")]
    Diff {
        /// List what changed, without the lines
        #[arg(long)]
        name_only: bool,
    },
    /// Revert every file and git change since the point, yours included, all or nothing
    #[command(after_help = "Example:\n  termaxa ripcord pull --dry-run")]
    Pull(Consent),
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let backups = self.project.open()?;
        let points = match &self.session {
            Some(prefix) => points_of(prefix, backups.store.points(None)?)?,
            None => backups.store.points(Some(&backups.context.cwd))?,
        };
        match self.action.unwrap_or(Action::Status) {
            Action::Status if points.is_empty() => say!("There is {NO_POINT}. {NEXT_STEP}"),
            Action::Status => {
                for point in &points {
                    show_status(point, &backups)?;
                }
            }
            Action::Diff { name_only } => {
                let changes = backups.store.changes_since(introduce_chosen(&points)?)?;
                let mut lines = backups.list_changes(&changes);
                if !name_only {
                    lines.extend(backups.list_patches(&changes)?);
                }
                pager::show(&lines);
            }
            Action::Pull(consent) => {
                let point = introduce_chosen(&points)?;
                if point.checkpoint.is_some() {
                    let restore = backups.store.plan_pull(point)?;
                    return carry_out(
                        vec![Planned { backups: &backups, restore }],
                        "ripcord pull",
                        &consent,
                    );
                }
                say!("The session has changed nothing since.");
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The point of the one session whose id starts with `prefix`, if any session has a point.
fn points_of(prefix: &str, mut points: Vec<Point>) -> Result<Vec<Point>, Failure> {
    if points.iter().any(|point| point.session == prefix) {
        points.retain(|point| point.session == prefix);
    }
    sort_by_likeness(&mut points, prefix, |point| point.session.clone());
    let matches = points.iter().filter(|point| point.session.starts_with(prefix)).count();
    if matches == 1 || points.is_empty() {
        points.truncate(1);
        return Ok(points);
    }
    let cause =
        format!("{} with a point start with `{prefix}`", counted(matches as u64, "session"));
    let mut next_step = "The nearest are:".to_owned();
    for point in points.iter().take(OFFERED) {
        next_step += &format!("\n  {}  {}", point.session, clock::local(point.set));
    }
    Err(Failure::usage(cause, next_step))
}

/// Introduces the newest point whose session has changed something, and returns it.
fn introduce_chosen(points: &[Point]) -> Result<&Point, Failure> {
    let Some(point) = points.iter().max_by_key(|point| (point.checkpoint.is_some(), point.set))
    else {
        return Err(Failure::usage(format!("there is {NO_POINT}"), NEXT_STEP));
    };
    introduce(point);
    Ok(point)
}

fn introduce(point: &Point) {
    let session = printable(&point.session);
    say!(
        "{BOLD}session {session}{BOLD:#}  {DIM}{}{DIM:#}  {}",
        clock::local(point.set),
        printable(&point.reason)
    );
    for what in &point.irreversible {
        say!("  {WARN}cannot be undone:{WARN:#} {}", printable(what));
    }
    if point.unlisted > 0 {
        say!("  {WARN}cannot be undone:{WARN:#} {} more, which `termaxa log` has", point.unlisted);
    }
}

fn show_status(point: &Point, backups: &Backups) -> Result<(), Failure> {
    introduce(point);
    let changes = backups.store.changes_since(point)?;
    say!("  {} since", counted((changes.files.len() + changes.other.len()) as u64, "change"));
    let sooner =
        if point.lifetime == Lifetime::Session { ", or when the session ends" } else { "" };
    say!("  expires {}{sooner}", clock::local(point.expires()));
    Ok(())
}
