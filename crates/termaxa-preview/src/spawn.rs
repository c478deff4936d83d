//! The one way that previews and insurance start a program.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Why a program gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpawnError {
    /// It is not installed.
    #[error("`{0}` is not on PATH; install it, or add its folder to PATH")]
    NotFound(String),
    /// It was still running at the deadline, and was stopped.
    #[error("`{0}` did not finish in time, and was stopped")]
    TimedOut(String),
    /// The system would not start it.
    #[error("could not run `{0}`: {1}")]
    Io(String, #[source] io::Error),
}

/// Runs `program` with `input` on its stdin, and stops it at `deadline`.
///
/// The program is looked up in the absolute entries of `PATH`, so a file in the working directory
/// never stands in for it. `configure` adds the arguments, and may send stdout elsewhere than
/// into the result.
pub fn spawn(
    program: &str,
    input: &[u8],
    deadline: Instant,
    configure: impl FnOnce(&mut Command),
) -> Result<Output, SpawnError> {
    let failed = |error| SpawnError::Io(program.to_owned(), error);
    let timed_out = || SpawnError::TimedOut(program.to_owned());
    let left = || deadline.saturating_duration_since(Instant::now());

    let path = locate(program).ok_or_else(|| SpawnError::NotFound(program.to_owned()))?;
    if left().is_zero() {
        return Err(timed_out());
    }
    let mut command = Command::new(path);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    configure(&mut command);
    let mut child = command.spawn().map_err(failed)?;

    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        let input = input.to_vec();
        // A program that stops reading says why through its status.
        thread::spawn(move || stdin.write_all(&input));
    }
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let stdout = stdout.recv_timeout(left()).unwrap_or_default();
    let Some(status) = wait(&mut child, deadline).map_err(failed)? else {
        stop(&mut child).map_err(failed)?;
        return Err(timed_out());
    };
    let stdout = stdout.ok_or_else(timed_out)?;
    // A helper that outlives the program, such as a shared SSH connection, can hold stderr open.
    let stderr = stderr.recv_timeout(Duration::from_millis(200)).ok().flatten().unwrap_or_default();
    Ok(Output { status, stdout, stderr })
}

fn wait(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    let mut pause = Duration::from_micros(50);
    loop {
        let status = child.try_wait()?;
        if status.is_some() || Instant::now() >= deadline {
            return Ok(status);
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(10));
    }
}

/// Asks before it kills, so that the program can release its locks.
fn stop(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(child), Signal::TERM)?;
        wait(child, Instant::now() + Duration::from_millis(300))?;
    }
    child.kill()?;
    child.wait().map(drop)
}

pub(crate) fn locate(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let absolute = env::join_paths(env::split_paths(&path).filter(|dir| dir.is_absolute())).ok()?;
    which::which_in_global(program, Some(absolute)).ok()?.next()
}

/// Reads a pipe to its end on a thread, so that a full pipe never stalls the program.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Option<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(read.ok().map(|_| bytes))
    });
    receiver
}
