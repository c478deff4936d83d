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
        let state = site.known_state()?;
        let approvals = state.as_ref().map(|state| state.approvals());
        let Some(Action::Revoke { name, all }) = self.action else {
            let (programs, codes) = match approvals {
                Some(approvals) => (approvals.programs()?, approvals.codes()?),
                None => Default::default(),
            };
            if self.json {
                say!("{}", serde_json::json!({ "programs": programs, "codes": codes }));
            } else {
                list(&programs, &codes);
            }
            return Ok(ExitCode::SUCCESS);
        };

        let name = Some(name.join(" ")).filter(|_| !all);
        // `approve` works from any folder, so taking a code back does too.
        let holds_code = |project: &termaxa_audit::Project| {
            project
                .approvals()
                .codes()
                .is_ok_and(|codes| codes.iter().any(|code| Some(&code.code) == name.as_ref()))
        };
        let project = site.home()?.projects()?.into_iter().find(holds_code).or(state);
        let revoked = project
            .map(|project| project.approvals().revoke(name.as_deref()))
            .transpose()?
            .unwrap_or_default();
        if self.json {
            say!("{}", serde_json::json!({ "revoked": revoked }));
        } else {
            revoked.iter().for_each(|what| say!("{GOOD}✓{GOOD:#} revoked {}", one_line(what)));
        }
        if revoked.is_empty() && !all {
            note!("Nothing by that name is approved here. `termaxa approvals` lists what is.");
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn list(programs: &[Approved], codes: &[Code]) {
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
