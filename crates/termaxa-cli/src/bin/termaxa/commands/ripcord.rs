//! `termaxa ripcord`

use std::path::PathBuf;
use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_insure::{Lifetime, Point};
use termaxa_preview::counted;

use crate::exit::Exit;
use crate::out::{BOLD, DIM, WARN, printable, say};
use crate::restoring::span::{OFFERED, sort_by_likeness};
use crate::restoring::{Backups, Consent, Planned, ProjectArg, Queue, carry_out};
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
        let action = self.action.as_ref().unwrap_or(&Action::Status);
        let queue = Queue::join(if matches!(action, Action::Pull(_)) { &projects } else { &[] })?;
        let cords = self.find_cords(&projects)?;
        match action {
            Action::Status if cords.is_empty() => say!("There is {NO_POINT}. {NEXT_STEP}"),
            Action::Status => {
                for cord in &cords {
                    cord.show_status()?;
                }
            }
            Action::Diff { name_only } => {
                let mut lines = Vec::new();
                for Cord { backups, point, left_out } in introduce_chosen(cords)? {
                    let changes = backups.store.changes_since(&point, &left_out)?;
                    if backups.is_elsewhere() {
                        lines.push(format!("in {}", backups.display_path(backups.store.project())));
                    }
                    lines.extend(backups.list_changes(&changes));
                    if !name_only {
                        lines.extend(backups.list_patches(&changes)?);
                    }
                }
                pager::show(&lines);
            }
            Action::Pull(consent) => {
                let mut plans = Vec::new();
                for Cord { backups, point, left_out } in introduce_chosen(cords)? {
                    if point.checkpoint.is_some() {
                        let restore = backups.store.plan_pull(&point, &left_out)?;
                        plans.push(Planned { backups, restore });
                    }
                }
                if !plans.is_empty() {
                    return carry_out(plans, queue, "ripcord pull", consent);
                }
                say!("The session has changed nothing since.");
            }
        }
        Ok(ExitCode::SUCCESS)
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
            let mut its_own = tripped.iter().filter(|other| other.session == point.session);
            its_own.all(|other| other.set <= point.set) || tripped.contains(point)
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
            let session = find_session(prefix, &cords)?;
            cords.retain(|cord| cord.point.session == session);
        }
        Ok(cords)
    }
}

/// The one session among `cords` whose id starts with `prefix`.
fn find_session(prefix: &str, cords: &[Cord<'_>]) -> Result<String, Failure> {
    let mut points: Vec<&Point> = Vec::new();
    for Cord { point, .. } in cords {
        if point.session == prefix {
            return Ok(prefix.to_owned());
        }
        if points.iter().all(|known| known.session != point.session) {
            points.push(point);
        }
    }
    sort_by_likeness(&mut points, prefix, |point| point.session.clone());
    let matches = points.iter().filter(|point| point.session.starts_with(prefix)).count();
    if matches == 1 {
        return Ok(points[0].session.clone());
    }
    let cause =
        format!("{} with a point start with `{prefix}`", counted(matches as u64, "session"));
    let mut next_step = "The nearest are:".to_owned();
    for point in points.iter().take(OFFERED) {
        next_step += &format!("\n  {}  {}", point.session, clock::local(point.set));
    }
    Err(Failure::usage(cause, next_step))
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
            heading +=
                &format!("  {DIM}in {}{DIM:#}", backups.display_path(backups.store.project()));
        }
        say!("{heading}");
        for what in &point.irreversible {
            say!("  {WARN}cannot be undone:{WARN:#} {}", printable(what));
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
