//! `termaxa uninstall`

use std::process::ExitCode;

use termaxa_cli::{Context, Failure};
use termaxa_harness::Agent;
use termaxa_harness::wiring::Scope;

use crate::agents::{self, show_edit};
use crate::exit::{self, Exit};
use crate::out::{BAD, note, printable, say};

/// Take out the hooks that `init` added. The policy, the record and the backups stay
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa uninstall
  termaxa uninstall --codex
  termaxa uninstall --global

With no agent named, it unwires them all.")]
pub(crate) struct Args {
    /// Take out your user-level hooks instead of this project's
    #[arg(long)]
    global: bool,
    #[command(flatten)]
    agents: agents::Flags,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        if !self.global && context.project_to_wire().is_none() {
            return Err(Failure::usage(
                "this is not a project",
                "Change to one, or run `termaxa uninstall --global`.",
            ));
        }
        let wiring = context.wiring()?;
        let scope = if self.global { Scope::User } else { Scope::Project };
        let mut removed = false;
        let mut failed = false;
        let agents = self.agents.named().unwrap_or_else(|| Agent::ALL.into());
        // Two agents may share a folder, which goes with the first that `init` wired.
        for agent in agents.into_iter().rev() {
            match wiring.uninstall(agent, scope) {
                Ok(edits) => {
                    for edit in &edits {
                        show_edit(&wiring, agent, edit);
                        removed = true;
                    }
                }
                Err(error) => {
                    note!("{BAD}error:{BAD:#} {}.", printable(&error.to_string()));
                    failed = true;
                }
            }
        }
        if failed {
            return Ok(ExitCode::from(exit::ERROR));
        }
        if removed {
            say!("\nThe policy, the record and the backups are kept. `termaxa paths` shows where.");
        } else if self.global {
            say!("There was no user-level hook to take out.");
        } else {
            say!(
                "There was no hook to take out of this project. `--global` looks at your user-level ones."
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}
