//! Judges each argument as a command in the working directory. Exits 1 unless all are allowed.
#![allow(clippy::print_stdout, reason = "it is a command-line tool")]

use std::process::ExitCode;

use termaxa_policy::{Action, CheckError, check};

fn main() -> Result<ExitCode, CheckError> {
    let mut status = ExitCode::SUCCESS;
    for command in std::env::args().skip(1) {
        let verdict = check(&command, ".")?;
        println!("{}: {}", verdict.action(), verdict.reason());
        if verdict.action() != Action::Allow {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
