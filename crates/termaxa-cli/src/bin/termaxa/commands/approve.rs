//! `termaxa approve`

use std::process::ExitCode;

use termaxa_audit::Error;
use termaxa_cli::Context;

use crate::exit::Exit;
use crate::out::{BOLD, GOOD, printable, require_terminal, say};

/// Let a command that was refused with a code through once, insured
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  termaxa approve k7m2xq\n\n`termaxa approvals` shows which command each code stands for."
)]
pub(crate) struct Args {
    /// The code in the refusal
    code: String,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        require_terminal("approve")?;
        // The user's terminal need not be in the project where the agent was refused.
        let Some(project) = Context::here()?.home()?.issuer_of(self.code.trim())? else {
            return Err(Error::UnknownCode(self.code).into());
        };
        let code = project.approvals().approve(self.code.trim())?;
        say!("{GOOD}✓{GOOD:#} approved once, within the hour, in {}", printable(&code.cwd));
        for line in code.command.split('\n') {
            say!("  {BOLD}{}{BOLD:#}", printable(line));
        }
        say!("  {}", printable(&code.reason));
        say!(
            "Tell the agent to run it again. `termaxa approvals revoke {}` takes this back.",
            code.code
        );
        Ok(ExitCode::SUCCESS)
    }
}
