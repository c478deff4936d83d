//! `termaxa ripcord`

use std::path::PathBuf;
use std::process::ExitCode;

use termaxa_audit::redact;
use termaxa_cli::Failure;
use termaxa_insure::{Lifetime, Point};
use termaxa_preview::counted;

use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, printable, say};
use crate::restoring::{Backups, Consent, Detail, Planned, ProjectArg, Queue, carry_out};
use crate::sessions::Sessions;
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

/// A session's point in one project. From a folder of repositories, a session may have several.
struct Cord<'a> {
    backups: &'a Backups,
    point: Point,
    /// The projects in which the session has an earlier point, which has the say over their files.
    left_out: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let projects = self.project.open_with_those_below()?;
        match self.action.as_ref().unwrap_or(&Action::Status) {
            Action::Status => self.status(&projects),
            Action::Diff { name_only } => self.diff(&projects, Detail::from_flag(*name_only)),
            Action::Pull(consent) => self.pull(&projects, consent),
        }
    }

    fn status(&self, projects: &[Backups]) -> Exit {
        let cords = self.find_cords(projects)?;
        if cords.is_empty() {
            say!("There is {NO_POINT}. {NEXT_STEP}");
        }
        for cord in &cords {
            cord.show_status()?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn diff(&self, projects: &[Backups], detail: Detail) -> Exit {
        let mut lines = Vec::new();
        for Cord { backups, point, left_out } in introduce_chosen(self.find_cords(projects)?)? {
            let changes = backups.store.changes_since(&point, &left_out)?;
            lines.extend(backups.diff_lines(&changes, detail)?);
        }
        pager::show(&lines);
        Ok(ExitCode::SUCCESS)
    }

    fn pull(&self, projects: &[Backups], consent: &Consent) -> Exit {
        let queue = Queue::join(projects)?;
        let mut plans = Vec::new();
        for Cord { backups, point, left_out } in introduce_chosen(self.find_cords(projects)?)? {
            if point.checkpoint.is_some() {
                let restore = backups.store.plan_pull(&point, &left_out)?;
                plans.push(Planned { backups, restore });
            }
        }
        if plans.is_empty() {
            say!("The session has changed nothing since.");
            return Ok(ExitCode::SUCCESS);
        }
        carry_out(plans, queue, "ripcord pull", consent)
    }

    /// The points that can be pulled, oldest first.
    fn find_cords<'a>(&self, projects: &'a [Backups]) -> Result<Vec<Cord<'a>>, Failure> {
        let mut points = Vec::new();
        let mut tripped = Vec::new();
        for backups in projects {
            let folder = if self.session.is_some() { None } else { Some(&*backups.context.cwd) };
            points.extend(backups.store.points(folder)?.into_iter().map(|point| (backups, point)));
            tripped.extend(backups.store.ripcords()?);
        }
        // A session that has crossed a tripwire is not taken back to its start anywhere.
        points.retain(|(_, point)| {
            let is_before_a_crossing =
                tripped.iter().any(|other| other.session == point.session && point.set < other.set);
            !is_before_a_crossing || tripped.contains(point)
        });
        points.sort_by_key(|(_, point)| point.set);

        let mut cords: Vec<Cord<'a>> = Vec::new();
        for (backups, point) in points {
            let mut left_out = Vec::new();
            for earlier in cords.iter().filter(|it| it.point.session == point.session) {
                if earlier.point.checkpoint.is_some() {
                    left_out.push(earlier.backups.store.project().to_owned());
                }
            }
            cords.push(Cord { backups, point, left_out });
        }
        if let Some(prefix) = &self.session
            && !cords.is_empty()
        {
            let mut sessions = Sessions::default();
            for Cord { point, .. } in &cords {
                sessions.add(&point.session, point.set.into(), "");
            }
            let session = sessions.find(prefix)?;
            cords.retain(|cord| cord.point.session == session);
        }
        Ok(cords)
    }
}

/// Introduces the points of the newest session that has changed something, and returns them.
fn introduce_chosen(mut cords: Vec<Cord<'_>>) -> Result<Vec<Cord<'_>>, Failure> {
    let points = cords.iter().map(|cord| &cord.point);
    let Some(newest) = points.max_by_key(|point| (point.checkpoint.is_some(), point.set)) else {
        return Err(Failure::usage(format!("there is {NO_POINT}"), NEXT_STEP));
    };
    let session = newest.session.clone();
    cords.retain(|cord| cord.point.session == session);
    for cord in &cords {
        cord.introduce();
    }
    Ok(cords)
}

impl Cord<'_> {
    fn introduce(&self) {
        let Self { backups, point, .. } = self;
        let mut heading = format!(
            "{BOLD}session {}{BOLD:#}  {DIM}{}{DIM:#}  {}",
            printable(&point.session),
            clock::local(point.set),
            printable(&point.reason)
        );
        if backups.is_elsewhere() {
            heading += &format!("  {DIM}in {}{DIM:#}", backups.display_root());
        }
        say!("{heading}");
        for what in &point.irreversible {
            say!("  {WARN}cannot be undone:{WARN:#} {}", printable(&redact(what)));
        }
        if point.unlisted > 0 {
            say!(
                "  {WARN}cannot be undone:{WARN:#} {} more, which `termaxa log` has",
                point.unlisted
            );
        }
    }

    fn show_status(&self) -> Result<(), Failure> {
        self.introduce();
        let Self { backups, point, left_out } = self;
        let changes = backups.store.changes_since(point, left_out)?;
        say!("  {} since", counted((changes.files.len() + changes.other.len()) as u64, "change"));
        let sooner =
            if point.lifetime == Lifetime::Session { ", or when the session ends" } else { "" };
        say!("  expires {}{sooner}", clock::local(point.expires()));
        Ok(())
    }
}
