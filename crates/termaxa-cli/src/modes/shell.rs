//! The gate in a shell's place. Nobody is asked here: the terminal and stdin are the agent's.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, ExitStatus};

use termaxa_harness::sandbox::Sandbox;
use termaxa_harness::wrap::{Errand, Shim, end_like};
use termaxa_harness::{Answer, Event, Receipt, Visit};

use crate::failure::{Exit, Failure};
use crate::gate;
use crate::out::note;

/// Does what a shell was started to do, if the gate lets it.
pub(crate) fn stand_in(shim: &Shim) -> Exit {
    let mut shell = shim.real_shell()?;
    match shim.errand() {
        Errand::Command(call) => {
            // A shell can start in a directory that has been deleted.
            let cwd = std::env::current_dir()
                .or_else(|error| std::env::var_os("PWD").map(Into::into).ok_or(error))?;
            let status = run(shim.visit(call, &cwd), &mut shell, None)?;
            Ok(status.map_or(ExitCode::FAILURE, end_like))
        }
        Errand::Housekeeping => {
            let error = shell.exec();
            Err(Failure::cannot_start(&shell, &error))
        }
        _ => {
            note!("[termaxa] No shell snapshot is taken under `termaxa wrap`.");
            Ok(ExitCode::FAILURE)
        }
    }
}

/// Runs `program` between the two events of its call. `None` if it was refused.
pub(crate) fn run(
    mut visit: Visit,
    program: &mut Command,
    sandbox: Option<&Sandbox>,
) -> Result<Option<ExitStatus>, Failure> {
    let answer = gate::consult(&visit);
    tell(&answer);
    if matches!(answer, Answer::Ask(_) | Answer::Deny(_)) {
        return Ok(None);
    }
    let status = super::attend(program, sandbox);
    // An explicit allow is a hook's, and that hook will report the end too.
    if let (Event::Before(call), false) = (visit.event, matches!(answer, Answer::Allow(_))) {
        let code = status.as_ref().ok().and_then(ExitStatus::code);
        visit.event = Event::After(call, Receipt::new(code, code.is_none()));
        tell(&gate::consult(&visit));
    }
    status.map(Some)
}

fn tell(answer: &Answer) {
    match answer {
        Answer::Ask(reason) | Answer::Deny(reason) => note!("[termaxa] Not run. {reason}"),
        Answer::Note { message: Some(message), .. } => note!("[termaxa] {message}"),
        _ => {}
    }
}
