//! `termaxa paths`

use std::path::Path;
use std::process::ExitCode;

use crate::failure::Exit;
use crate::out::{DIM, printable, say};
use crate::site::Site;

/// Show where the policy and the state are
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  termaxa paths")]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        let state = site.known_state()?;
        let row = |label: &str, path: Option<&Path>, otherwise: &str| {
            let shown = path.map_or(otherwise.into(), Path::to_string_lossy);
            say!("{DIM}{label:<12}{DIM:#} {}", printable(&shown));
        };
        row("project", site.root(), "none here");
        row("policy", site.policy_path(), "the built-in starter; `termaxa init` writes it out");
        row("user policy", site.user_policy().as_deref(), "");
        row("state", Some(site.home()?.path()), "");
        row("record", state.as_ref().map(|state| state.log().file()).as_deref(), "none yet");
        row("backups", state.as_ref().map(crate::site::store_path).as_deref(), "none yet");
        Ok(ExitCode::SUCCESS)
    }
}
