//! `termaxa approvals`

use std::process::ExitCode;

use termaxa_audit::{Approved, Code};

use crate::failure::Exit;
use crate::figures::one_line;
use crate::out::{BOLD, DIM, GOOD, note, printable, say};
use crate::site::Site;

/// List the programs that no longer ask here, and the refusals that wait for `termaxa approve`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa approvals
  termaxa approvals revoke frob build")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them, which is also the default
    #[command(after_help = "Example:\n  termaxa approvals list --json")]
    List,
    /// Take approvals back. Exits 1 if there was none by that name
    #[command(
        after_help = "Examples:\n  termaxa approvals revoke frob\n  termaxa approvals revoke --all"
    )]
    Revoke {
        /// A code, a program with all its subcommands, or a program and one subcommand
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        name: Vec<String>,
        /// Every approval of this project
        #[arg(long)]
        all: bool,
    },
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        match self.action {
            Some(Action::Revoke { all: true, .. }) => revoke(&site, None, self.json),
            Some(Action::Revoke { name, .. }) => revoke(&site, Some(&name.join(" ")), self.json),
            Some(Action::List) | None => list(&site, self.json),
        }
    }
}

fn list(site: &Site, json: bool) -> Exit {
    let (programs, codes) = match site.known_state()? {
        Some(state) => (state.approvals().programs()?, state.approvals().codes()?),
        None => Default::default(),
    };
    if json {
        say!("{}", serde_json::json!({ "programs": programs, "codes": codes }));
    } else {
        show(&programs, &codes);
    }
    Ok(ExitCode::SUCCESS)
}

/// With no `name`, it takes back all of this project's.
fn revoke(site: &Site, name: Option<&str>, json: bool) -> Exit {
    // `approve` works from any folder, so taking a code back does too.
    let issuer = match name {
        Some(code) => site.home()?.issuer_of(code)?,
        None => None,
    };
    let revoked = match issuer.or(site.known_state()?) {
        Some(project) => project.approvals().revoke(name)?,
        None => Vec::new(),
    };
    if json {
        say!("{}", serde_json::json!({ "revoked": revoked }));
    } else {
        revoked.iter().for_each(|what| say!("{GOOD}✓{GOOD:#} revoked {}", one_line(what)));
    }
    if revoked.is_empty() && name.is_some() {
        note!("Nothing by that name is approved here. `termaxa approvals` lists what is.");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn show(programs: &[Approved], codes: &[Code]) {
    if programs.is_empty() && codes.is_empty() {
        return say!("Nothing is approved in this project, and no refusal is waiting.");
    }
    if !programs.is_empty() {
        say!("{BOLD}Programs that no longer ask{BOLD:#}");
    }
    for Approved { program, at, command, .. } in programs {
        say!("  {:<24} {DIM}{at}  {}{DIM:#}", printable(program), one_line(command));
    }
    if !codes.is_empty() {
        say!("{BOLD}Codes{BOLD:#}");
    }
    for Code { code, approved, command, .. } in codes {
        say!(
            "  {code}  {:<8}  {}",
            if *approved { "approved" } else { "waiting" },
            one_line(command)
        );
    }
}
