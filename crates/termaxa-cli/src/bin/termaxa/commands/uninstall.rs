//! `termaxa uninstall`

use std::process::ExitCode;

use termaxa_cli::{Context, Failure};
use termaxa_harness::Agent;
use termaxa_harness::wiring::{ConfigEdit, Finding};
use termaxa_policy::Mode;

use crate::agents::{self, show_edit, show_finding};
use crate::exit::{self, Exit};
use crate::out::{BAD, BOLD, note, printable, say};

/// Take out the hooks that `init` added. The record and the backups stay
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa uninstall
  termaxa uninstall --codex
  termaxa uninstall --global
  termaxa uninstall --all

With no agent named, it unwires them all. The policy stays too, except with --all.")]
pub(crate) struct Args {
    /// Take out the hooks that `init --global` added, instead of this project's
    #[arg(long)]
    global: bool,
    /// Take the gate out of every project and out of your own settings. A policy that is not
    /// committed moves to the state folder
    #[arg(long, conflicts_with = "global")]
    all: bool,
    #[command(flatten)]
    agents: agents::Flags,
}

/// What has happened so far. One broken file does not stop the rest.
#[derive(Default)]
struct Progress {
    has_removed: bool,
    has_failed: bool,
    /// The project's name, which is shown before its first line.
    heading: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        let mut progress = Progress::default();
        if self.all {
            self.leave_every_project(&context, &mut progress)?;
        } else if self.global {
            self.unwire(&context, Context::unwire_user, &mut progress)?;
        } else {
            self.leave_this_project(&context, &mut progress)?;
        }

        if progress.has_failed {
            return Ok(ExitCode::from(exit::ERROR));
        }
        if self.all {
            let state = context.home()?.path().to_string_lossy();
            say!("\nThe record and the backups are kept in {}.", printable(&state));
        } else if progress.has_removed {
            say!("\nThe policy, the record and the backups are kept. `termaxa paths` shows where.");
        } else if self.global {
            say!(
                "There was no user-level hook for every project. `--all` takes out each project's."
            );
        } else {
            say!(
                "There was no hook to take out of this project. `--global` looks at your user-level ones."
            );
        }
        Ok(ExitCode::SUCCESS)
    }

    fn leave_this_project(
        &self,
        context: &Context,
        progress: &mut Progress,
    ) -> Result<(), Failure> {
        if context.project_to_wire().is_none() {
            return Err(Failure::usage(
                "this is not a project",
                "Change to one, or run `termaxa uninstall --global` or `termaxa uninstall --all`.",
            ));
        }
        let enrolled = context.enrolled_agents()?;
        self.unwire(context, Context::unwire_project, progress)?;
        if self.agents.named().is_none() {
            progress.show(context.remove_refs());
        }
        let still_enrolled = context.enrolled_agents()?;
        progress.has_removed |= still_enrolled != enrolled;
        for agent in self.chosen().into_iter().filter(|agent| still_enrolled.contains(agent)) {
            show_finding(&Finding::warning(
                format!(
                    "{agent} is still gated here, as part of another worktree or an outer project"
                ),
                "run `termaxa uninstall` where you ran `termaxa init`",
            ));
        }
        Ok(())
    }

    fn leave_every_project(&self, here: &Context, progress: &mut Progress) -> Result<(), Failure> {
        let is_whole = self.agents.named().is_none();
        for root in here.known_projects()? {
            let context = Context::at(&root);
            progress.heading = Some(root.display().to_string());
            self.unwire(&context, Context::unwire_project, progress)?;
            if is_whole {
                progress.show(context.remove_refs());
                progress.show(context.remove_policy());
            }
        }
        for root in here.home()?.roster()?.roots().iter().filter(|root| !root.exists()) {
            show_finding(&Finding::note(format!(
                "{} is no longer there. If you moved it, run this again inside it",
                root.display()
            )));
        }
        progress.heading = Some("Your own settings".to_owned());
        for agent in self.chosen() {
            here.home()?.withdraw_everywhere(agent.id())?;
        }
        self.unwire(here, Context::unwire_user, progress)?;
        if is_whole {
            here.choose_mode_everywhere(Mode::Enforce)?;
            here.wiring()?.retire()?;
        }
        Ok(())
    }

    fn unwire(
        &self,
        context: &Context,
        unwire: fn(&Context, Agent) -> Result<Vec<ConfigEdit>, Failure>,
        progress: &mut Progress,
    ) -> Result<(), Failure> {
        let wiring = context.wiring()?;
        // Two agents may share a folder, which goes with the first that `init` wired.
        for agent in self.chosen().into_iter().rev() {
            match unwire(context, agent) {
                Ok(edits) => {
                    for edit in &edits {
                        progress.note_removal();
                        show_edit(&wiring, agent, edit);
                    }
                }
                Err(failure) => progress.fail(&failure),
            }
        }
        Ok(())
    }

    fn chosen(&self) -> Vec<Agent> {
        self.agents.named().unwrap_or_else(|| Agent::ALL.into())
    }
}

impl Progress {
    fn show(&mut self, done: Result<Option<Finding>, Failure>) {
        match done {
            Ok(Some(finding)) => {
                self.note_removal();
                show_finding(&finding);
            }
            Ok(None) => {}
            Err(failure) => self.fail(&failure),
        }
    }

    fn note_removal(&mut self) {
        self.has_removed = true;
        self.show_heading();
    }

    fn fail(&mut self, failure: &Failure) {
        self.has_failed = true;
        self.show_heading();
        note!("{BAD}error:{BAD:#} {failure}");
    }

    fn show_heading(&mut self) {
        if let Some(heading) = self.heading.take() {
            say!("{BOLD}{}{BOLD:#}", printable(&heading));
        }
    }
}
