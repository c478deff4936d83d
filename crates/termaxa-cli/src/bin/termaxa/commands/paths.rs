//! `termaxa paths`

use std::path::Path;
use std::process::ExitCode;

use termaxa_cli::{Context, store_path};

use crate::agents::show_news_of_namesake;
use crate::exit::Exit;
use crate::out::{DIM, printable, say};

/// Show where the policy and the state are
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  termaxa paths")]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        let state = context.known_state()?;
        let record = state.as_ref().map(|state| state.log().file());
        let backups = state.as_ref().map(store_path);
        row("project", context.root(), "none here");
        row("policy", context.policy_path(), "the built-in starter; `termaxa init` writes it out");
        row("user policy", context.user_policy().as_deref(), "");
        row("state", Some(context.home()?.path()), "");
        row("record", record.as_deref(), "none yet");
        row("backups", backups.as_deref(), "none yet");
        show_news_of_namesake(&context);
        Ok(ExitCode::SUCCESS)
    }
}

fn row(label: &str, path: Option<&Path>, if_none: &str) {
    let text = path.map_or(if_none.into(), Path::to_string_lossy);
    say!("{DIM}{label:<12}{DIM:#} {}", printable(&text));
}
