//! The gate in a shell's place. Nobody is asked here: the terminal and stdin are the agent's.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, io};

use termaxa_cli::{Failure, consult};
use termaxa_harness::sandbox::Sandbox;
use termaxa_harness::wrap::{Shim, ShimTask, end_like};
use termaxa_harness::{Answer, Caller, Event, GateRequest, Receipt};
use termaxa_parse::Call;

use crate::exit::Exit;
use crate::launch;
use crate::out::note;

/// Does what a shell was started to do, if the gate lets it.
pub(crate) fn stand_in(shim: &Shim) -> Exit {
    let mut shell = shim.real_shell()?;
    match shim.task() {
        ShimTask::Command(call) => {
            let status = run(shim.caller(), call, &working_directory()?, &mut shell, None)?;
            Ok(status.map_or(ExitCode::FAILURE, end_like))
        }
        ShimTask::Housekeeping => {
            let error = shell.exec();
            Err(launch::cannot_start(&shell, error))
        }
        _ => {
            note!("[termaxa] No shell snapshot is taken under `termaxa wrap`.");
            Ok(ExitCode::FAILURE)
        }
    }
}

/// Runs `program`, which carries out `call`, between that call's two events. `None` if it was refused.
pub(crate) fn run(
    caller: Caller,
    call: Call,
    cwd: &Path,
    program: &mut Command,
    sandbox: Option<&Sandbox>,
) -> Result<Option<ExitStatus>, Failure> {
    let answer = consult(&GateRequest::new(caller.clone(), Event::Before(call.clone()), cwd));
    show(&answer);
    if matches!(answer, Answer::Ask(_) | Answer::Deny(_)) {
        return Ok(None);
    }
    let status = launch::run_to_end(program, sandbox);
    // A shim gets an explicit allow only for a call that a hook has passed, and will report the end of.
    if !matches!(answer, Answer::Allow(_)) {
        let receipt = Receipt::of_exit(status.as_ref().ok().and_then(ExitStatus::code));
        show(&consult(&GateRequest::new(caller, Event::After(call, receipt), cwd)));
    }
    status.map(Some)
}

/// A shell can start in a directory that has been deleted, and then only `PWD` names it.
fn working_directory() -> io::Result<PathBuf> {
    env::current_dir().or_else(|error| env::var_os("PWD").map(PathBuf::from).ok_or(error))
}

fn show(answer: &Answer) {
    match answer {
        Answer::Ask(reason) | Answer::Deny(reason) => note!("[termaxa] Not run. {reason}"),
        Answer::Note { message: Some(message), .. } => note!("[termaxa] {message}"),
        _ => {}
    }
}
