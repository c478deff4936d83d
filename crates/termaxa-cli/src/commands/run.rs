//! `termaxa run`

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use termaxa_audit::Source;
use termaxa_parse::Call;

use crate::failure::{Exit, Failure};
use crate::gate::{Caller, ask_at_terminal, run_for_person};
use crate::site::Site;

/// Run one command through the gate: preview, approve, insure, run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa run -- git reset --hard
  termaxa run -- sh -c 'rm -r drafts && make'

The exit status is the command's own; 1 if it was refused or declined; 2 if it could not start.")]
pub(crate) struct Args {
    /// The program and its arguments. No shell reads them
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        let call = Call::argv(&self.words);
        let execute = || {
            Command::new(&self.words[0]).args(&self.words[1..]).status().map_err(|error| {
                Failure::new(format!(
                    "`{}` could not start: {error}. Check its name and PATH.",
                    self.words[0].display()
                ))
            })
        };
        let status =
            run_for_person(&site, &call, Caller::person(Source::Run), ask_at_terminal, execute)?;
        let code = status.and_then(|status| status.code()).and_then(|code| u8::try_from(code).ok());
        Ok(ExitCode::from(code.unwrap_or(1)))
    }
}
