//! `termaxa ripcord`

use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Lifetime, Point};
use termaxa_preview::counted;

use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, printable, say};
use crate::restoring::{Backups, Consent, ProjectArg, timestamp};

/// Why there is no point, and what to do instead.
const NO_POINT: (&str, &str) = (
    "no ripcord point",
    "A session's first tripwire sets one, and it expires with the session or after 24 hours; \
     `termaxa undo` still works.",
);
const NO_TRIPWIRE: (&str, &str) = (
    "no ripcord point, because the policy has no tripwire on",
    "List some under `tripwires.on`; `termaxa undo` works without them.",
);

/// Put everything back to where a session first crossed a tripwire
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
        let mut points = backups.store.ripcords()?;
        points
            .retain(|point| point.session.starts_with(self.session.as_deref().unwrap_or_default()));
        let (no_point, next_step) = if backups.context.policy.settings().tripwires.on.is_empty() {
            NO_TRIPWIRE
        } else {
            NO_POINT
        };
        let chosen = points.iter().max_by_key(|point| (point.checkpoint.is_some(), point.set));
        let chosen =
            chosen.ok_or_else(|| Failure::usage(format!("there is {no_point}"), next_step));
        match self.action.unwrap_or(Action::Status) {
            Action::Status if points.is_empty() => say!("There is {no_point}. {next_step}"),
            Action::Status => points.iter().try_for_each(|point| status(&backups, point))?,
            Action::Diff { name_only } => {
                let point = chosen?;
                introduce(point);
                backups.show_changes(&backups.store.changes_since(point)?, name_only)?;
            }
            Action::Pull(consent) => {
                let point = chosen?;
                introduce(point);
                match point.checkpoint {
                    Some(id) => {
                        return backups.carry_out(
                            backups.store.plan_pull(point)?,
                            id,
                            "ripcord pull",
                            &consent,
                        );
                    }
                    None => say!("The session has changed nothing since."),
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn introduce(point: &Point) {
    let (session, reason) = (printable(&point.session), printable(&point.reason));
    say!("{BOLD}session {session}{BOLD:#}  {DIM}{}{DIM:#}  {reason}", timestamp(point.set));
    for what in &point.irreversible {
        say!("  {WARN}cannot be undone:{WARN:#} {}", printable(what));
    }
    if point.unlisted > 0 {
        say!("  {WARN}cannot be undone:{WARN:#} {} more, which `termaxa log` has", point.unlisted);
    }
}

fn status(backups: &Backups, point: &Point) -> Result<(), Failure> {
    introduce(point);
    let changes = backups.store.changes_since(point)?;
    say!("  {} since", counted((changes.files.len() + changes.other.len()) as u64, "change"));
    let sooner =
        if point.lifetime == Lifetime::Session { ", or when the session ends" } else { "" };
    say!("  expires {}{sooner}", timestamp(point.expires()));
    Ok(())
}
