//! `termaxa approvals`

use std::process::ExitCode;

use termaxa_audit::{Approved, Code};
use termaxa_cli::Context;

use crate::exit::Exit;
use crate::out::{BOLD, DIM, GOOD, note, one_line, printable, say};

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
        let context = Context::here()?;
        match &self.action {
            Some(Action::Revoke { all: true, .. }) => self.revoke(&context, None),
            Some(Action::Revoke { name, .. }) => self.revoke(&context, Some(&name.join(" "))),
            Some(Action::List) | None => self.list(&context),
        }
    }

    fn list(&self, context: &Context) -> Exit {
        let mut programs = Vec::new();
        let mut codes = Vec::new();
        if let Some(state) = context.known_state()? {
            programs = state.approvals().programs()?;
            codes = state.approvals().codes()?;
        }
        if self.json {
            say!("{}", serde_json::json!({ "programs": programs, "codes": codes }));
        } else if programs.is_empty() && codes.is_empty() {
            say!("Nothing is approved in this project, and no refusal is waiting.");
        } else {
            show_programs(&programs);
            show_codes(&codes);
        }
        Ok(ExitCode::SUCCESS)
    }

    /// With no `name`, it takes back all of this project's.
    fn revoke(&self, context: &Context, name: Option<&str>) -> Exit {
        // `approve` works from any folder, so taking a code back does too.
        let issuer = match name {
            Some(code) => context.home()?.issuer_of(code)?,
            None => None,
        };
        let revoked = match issuer.or(context.known_state()?) {
            Some(project) => project.approvals().revoke(name)?,
            None => Vec::new(),
        };
        if self.json {
            say!("{}", serde_json::json!({ "revoked": revoked }));
        } else {
            for approval in &revoked {
                say!("{GOOD}✓{GOOD:#} revoked {}", one_line(approval));
            }
        }
        if revoked.is_empty() && name.is_some() {
            note!("Nothing by that name is approved here. `termaxa approvals` lists what is.");
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show_programs(programs: &[Approved]) {
    if !programs.is_empty() {
        say!("{BOLD}Programs that no longer ask{BOLD:#}");
    }
    for Approved { program, at, command, .. } in programs {
        say!("  {:<24} {DIM}{}  {}{DIM:#}", printable(program), at.local(), one_line(command));
    }
}

fn show_codes(codes: &[Code]) {
    if !codes.is_empty() {
        say!("{BOLD}Codes{BOLD:#}");
    }
    for Code { code, approved, command, .. } in codes {
        let status = if *approved { "approved" } else { "waiting" };
        say!("  {code}  {status:<8}  {}", one_line(command));
    }
}
