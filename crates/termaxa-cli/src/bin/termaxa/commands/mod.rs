//! One thin file for each subcommand. The doc comments on its `Args` are its `--help`.

mod allow;
mod approvals;
mod approve;
mod backups;
mod breaker;
mod check;
mod checkpoint;
mod completions;
mod demo;
mod diff;
mod doctor;
mod explain;
pub(crate) mod hook;
mod init;
mod line;
mod log;
mod man;
mod mode;
mod notify;
mod paths;
mod policy;
mod redo;
mod replay;
mod report;
mod restore;
mod ripcord;
mod rollback;
mod run;
mod secret;
mod stats;
mod status;
#[cfg(unix)]
mod supervise;
mod timeline;
mod undo;
mod uninstall;
#[cfg(unix)]
mod wrap;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::Exit;
use crate::out::{BOLD, say};

/// A gate between an AI coding agent and the shell: it decides, previews, insures and records.
#[derive(Parser)]
#[command(
    name = "termaxa",
    version,
    after_help = "\
Examples:
  termaxa demo
  termaxa check rm -rf src
  termaxa init --claude-code
  termaxa undo --turn

`termaxa help COMMAND` explains one command."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Check(check::Args),
    Explain(explain::Args),
    Run(run::Args),
    #[cfg(unix)]
    Wrap(wrap::Args),
    #[cfg(unix)]
    Supervise(supervise::Args),
    Status(status::Args),
    Timeline(timeline::Args),
    Undo(undo::Args),
    Redo(redo::Args),
    Checkpoint(checkpoint::Args),
    Restore(restore::Args),
    Rollback(rollback::Args),
    Diff(diff::Args),
    Backups(backups::Args),
    Ripcord(ripcord::Args),
    Secret(secret::Args),
    Replay(replay::Args),
    Log(log::Args),
    Report(report::Args),
    Stats(stats::Args),
    Breaker(breaker::Args),
    Mode(mode::Args),
    Allow(allow::Args),
    Approve(approve::Args),
    Approvals(approvals::Args),
    Notify(notify::Args),
    Policy(policy::Args),
    Paths(paths::Args),
    Uninstall(uninstall::Args),
    Hook(hook::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Cli {
    pub(crate) fn run(self) -> Exit {
        let Some(command) = self.command else { return Ok(greet()) };
        match command {
            Command::Demo(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Explain(args) => args.run(),
            Command::Run(args) => args.run(),
            #[cfg(unix)]
            Command::Wrap(args) => args.run(),
            #[cfg(unix)]
            Command::Supervise(args) => args.run(),
            Command::Undo(args) => args.run(),
            Command::Redo(args) => args.run(),
            Command::Restore(args) => args.run(),
            Command::Checkpoint(args) => args.run(),
            Command::Status(args) => args.run(),
            Command::Timeline(args) => args.run(),
            Command::Rollback(args) => args.run(),
            Command::Diff(args) => args.run(),
            Command::Backups(args) => args.run(),
            Command::Ripcord(args) => args.run(),
            Command::Secret(args) => args.run(),
            Command::Replay(args) => args.run(),
            Command::Log(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Stats(args) => args.run(),
            Command::Breaker(args) => args.run(),
            Command::Mode(args) => args.run(),
            Command::Allow(args) => args.run(),
            Command::Approve(args) => args.run(),
            Command::Approvals(args) => args.run(),
            Command::Notify(args) => args.run(),
            Command::Policy(args) => args.run(),
            Command::Paths(args) => args.run(),
            Command::Init(args) => args.run(),
            Command::Doctor(args) => args.run(),
            Command::Uninstall(args) => args.run(),
            Command::Completions(args) => args.run(Self::command()),
            Command::Man(args) => args.run(Self::command()),
            Command::Hook(args) => Ok(args.run()),
        }
    }
}

fn greet() -> ExitCode {
    say!(
        "\
{BOLD}Termaxa{BOLD:#} is a gate between an AI coding agent and your shell. It shows what a command would
destroy, takes a backup it can restore, and asks or refuses by a policy you can read.

  termaxa demo               see it work on a throwaway project
  termaxa check rm -rf src   judge one command, without running it
  termaxa replay             judge what your agents have already run
  termaxa init --observe     wire this project, and only watch for now
  termaxa status             see what your agents have changed
  termaxa undo --turn        take back all that the last prompt caused

`termaxa --help` lists every command."
    );
    ExitCode::SUCCESS
}
