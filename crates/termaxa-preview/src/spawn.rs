//! The one way that previews and insurance start a program.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use wait_timeout::ChildExt;

/// How long stderr may stay open after the program has ended. A helper that outlives the program,
/// such as a shared SSH connection, can hold it open for good.
const STDERR_GRACE: Duration = Duration::from_millis(200);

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
    let path = locate(program).ok_or_else(|| SpawnError::NotFound(program.to_owned()))?;
    let mut command = Command::new(path);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    configure(&mut command);
    match run(&mut command, input, deadline) {
        Ok(Some(output)) => Ok(output),
        Ok(None) => Err(SpawnError::TimedOut(program.to_owned())),
        Err(error) => Err(SpawnError::Io(program.to_owned(), error)),
    }
}

/// Finds a program in the absolute entries of `PATH`.
pub(crate) fn locate(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let absolute_entries = env::split_paths(&path).filter(|entry| entry.is_absolute());
    let search_path = env::join_paths(absolute_entries).ok()?;
    which::which_in_global(program, Some(search_path)).ok()?.next()
}

/// The command's output, or `None` if it was not complete at the deadline.
fn run(command: &mut Command, input: &[u8], deadline: Instant) -> io::Result<Option<Output>> {
    if time_until(deadline).is_zero() {
        return Ok(None);
    }
    let mut child = command.spawn()?;
    feed(&mut child, input);
    let stdout = drain(child.stdout.take());
    let stderr = drain(child.stderr.take());

    let Some(status) = child.wait_timeout(time_until(deadline))? else {
        stop(&mut child)?;
        return Ok(None);
    };
    let Ok(stdout) = stdout.recv_timeout(time_until(deadline)) else {
        return Ok(None);
    };
    let stdout = stdout?;
    let stderr = match stderr.recv_timeout(STDERR_GRACE) {
        Ok(Ok(bytes)) => bytes,
        _ => Vec::new(),
    };
    Ok(Some(Output { status, stdout, stderr }))
}

fn time_until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

/// Writes `input` to the child on a thread, and closes its stdin.
fn feed(child: &mut Child, input: &[u8]) {
    let Some(mut stdin) = child.stdin.take() else { return };
    if !input.is_empty() {
        let input = input.to_vec();
        // A failed write is ignored, because a program that stops reading says why in its status.
        thread::spawn(move || stdin.write_all(&input));
    }
}

/// Reads a pipe to its end on a thread, so that a full pipe never stalls the program.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(read_to_end(pipe)));
    receiver
}

fn read_to_end(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        pipe.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Asks the program to end before killing it, so that it can release its locks.
fn stop(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(child), Signal::TERM)?;
        child.wait_timeout(Duration::from_millis(300))?;
    }
    child.kill()?;
    child.wait()?;
    Ok(())
}
