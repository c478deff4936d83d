//! How a subcommand ends.

use std::process::ExitCode;

use termaxa_cli::Failure;
use termaxa_parse::Action;

/// The status of a usage error or an internal one. Status 1 is an answer: "no".
pub(crate) const ERROR: u8 = 2;
/// The status of `check` and `explain` for an ask.
pub(crate) const ASK: u8 = 3;
/// The status of `check` and `explain` for a deny.
pub(crate) const DENY: u8 = 4;

/// A subcommand's status, or the failure that `main` prints before it exits with [`ERROR`].
pub(crate) type Exit = Result<ExitCode, Failure>;

/// The status that tells a script the decision.
pub(crate) fn of_decision(decision: Action) -> ExitCode {
    match decision {
        Action::Allow => ExitCode::SUCCESS,
        Action::Ask => ExitCode::from(ASK),
        Action::Deny => ExitCode::from(DENY),
    }
}
