//! `termaxa run`

use std::ffi::OsString;
use std::process::{Command, ExitCode, ExitStatus};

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
  termaxa run --sandbox -- cargo build

The exit status is the command's own; 1 if it was refused or declined; 2 if it could not start.")]
pub(crate) struct Args {
    /// On Linux, let it write only to the project, temp and caches, and read no keys
    #[arg(long)]
    sandbox: bool,
    /// The program and its arguments. No shell reads them
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        let call = Call::argv(&self.words);
        let mut program = Command::new(&self.words[0]);
        program.args(&self.words[1..]);
        let status = self.gated(&site, call, &mut program)?;
        let code = status.and_then(|status| status.code()).and_then(|code| u8::try_from(code).ok());
        Ok(ExitCode::from(code.unwrap_or(1)))
    }

    #[cfg(unix)]
    fn gated(
        &self,
        site: &Site,
        call: Call,
        program: &mut Command,
    ) -> Result<Option<ExitStatus>, Failure> {
        use termaxa_harness::{Door, Event, Visit};

        use crate::modes;

        let sandbox = self.sandbox.then(|| modes::sandbox(site, None)).transpose()?;
        if modes::supervisor_socket().is_some() {
            // This terminal is the supervised account's, so whoever sits at it cannot approve.
            let mut visit = Visit::new(Door::Shell, Event::Before(call), &site.cwd);
            visit.call_id = Some(format!("run-{}", std::process::id()));
            return modes::shell::run(visit, program, sandbox.as_ref());
        }
        let execute = || modes::attend(program, sandbox.as_ref());
        run_for_person(site, &call, Caller::person(Source::Run), ask_at_terminal, execute)
    }

    #[cfg(not(unix))]
    fn gated(
        &self,
        site: &Site,
        call: Call,
        program: &mut Command,
    ) -> Result<Option<ExitStatus>, Failure> {
        if self.sandbox {
            return Err(Failure::new("the sandbox needs Linux, so nothing was started."));
        }
        let execute = || program.status().map_err(|error| Failure::cannot_start(program, &error));
        run_for_person(site, &call, Caller::person(Source::Run), ask_at_terminal, execute)
    }
}
