//! `termaxa supervise`

use std::path::{Path, PathBuf};
use std::{panic, process};

use termaxa_cli::supervision::Supervisor;
use termaxa_cli::{Context, Failure};
use termaxa_harness::supervisor::{default_socket, user_id};

use crate::exit::Exit;
use crate::out::{note, printable};

/// Decide, insure and record for agents that run as another account, until stopped
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa supervise
  termaxa supervise --agent agent --socket /var/lib/termaxa/supervise.sock /srv/shop

Policies are read once, at the start, and must be as you last accepted them. The socket stays when the
supervisor stops, so hooks refuse until it is back or you remove it. `termaxa init --supervised` prints the set-up.")]
pub(crate) struct Args {
    /// The projects to hold [default: this one, or else all that have an accepted policy]
    projects: Vec<PathBuf>,
    /// An account to serve besides your own, by name or number. May be repeated
    #[arg(long, value_name = "ACCOUNT")]
    agent: Vec<String>,
    /// Where to listen [default: TERMAXA_SOCKET, else under XDG_RUNTIME_DIR or the state folder]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let here = Context::here()?;
        let socket = match &self.socket {
            Some(socket) => socket.clone(),
            None => default_socket(here.home()?.path()),
        };
        let agents = self.agent.iter().map(|account| user_id(account)).collect::<Result<_, _>>()?;
        let contexts = self.contexts(here)?;
        let roots: Vec<_> =
            contexts.iter().filter_map(Context::root).map(Path::to_string_lossy).collect();
        let roots = roots.join(", ");
        let supervisor = Supervisor::bind(&socket, contexts, agents)?;
        note!("Supervising {} at {}", printable(&roots), socket.display());
        abort_on_panic();
        supervisor.serve()
    }

    fn contexts(&self, here: Context) -> Result<Vec<Context>, Failure> {
        if !self.projects.is_empty() {
            return self.projects.iter().map(|folder| named_project(folder)).collect();
        }
        if here.root().is_some() {
            return Ok(vec![here]);
        }
        let mut contexts = Vec::new();
        for state in here.home()?.projects()? {
            if let Ok(Some(_)) = state.accepted()
                && let Some(root) = state.root()
                && root.is_dir()
            {
                contexts.push(Context::at(root));
            }
        }
        Ok(contexts)
    }
}

fn named_project(folder: &Path) -> Result<Context, Failure> {
    let context = Context::at(folder);
    if !folder.is_dir() || context.root().is_none() {
        let cause = format!("{} is not a project", folder.display());
        return Err(Failure::usage(cause, "Name its folder."));
    }
    Ok(context)
}

/// A panic in any call ends the whole supervisor, because a release build cannot unwind. Calls are
/// then refused until it is back. It aborts and does not exit 2, which tells a service manager that
/// the set-up is wrong and that a restart would not help.
fn abort_on_panic() {
    panic::set_hook(Box::new(|panic| {
        note!("[termaxa] internal error, so the supervisor stops: {panic}\nPlease report it.");
        process::abort();
    }));
}
