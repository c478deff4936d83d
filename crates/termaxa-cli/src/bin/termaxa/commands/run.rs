//! `termaxa run`

use std::ffi::OsString;
use std::process::{Command, ExitCode, ExitStatus};

use termaxa_cli::{Context, Failure};
use termaxa_parse::Call;

use crate::exit::Exit;
use crate::{interactive, launch};

/// Run one command through the gate: preview, approve, insure, run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa run git reset --hard
  termaxa run sh -c 'rm -r drafts && make'
  termaxa run --sandbox cargo build

The exit status is the command's own; 1 if it was refused or declined; 2 if it could not start.")]
pub(crate) struct Args {
    /// On Linux, let it write only to the project, temp and caches, and read no keys
    #[arg(long)]
    sandbox: bool,
    /// The program and its arguments. No shell reads them
    #[arg(trailing_var_arg = true, required = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        let mut program = Command::new(launch::program_file(&self.words[0]));
        program.args(&self.words[1..]);
        let status = self.run_gated(&context, Call::argv(&self.words), &mut program)?;
        let Some(code) = status.and_then(|status| status.code()) else {
            // It was refused, or a signal ended it.
            return Ok(ExitCode::FAILURE);
        };
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }

    #[cfg(unix)]
    fn run_gated(
        &self,
        context: &Context,
        call: Call,
        program: &mut Command,
    ) -> Result<Option<ExitStatus>, Failure> {
        use termaxa_harness::{Caller, EntryPoint};

        let sandbox = if self.sandbox { Some(launch::sandbox(context, None)?) } else { None };
        if termaxa_cli::supervision::socket().is_some() {
            // This terminal is the supervised account's, so whoever sits at it cannot approve.
            let mut caller = Caller::new(EntryPoint::Shim);
            caller.call_id = Some(format!("run-{}", std::process::id()));
            return crate::shim::run(caller, call, &context.cwd, program, sandbox.as_ref());
        }
        interactive::run(context, &call, || launch::run_to_end(program, sandbox.as_ref()))
    }

    #[cfg(not(unix))]
    fn run_gated(
        &self,
        context: &Context,
        call: Call,
        program: &mut Command,
    ) -> Result<Option<ExitStatus>, Failure> {
        if self.sandbox {
            return Err(Failure::usage(
                "the sandbox needs Linux, so nothing was started",
                "Run it under WSL, or without --sandbox.",
            ));
        }
        interactive::run(context, &call, || launch::run_to_end(program))
    }
}
