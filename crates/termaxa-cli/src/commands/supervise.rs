//! `termaxa supervise`

use std::path::PathBuf;

use termaxa_harness::supervisor::default_socket;

use crate::failure::{Exit, Failure};
use crate::modes::{supervising::Post, user_id};
use crate::out::{note, printable};
use crate::site::Site;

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
        let here = Site::here()?;
        let socket = self
            .socket
            .clone()
            .map_or_else(|| here.home().map(|it| default_socket(it.path())), Ok)?;
        let agents = self.agent.iter().map(|account| user_id(account)).collect::<Result<_, _>>()?;
        let sites = self.sites(here)?;
        let roots = sites.iter().filter_map(Site::root).map(|root| root.to_string_lossy());
        let roots = roots.collect::<Vec<_>>().join(", ");
        let post = Post::open(&socket, sites, agents)?;
        note!("Supervising {} at {}", printable(&roots), socket.display());
        post.serve()
    }

    fn sites(&self, here: Site) -> Result<Vec<Site>, Failure> {
        let named = |folder: &PathBuf| {
            let site = folder.canonicalize().ok().map(|folder| Site::at(&folder, None));
            site.filter(|site| site.root().is_some() && site.cwd.is_dir()).ok_or_else(|| {
                Failure::new(format!("{} is not a project. Name its folder.", folder.display()))
            })
        };
        if !self.projects.is_empty() {
            return self.projects.iter().map(named).collect();
        }
        if here.root().is_some() {
            return Ok(vec![here]);
        }
        let known = here.home()?.projects()?;
        let accepted = known.iter().filter(|state| matches!(state.accepted(), Ok(Some(_))));
        let roots = accepted.filter_map(|state| state.root()).filter(|root| root.is_dir());
        Ok(roots.map(|root| Site::at(root, None)).collect())
    }
}
